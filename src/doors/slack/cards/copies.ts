import { z } from "zod";
import { Place } from "../../../core/request.ts";
import { isPublic } from "../../../core/visibility.ts";
import { defineLog } from "../../../storage/index.ts";
import type { Door } from "../door.ts";

/** One of the messages that show a card. */
const Copy = Place.extend({ ts: z.string() });
export type Copy = z.infer<typeof Copy>;

/** Kept while the card is open. The retention starts once it is settled. */
export const copiesOf = defineLog({
  key: (card: string) => `slack:copies:${card}`,
  schema: Copy,
  version: 1,
  ttl: "retention",
});

/** A repeated delivery appends the same copy again, so duplicates are dropped here. */
export async function loadCopies({ store }: Door, card: string): Promise<Copy[]> {
  const copies = (await store.entries(copiesOf(card))).flatMap(({ value }) => value ?? []);
  return [...new Map(copies.map((copy) => [copy.channel + copy.ts, copy])).values()];
}

/** The first copy of a card that a person can open. */
export async function copyFor(door: Door, card: string, user: string): Promise<Copy | undefined> {
  const { workspace } = door;
  for (const copy of await loadCopies(door, card)) {
    const canOpen = copy.channel.startsWith("D")
      ? copy.channel === (await workspace.directChannel(user))
      : (await isPublic(workspace, copy)) || (await workspace.channelMembers(copy.channel)).has(user);
    if (canOpen) return copy;
  }
  return undefined;
}
