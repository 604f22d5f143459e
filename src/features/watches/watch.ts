import type { Directory } from "../../core/directory.ts";
import type { Place } from "../../core/request.ts";
import type { Change, Store } from "../../storage/index.ts";
import type { Engine } from "../../engine/index.ts";

/** What someone wants to hear of. With no `forms`, any filing counts. */
export type Wish =
  | { kind: "filing"; ticker: string; forms?: string[] }
  | { kind: "move"; ticker: string; percent: number; direction: "falls" | "rises" | "moves" }
  | { kind: "digest"; tickers: string[]; hour: number; minute: number };

/** The filings of one company that are not news: all before `since`, and those in `seen`, each with its date. */
export type Filed = { since: string; seen: Record<string, string> };

/** What a watch knows, so that it tells nothing twice. */
export interface Memory {
  /** By ticker. */
  filed?: Record<string, Filed>;
  /** The latest moves that were told, each as a trading day and a direction. */
  moves?: string[];
}

export interface Watch {
  v: 1;
  id: string;
  wish: Wish;
  owner: string;
  agent: string;
  place: Pick<Place, "channel" | "direct">;
  memory: Memory;
  dueAt: number;
  /** Why the last checks failed, and how many in a row did. */
  trouble?: { text: string; times: number };
  troubleToldAt?: number;
}

export interface WatchSettings {
  filings_every: number;
  prices_every: number;
  market_hours_only: boolean;
  daily_cap: number;
  per_person: number;
  zone: string;
}

export interface WatchDeps {
  engine: Engine;
  store: Store;
  directory: Directory;
  settings: WatchSettings;
  /** The finance toolset of each agent that has one. */
  financeOf: Map<string, string>;
  isAdmin: (user: string) => Promise<boolean>;
  /** Whether a person may still use the bot. */
  isWelcome: (user: string) => Promise<boolean>;
}

export const WATCH_DESK = "watch";
const INDEX = "watches";

export const keyOf = (id: string): string => `watch:${id}`;

export const saving = (watch: Watch): Change => ({
  do: "put",
  key: keyOf(watch.id),
  value: JSON.stringify(watch),
});

export function adding(watch: Watch): Change[] {
  return [saving(watch), { do: "index", index: INDEX, member: watch.id, score: Date.now() }];
}

export function removing({ id }: Watch): Change[] {
  return [
    { do: "delete", key: keyOf(id) },
    { do: "unindex", index: INDEX, member: id },
  ];
}

/** Oldest first. */
export async function allWatches(store: Store): Promise<Watch[]> {
  const ids = await store.members(INDEX);
  const records = ids.length > 0 ? await store.getMany(ids.map(keyOf)) : [];
  return records.flatMap((record) => (record ? [JSON.parse(record) as Watch] : [])).reverse();
}
