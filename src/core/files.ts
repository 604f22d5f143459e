import type { Change, Store } from "../storage/backend.ts";

export interface FileContent {
  name: string;
  mimeType: string;
  data: Buffer;
}

/** A file that is kept beside a thread, for as long as the retention. */
export type StoredFile = { name: string; mimeType: string; key: string; bytes: number };

/** Text is stored as it is, so that it can be masked and searched. Anything else is stored as base64. */
export function isText(mimeType: string): boolean {
  return /^text\/|[/+](?:json|xml|yaml|x-yaml|javascript|x-sh|sql)$/.test(mimeType);
}

export function storeFile(
  key: string,
  { name, mimeType, data }: FileContent,
  ttl: number,
): { file: StoredFile; change: Change } {
  const value = isText(mimeType) ? new TextDecoder().decode(data) : data.toString("base64");
  return { file: { name, mimeType, key, bytes: data.length }, change: { do: "put", key, value, ttl } };
}

export async function readFile(
  store: Pick<Store, "get">,
  { key, mimeType }: Pick<StoredFile, "key" | "mimeType">,
): Promise<Buffer | undefined> {
  const value = await store.get(key);
  return value === undefined ? undefined : Buffer.from(value, isText(mimeType) ? "utf8" : "base64");
}
