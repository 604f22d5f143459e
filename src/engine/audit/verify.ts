import { nextLink, type AuditEntry, type ChainHead } from "../../core/audit.ts";
import { Problem } from "../../core/errors.ts";

/**
 * Passes pages through, and throws at the first record that was changed, removed or moved.
 * `witnessed` is a head noted down outside Redis, which also exposes a chain that was rewritten whole.
 */
export async function* verified(
  pages: AsyncIterable<AuditEntry[]>,
  { checkpoint, head, witnessed }: { checkpoint: ChainHead; head: ChainHead; witnessed?: ChainHead },
): AsyncIterable<AuditEntry[]> {
  function check(at: ChainHead): ChainHead {
    if (at.seq !== witnessed?.seq || at.link === witnessed.link) return at;
    throw broken(`Record ${at.seq} does not have the link that was posted for it: the chain was rewritten.`);
  }
  if (witnessed && witnessed.seq > head.seq)
    throw broken(`The chain ends at ${head.seq}, before ${witnessed.seq}.`);
  if (witnessed && witnessed.seq < checkpoint.seq) {
    throw new Problem(
      "archived",
      `Record ${witnessed.seq} was archived. Check it against the archive, with --file.`,
    );
  }

  let last = check(checkpoint);
  for await (const page of pages) {
    for (const entry of page) {
      if (entry.seq !== last.seq + 1) throw broken(`Record ${last.seq + 1} is missing or out of place.`);
      if (entry.link !== nextLink(last.link, entry.record))
        throw broken(`Record ${entry.seq} was changed or moved.`);
      last = check(entry);
    }
    yield page;
  }
  if (last.seq !== head.seq) throw broken(`Record ${last.seq + 1} is missing.`);
  if (last.link !== head.link) throw broken(`Record ${last.seq} was changed.`);
}

function broken(message: string): Problem {
  return new Problem("audit_broken", `The audit chain is broken. ${message}`);
}
