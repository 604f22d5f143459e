import { isText, type StoredFile } from "../../core/files.ts";
import { getOrInsert } from "../../core/maps.ts";
import { MEDIA_TYPES, type Content, type Media, type Turn } from "../../core/model.ts";
import type { Remark } from "../../core/request.ts";
import type { Entry } from "./entries.ts";
import { dataTag, memoryTag } from "./prompt-tags.ts";
import { page } from "./thread-files.ts";
import type { BlobCache } from "./blob-cache.ts";

/** These keep a request under 20 MB, although base64 adds a third. */
const MEDIA = { files: 20, bytes: 12_000_000 };

export interface Sources {
  blobs: BlobCache;
  mask: (text: string) => string;
  /** The keys of the files that a provider has refused. */
  refused: ReadonlySet<string>;
}

/** The turns to send, with their files and memories read from the store. `shown` holds the keys of the media in them. */
export async function loadTurns(
  entries: readonly Entry[],
  sources: Sources,
): Promise<{ turns: Turn[]; shown: string[] }> {
  const turns = entries.map(({ turn }) => turn);
  const shown = newestMedia(entries, sources.refused);
  const memories = await recall(entries, sources);
  for (const [index, { turn, files }] of entries.entries()) {
    const memory = memories.get(index);
    if (!files && !memory) continue;
    if (turn.role === "user") {
      const text = [...(memory ?? []), turn.text].join("\n\n");
      turns[index] = { role: "user", ...(await attach(text, files?.[0] ?? [], shown, sources)) };
    } else if (turn.role === "results") {
      const results = turn.results.map(async (result, nth) => ({
        ...result,
        ...(await attach(result.text, files?.[nth] ?? [], shown, sources)),
      }));
      turns[index] = { role: "results", results: await Promise.all(results) };
    }
  }
  return { turns, shown };
}

function newestMedia(entries: readonly Entry[], refused: ReadonlySet<string>): string[] {
  let room = MEDIA.bytes;
  return entries
    .filter(({ files }) => files)
    .flatMap(({ files = [] }) => files.flat())
    .reverse()
    .filter(
      ({ key, mimeType, bytes }) =>
        MEDIA_TYPES.includes(mimeType) && !refused.has(key) && bytes <= room && (room -= bytes) >= 0,
    )
    .slice(0, MEDIA.files)
    .map(({ key }) => key);
}

/**
 * Each memory is shown once, at the first turn that refers to it, so the cached prefix changes only when the memory
 * does.
 */
async function recall(entries: readonly Entry[], { blobs, mask }: Sources): Promise<Map<number, string[]>> {
  const firsts = new Map<string, { index: number; remark: Remark }>();
  for (const [index, { recalls }] of entries.entries()) {
    for (const remark of recalls ?? []) {
      if (remark.recall && !firsts.has(remark.recall)) firsts.set(remark.recall, { index, remark });
    }
  }
  const records = await blobs.uncached([...firsts.keys()]);
  const memories = new Map<number, string[]>();
  for (const [nth, { index, remark }] of [...firsts.values()].entries()) {
    const record = records[nth];
    if (!record) continue;
    const text = remark.trusted
      ? memoryTag(remark.text, record)
      : dataTag(`memories of ${remark.text}`, record);
    getOrInsert(memories, index, () => []).push(mask(text));
  }
  return memories;
}

async function attach(
  text: string,
  files: StoredFile[],
  shown: string[],
  { blobs, mask, refused }: Sources,
): Promise<Content> {
  const media: Media[] = [];
  const words = [text];
  for (const { key, name, mimeType } of files) {
    const content = isText(mimeType) || shown.includes(key) ? await blobs.file(key) : undefined;
    if (content === undefined) {
      const why = refused.has(key)
        ? "the model's provider refused it"
        : "it is too old, too large or of another kind";
      words.push(`You cannot see ${key}: ${why}. Say so if it matters.`);
    } else if (isText(mimeType)) words.push(dataTag(key, page(mask(content), 0)));
    else media.push({ name, mimeType, base64: content });
  }
  return { text: words.join("\n"), media: media.length > 0 ? media : undefined };
}
