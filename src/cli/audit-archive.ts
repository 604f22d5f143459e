import { open, rm } from "node:fs/promises";
import { z } from "zod";
import type { AuditEntry, ChainHead } from "../core/audit.ts";
import { messageOf, Problem } from "../core/errors.ts";
import { JsonObject } from "../core/json.ts";

const Head = z.object({ seq: z.number(), link: z.string() });

/** An archive is JSON Lines: the checkpoint that it starts from, its records, and the head that it ends at. */
const Line = z.union([
  Head.extend({ record: JsonObject }),
  z.object({ checkpoint: Head }),
  z.object({ head: Head }),
]);
type Line = z.infer<typeof Line>;

/** A record keeps exactly the bytes that were hashed. */
export function jsonLine({ seq, link, record }: AuditEntry): string {
  return `{"seq":${seq},"link":"${link}","record":${record}}\n`;
}

/** Writes a new file, and returns the last position in it once it is safely on disk. */
export async function writeArchive(
  file: string,
  checkpoint: ChainHead,
  pages: AsyncIterable<AuditEntry[]>,
): Promise<ChainHead> {
  const handle = await open(file, "wx", 0o600).catch((error: unknown) => {
    throw new Problem(
      "bad_archive",
      `Cannot create ${file}: ${messageOf(error)}. Name a file that does not exist yet.`,
    );
  });
  let head = checkpoint;
  try {
    await handle.appendFile(`${JSON.stringify({ checkpoint })}\n`);
    for await (const page of pages) {
      await handle.appendFile(page.map(jsonLine).join(""));
      const { seq, link } = page.at(-1) ?? head;
      head = { seq, link };
    }
    await handle.appendFile(`${JSON.stringify({ head })}\n`);
    await handle.sync();
    return head;
  } catch (error) {
    await rm(file);
    throw error;
  } finally {
    await handle.close();
  }
}

export async function readArchive(
  file: string,
): Promise<{ checkpoint: ChainHead; head: ChainHead; pages: AsyncIterable<AuditEntry[]> }> {
  let checkpoint: ChainHead | undefined;
  let head: ChainHead | undefined;
  for await (const line of linesOf(file)) {
    if ("checkpoint" in line) checkpoint ??= line.checkpoint;
    if ("head" in line) head = line.head;
  }
  if (!checkpoint || !head)
    throw new Problem(
      "bad_archive",
      `${file} lacks its first or last line, so it is cut short or is not an archive.`,
    );
  async function* pages(): AsyncIterable<AuditEntry[]> {
    for await (const line of linesOf(file))
      if ("record" in line) yield [{ ...line, record: JSON.stringify(line.record) }];
  }
  return { checkpoint, head, pages: pages() };
}

async function* linesOf(file: string): AsyncIterable<Line> {
  let number = 0;
  try {
    for await (const text of (await open(file)).readLines()) {
      number++;
      if (!text.trim()) continue;
      const { data } = Line.safeParse(JSON.parse(text.trim()));
      if (!data) throw new Error("it is not a line of an audit archive.");
      yield data;
    }
  } catch (error) {
    throw new Problem(
      "bad_archive",
      `Cannot read ${file}${number ? ` at line ${number}` : ""}: ${messageOf(error)}`,
    );
  }
}
