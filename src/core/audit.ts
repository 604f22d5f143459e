import { hash } from "node:crypto";
import { z } from "zod";
import { JsonObject } from "./json.ts";

export const AuditRecord = z.object({
  /** ISO 8601 */
  at: z.string(),
  type: z.string(),
  /** Who did it: a user id, or a name such as `client:editor`. */
  actor: z.string().optional(),
  thread: z.string().optional(),
  run: z.string().optional(),
  call: z.string().optional(),
  approval: z.string().optional(),
  tool: z.string().optional(),
  detail: JsonObject.optional(),
});
export type AuditRecord = z.infer<typeof AuditRecord>;

export type AuditFacts = Omit<AuditRecord, "at">;

/** A position in the hash chain. Its link depends on every record up to it. */
export const ChainHead = z.object({ seq: z.number(), link: z.string() });
export type ChainHead = z.infer<typeof ChainHead>;

export interface AuditEntry extends ChainHead {
  /** An `AuditRecord`, exactly as it was hashed. */
  record: string;
}

/** The position before a stretch of the chain, and that of its last record. */
export interface ChainBounds {
  checkpoint: ChainHead;
  head: ChainHead;
}

/** A stretch of the chain, in Redis or in an archive. It can be read more than once. */
export interface Chain extends ChainBounds {
  pages: () => AsyncIterable<AuditEntry[]>;
}

export interface AuditLog {
  /** The last record that was archived, and the last that was written. */
  bounds(): Promise<ChainBounds>;
  /** Records after `after` and up to `last`, a page at a time. */
  read(after: number, last: number): AsyncIterable<AuditEntry[]>;
  /** Drops every record up to and including the new checkpoint. */
  trim(checkpoint: ChainHead): Promise<void>;
}

export const CHAIN_START: ChainHead = { seq: 0, link: "" };

export function recordDigest(record: string): string {
  return hash("sha256", record);
}

/**
 * Redis computes each link in the script that writes the record, and its scripts have only SHA-1. The known
 * attacks on SHA-1 need chosen input bytes. Here its input is two digests, so they do not apply.
 */
export function nextLink(previous: string, record: string): string {
  return hash("sha1", previous + recordDigest(record));
}
