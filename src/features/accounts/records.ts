import { Listing } from "../../adapters/mcp/listing.ts";
import { defineIndex, defineRecord, defineText, type Change } from "../../storage/index.ts";
import { digest } from "../../core/ids.ts";

const keyOf = (kind: string) => (user: string, toolset: string) => `${kind}:${user}:${toolset}`;

export const CODE_VALID_FOR_MS = 10 * 60_000;

// These three hold encrypted text. Their schemas apply when they are decrypted.
export const accountRecord = defineText({ key: keyOf("account"), ttl: "forever" });
export const listingRecord = defineText({ key: keyOf("listing"), ttl: "forever" });
/** It outlasts its code, so that the call which waited for it can still revoke the tokens. */
export const unconfirmedRecord = defineText({ key: keyOf("unconfirmed"), ttl: 2 * CODE_VALID_FOR_MS });

/** It lasts longer than a request for a token may take, so that only a process that has died loses it. */
export const refreshLock = defineText({ key: keyOf("lock:account"), ttl: 15_000 });

/** The toolsets for which anything of a person's is stored. */
export const toolsetsOf = defineIndex({ key: (user: string) => `accounts:${user}`, ttl: "forever" });

/** All that a server has listed for anyone. */
export const offeredRecord = defineRecord({
  key: (toolset: string, server: string) => `offered:${toolset}:${digest(server).slice(0, 16)}`,
  schema: Listing,
  version: 1,
  ttl: "forever",
});

export function removal(user: string, toolset: string): Change[] {
  return [
    ...[accountRecord, listingRecord, unconfirmedRecord].map((record) => record(user, toolset).delete()),
    toolsetsOf(user).remove(toolset),
  ];
}
