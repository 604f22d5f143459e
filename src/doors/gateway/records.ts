import { z } from "zod";
import { defineRecord, defineText } from "../../storage/index.ts";
import type { Client } from "../clients/client.ts";

/** Each call has a thread of its own. Its name includes the client's, so no client can reach another's. */
export function threadOf({ requester }: Client, call: string): string {
  return `gateway:${requester.id}:${call}`;
}

/** Shows that a call exists. `keys` are those of its `openCall` records. */
export const callRecord = defineRecord({
  key: threadOf,
  schema: z.object({ keys: z.array(z.string()) }),
  version: 1,
  ttl: "retention",
});

export function openCallKey({ requester }: Client, fingerprint: string): string {
  return `gateway-open:${requester.id}:${fingerprint}`;
}

/** The id of the call that a repeat joins, until the client has received its result. */
export const openCall = defineText({ key: (key: string) => key, ttl: "retention" });

/** Exists if the client has cancelled this request, and so will ignore the reply. */
export const cancelledRequest = defineText({
  key: ({ requester }: Client, request: string) => `gateway-gave-up:${requester.id}:${request}`,
  ttl: (_value, { wait }) => wait + 60_000,
});
