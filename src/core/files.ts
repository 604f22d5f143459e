import { z } from "zod";

export interface FileContent {
  name: string;
  mimeType: string;
  data: Buffer;
}

/** A file that is kept beside a thread, for as long as the retention. */
export const StoredFile = z.object({
  name: z.string(),
  mimeType: z.string(),
  key: z.string(),
  bytes: z.number(),
  /** Where a request's file is from, if the requester did not attach it: a forward, an email or an earlier message. */
  from: z.string().optional(),
});
export type StoredFile = z.infer<typeof StoredFile>;

/** Text is stored as it is, so that it can be masked and searched. Anything else is stored as base64. */
export function isText(mimeType: string): boolean {
  return /^text\/|[/+](?:json|xml|yaml|x-yaml|javascript|x-sh|sql)$/.test(mimeType);
}
