import { isText, type FileContent, type StoredFile } from "../core/files.ts";
import type { Change } from "./backend.ts";
import { defineText } from "./record.ts";
import type { Store } from "./store.ts";

/** Content that is too large for a thread's log: a file, or a long result. The log holds its key. */
export const blob = defineText({ key: (key: string) => key, ttl: "retention" });

export function storeFile(
  key: string,
  { name, mimeType, data }: FileContent,
): { file: StoredFile; change: Change } {
  const value = isText(mimeType) ? new TextDecoder().decode(data) : data.toString("base64");
  return { file: { name, mimeType, key, bytes: data.length }, change: blob(key).put(value) };
}

export async function readFile(
  store: Store,
  { key, mimeType }: Pick<StoredFile, "key" | "mimeType">,
): Promise<Buffer | undefined> {
  const value = await store.get(blob(key));
  return value === undefined ? undefined : Buffer.from(value, isText(mimeType) ? "utf8" : "base64");
}
