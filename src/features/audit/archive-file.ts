import { open, rm, stat } from "node:fs/promises";
import { z } from "zod";
import { ChainHead, type AuditEntry, type Chain } from "../../core/audit.ts";
import { messageOf, Problem } from "../../core/errors.ts";
import { JsonObject } from "../../core/json.ts";

const PAGE = 200;
const END_BYTES = 4096;

/** An archive is JSON Lines: the checkpoint that it starts from, its records, and the head that it ends at. */
const Line = z.union([
  ChainHead.extend({ record: JsonObject }),
  z.object({ checkpoint: ChainHead }),
  z.object({ head: ChainHead }),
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

/** Reads only the two ends of an archive, until its pages are asked for. */
export async function readArchive(file: string): Promise<Chain> {
  const { checkpoint, head } = await endsOf(file).catch((error: unknown) => {
    throw new Problem("bad_archive", `Cannot read ${file}: ${messageOf(error)}`);
  });
  if (!checkpoint || !head)
    throw new Problem(
      "bad_archive",
      `${file} lacks its first or last line, so it is cut short or is not an archive.`,
    );
  return { checkpoint, head, pages: () => pagesOf(file) };
}

async function endsOf(file: string): Promise<Partial<Pick<Chain, "checkpoint" | "head">>> {
  const { size } = await stat(file);
  const handle = await open(file);
  async function lineAt(position: number, nth: number): Promise<Line | undefined> {
    const { buffer, bytesRead } = await handle.read({ position, buffer: Buffer.alloc(END_BYTES) });
    const text = buffer.toString("utf8", 0, bytesRead).trim().split("\n").at(nth) ?? "";
    return /^\{"(?:checkpoint|head)".*\}\}$/.test(text.trim()) ? lineIn(text) : undefined;
  }
  try {
    const [first, last] = [await lineAt(0, 0), await lineAt(Math.max(0, size - END_BYTES), -1)];
    return {
      checkpoint: first && "checkpoint" in first ? first.checkpoint : undefined,
      head: last && "head" in last ? last.head : undefined,
    };
  } finally {
    await handle.close();
  }
}

function lineIn(text: string): Line {
  const { data } = Line.safeParse(JSON.parse(text.trim()));
  if (!data) throw new Error("it is not a line of an audit archive.");
  return data;
}

async function* pagesOf(file: string): AsyncIterable<AuditEntry[]> {
  const handle = await open(file);
  let page: AuditEntry[] = [];
  let number = 0;
  try {
    for await (const text of handle.readLines()) {
      number++;
      const line = text.trim() ? lineIn(text) : undefined;
      if (line && "record" in line) page.push({ ...line, record: JSON.stringify(line.record) });
      if (page.length < PAGE) continue;
      yield page;
      page = [];
    }
    yield page;
  } catch (error) {
    throw new Problem("bad_archive", `Cannot read ${file} at line ${number}: ${messageOf(error)}`);
  } finally {
    await handle.close();
  }
}
