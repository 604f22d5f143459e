import { isText, type StoredFile } from "../../core/files.ts";
import { asText, type JsonObject } from "../../core/json.ts";
import type { Declaration } from "../../core/model.ts";
import type { Outcome } from "../../core/tools.ts";
import { clip, count, escapeRegExp } from "../../core/words.ts";
import type { BlobCache } from "./blob-cache.ts";

export const SEND_FILE = "send_file";

const PAGE = 20_000;
const SEARCH = { matches: 40, around: 200, longest: 500 };

/** A file or a long result of one thread. `text` is set for a result that is in the log, and not stored beside it. */
export type ThreadFile = StoredFile & { text?: string };

/** The files that a thread's model may open, by key. It cannot read any other key in the store. */
export type ThreadFiles = ReadonlyMap<string, ThreadFile>;

const id = { type: "string", description: "The id that came with the result or the file." };

/** Declared to the model only once the thread has a file or a cut result. */
export const FILE_TOOLS: Declaration[] = [
  {
    name: "read_result",
    description: `Reads ${count(PAGE, "character")} of a result that was cut, or of a text file.`,
    schema: {
      type: "object",
      properties: { id, offset: { type: "integer", description: "The character to start at, from 0." } },
      required: ["id"],
    },
  },
  {
    name: "search_result",
    description: "Finds exact text, in any letter case, in a result that was cut or in a text file.",
    schema: {
      type: "object",
      properties: {
        id,
        text: { type: "string", description: "Plain text, not a pattern." },
        offset: { type: "integer", description: "The character to search from." },
      },
      required: ["id", "text"],
    },
  },
  {
    name: SEND_FILE,
    description: "Attaches a file, an image or the whole of a cut result to your answer, for people to see.",
    schema: { type: "object", properties: { id }, required: ["id"] },
  },
];

const done = (text: string): Outcome => ({ status: "done", text });
const refusal = (text: string): Outcome => ({ status: "refused", text });

/** The file that holds the whole of a call's result, if `shown` is only its start. */
export function cutResult(
  call: string,
  tool: string | undefined,
  { text, whole }: Outcome,
  shown: string,
): ThreadFile | undefined {
  const file = { name: `${tool}.txt`, mimeType: "text/plain" };
  if (whole) return { ...file, key: whole.key, bytes: whole.length };
  return shown === text ? undefined : { ...file, key: `result:${call}`, bytes: text.length, text };
}

export function fileFor({ id }: JsonObject, threadFiles: ThreadFiles): ThreadFile | undefined {
  return threadFiles.get(asText(id).trim());
}

/** Answers a call of one of `FILE_TOOLS`. */
export async function runFileTool(
  tool: string,
  args: JsonObject,
  threadFiles: ThreadFiles,
  blobs: BlobCache,
): Promise<Outcome> {
  const item = fileFor(args, threadFiles);
  if (!item)
    return refusal(`This conversation has no result or file with the id ${clip(asText(args.id), 100)}.`);
  const content = item.text ?? (await blobs.file(item.key));
  if (content === undefined) return refusal("It is no longer stored. Get it again.");
  if (tool === SEND_FILE) {
    if (item.text !== undefined) await blobs.put(item.key, item.text);
    return done("It will be attached to your answer.");
  }
  if (!isText(item.mimeType)) return refusal(`That is not text, so it can only be sent with ${SEND_FILE}.`);

  const offset = Number(args.offset ?? 0);
  if (!Number.isInteger(offset) || offset < 0 || offset > content.length)
    return refusal(`\`offset\` must be a whole number from 0 to ${content.length}.`);
  if (tool === "read_result") return done(page(content, offset));
  const wanted = asText(args.text ?? "");
  return wanted && wanted.length <= SEARCH.longest
    ? done(search(content, wanted, offset))
    : refusal(`\`text\` must be 1 to ${SEARCH.longest} characters long.`);
}

/** Never splits a surrogate pair, because a provider refuses half of one. */
function excerpt(content: string, from: number, to: number): string {
  const whole = (at: number): number => ((content.codePointAt(at - 1) ?? 0) > 0xffff ? at + 1 : at);
  return content.slice(whole(from), whole(to));
}

export function page(content: string, offset: number): string {
  const end = Math.min(offset + PAGE, content.length);
  const next = end < content.length ? `Read on from offset ${end}.` : "That is the end.";
  return `${excerpt(content, offset, end)}\n[Characters ${offset} to ${end} of ${content.length}. ${next}]`;
}

function search(content: string, wanted: string, offset: number): string {
  const pattern = new RegExp(escapeRegExp(wanted), "gi");
  pattern.lastIndex = offset;
  const lines: string[] = [];
  for (let match = pattern.exec(content); match; match = pattern.exec(content)) {
    if (lines.length === SEARCH.matches)
      return `${lines.join("\n")}\n[There are more. Search on from offset ${match.index}.]`;
    const from = Math.max(0, match.index - SEARCH.around);
    const before = excerpt(content, from, match.index).split("\n").at(-1) ?? "";
    const [after = ""] = excerpt(content, pattern.lastIndex, pattern.lastIndex + SEARCH.around).split(
      "\n",
      1,
    );
    lines.push(`At ${match.index - before.length}: ${before}${match[0]}${after}`);
    pattern.lastIndex += after.length;
  }
  return lines.join("\n") || "It does not occur.";
}
