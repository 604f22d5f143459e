import { z } from "zod";
import { Place } from "../../core/request.ts";
import type { Offer } from "../../core/thread.ts";
import { defineIndex, defineMailbox, defineRecord, type Change, type Store } from "../../storage/index.ts";
import type { Uses } from "../dependencies.ts";
import type { WatchSettings } from "./config.ts";

/** What makes a watch notify its owner. With no `forms`, any filing counts. */
const Trigger = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("filing"), ticker: z.string(), forms: z.array(z.string()).optional() }),
  z.object({
    kind: z.literal("move"),
    ticker: z.string(),
    percent: z.number(),
    direction: z.enum(["falls", "rises", "moves"]),
  }),
  z.object({ kind: z.literal("digest"), tickers: z.array(z.string()), hour: z.number(), minute: z.number() }),
]);
export type Trigger = z.infer<typeof Trigger>;

/** The filings of one company that are not new: all before `since`, and those in `seen`, each with its date. */
const Filed = z.object({ since: z.string(), seen: z.record(z.string(), z.string()) });
export type Filed = z.infer<typeof Filed>;

/** What a watch has already reported, so that it reports nothing twice. */
const Reported = z.object({
  /** By ticker. */
  filed: z.record(z.string(), Filed).optional(),
  /** The latest moves, each as a trading day and a direction. */
  moves: z.array(z.string()).optional(),
  /** The trading day of the latest quote, and the first day whose high and low have not been read. */
  days: z.object({ latest: z.string(), unread: z.string() }).optional(),
});
export type Reported = z.infer<typeof Reported>;

export interface Checked {
  reported: Reported;
  /** Markdown, if there is something to tell. */
  news?: string;
  offers?: Offer[];
}

/** `wish` and `memory` are the stored names of its trigger and of what it has reported. */
const Watch = z.object({
  id: z.string(),
  wish: Trigger,
  owner: z.string(),
  agent: z.string(),
  place: Place.pick({ channel: true, direct: true }),
  memory: Reported,
  dueAt: z.number(),
  /** Why the last checks failed, and how many in a row did. */
  trouble: z.object({ text: z.string(), times: z.number() }).optional(),
  troubleToldAt: z.number().optional(),
});
export type Watch = z.infer<typeof Watch>;

export interface WatchDeps extends Uses<"engine" | "store" | "directory" | "agents" | "policy"> {
  settings: WatchSettings;
  /** The finance toolset of each agent that has one. */
  financeOf: Map<string, string>;
}

export const watchRecord = defineRecord({
  key: (id: string) => `watch:${id}`,
  schema: Watch,
  version: 1,
  ttl: "forever",
});

/** The ids of watches, by when each was added. */
const watchIndex = defineIndex({ key: () => "watches", ttl: "forever" })();

/** Each watch has one, whose timer starts its checks. A message only starts that timer. */
export const watchMailbox = defineMailbox({ name: "desk:watch", schema: z.object({}), version: 1 });

export const saving = (watch: Watch): Change => watchRecord(watch.id).put(watch);

export function adding(watch: Watch): Change[] {
  return [saving(watch), watchIndex.add(watch.id, Date.now()), watchMailbox.send(watch.id, {})];
}

export function removing({ id }: Watch): Change[] {
  return [watchRecord(id).delete(), watchIndex.remove(id)];
}

/** Oldest first. */
export async function allWatches(store: Store): Promise<Watch[]> {
  const ids = await store.members(watchIndex);
  return store.getExisting(ids.reverse().map(watchRecord));
}

/** For a worker's start. A mailbox loses its timer while no process has watches in its config, so this sets each again. */
export async function wakeWatches(store: Store): Promise<void> {
  await store.write(...(await allWatches(store)).map(({ id, dueAt }) => watchMailbox.wake(id, dueAt)));
}
