import { mkdir, open, rename } from "node:fs/promises";
import { join } from "node:path";
import type { AuditEntry, AuditLog, ChainBounds } from "../../core/audit.ts";
import { newId } from "../../core/ids.ts";
import { verified } from "../../engine/index.ts";
import { writeArchive } from "./archive-file.ts";

const SAMPLES = 50;

/** What Redis keeps beside each record's text: its link, its id and the names of its fields. */
const OVERHEAD_BYTES = 64;

/** About how many bytes the records in Redis take. It reads samples, since hosted servers may refuse `MEMORY USAGE`. */
export async function sizeOf(log: AuditLog, { checkpoint, head }: ChainBounds): Promise<number> {
  const records = head.seq - checkpoint.seq;
  const samples = Math.min(records, SAMPLES);
  let bytes = 0;
  for (let nth = 0; nth < samples; nth++) {
    // At random within its stretch, since records come in repeating patterns.
    const after =
      checkpoint.seq + Math.floor(((nth + (samples < records ? Math.random() : 0.5)) * records) / samples);
    for await (const page of log.read(after, after + 1))
      for (const { record } of page) bytes += Buffer.byteLength(record) + OVERHEAD_BYTES;
  }
  return samples && (bytes * records) / samples;
}

/** Moves the records up to `last` to a new file in a folder. They leave Redis only once the file is on disk, under its name. */
export async function archiveTo(
  folder: string,
  log: AuditLog,
  { last, signal, ...bounds }: ChainBounds & { last: number; signal: AbortSignal },
): Promise<string> {
  const { checkpoint, head } = bounds;
  async function* older(): AsyncIterable<AuditEntry[]> {
    for await (const page of verified(log.read(checkpoint.seq, head.seq), bounds)) {
      signal.throwIfAborted();
      yield page.filter(({ seq }) => seq <= last);
      if ((page.at(-1)?.seq ?? 0) >= last) return;
    }
  }
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const draft = join(folder, `.${newId()}.partial`);
  const end = await writeArchive(draft, checkpoint, older());
  // With the link in its name, it cannot replace an archive of another chain, such as one from before a restore.
  const file = join(
    folder,
    `audit-${String(end.seq).padStart(12, "0")}-${end.link.slice(0, 12)}-from-${checkpoint.seq + 1}.jsonl`,
  );
  await rename(draft, file);
  const directory = await open(folder);
  await directory.sync().finally(() => directory.close());
  await log.trim(end);
  return file;
}
