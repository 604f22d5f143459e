import type { Hold } from "../mail/hold.ts";
import type { ThreadLetter } from "../mail/letters.ts";
import { emptyThread } from "./fold.ts";
import type { Folded } from "./thread-cache.ts";

const LONGEST_LOG = 16_000_000;
const QUIET_MS = 3_600_000;

/**
 * A thread that is always in use, as a person's direct messages are, would never expire. So between runs it
 * starts afresh: once it is too large, or at the first lull after it has outlived the retention.
 */
export async function unlessOutgrown(
  folded: Folded,
  hold: Hold<ThreadLetter>,
  retention: number,
): Promise<Folded> {
  const { id, events, open } = folded.thread;
  const now = Date.now();
  const isOld = now - (events[0]?.at ?? now) > retention && now - (events.at(-1)?.at ?? now) > QUIET_MS;
  if (open.size > 0 || !(isOld || folded.characters > LONGEST_LOG)) return folded;
  await hold.commit([], [{ do: "keep", log: id, ttl: 0 }]);
  return { thread: emptyThread(id), characters: 0 };
}
