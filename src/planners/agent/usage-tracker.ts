import { z } from "zod";
import { messageOf } from "../../core/errors.ts";
import { digest, newId } from "../../core/ids.ts";
import type { Logger } from "../../core/logger.ts";
import { addUsage, NO_USAGE, totalOf, Usage } from "../../core/model.ts";
import { Place, Requester } from "../../core/request.ts";
import { defineIndex, defineRecord, type Change, type IndexRef, type Store } from "../../storage/index.ts";

const DAY_MS = 86_400_000;
export const DAYS_KEPT = 30;
const SAVE_AFTER_MS = 1000;

const ttl = (DAYS_KEPT + 1) * DAY_MS;

/** Lists the keys of one agent's `usageRecord`s for one day. */
const usageIndex = defineIndex({ key: (day: string, agent: string) => `usage:${day}:${agent}`, ttl });

/** One process's total. Its key is that of the index, a colon and the process's id. */
const usageRecord = defineRecord({ key: (key: string) => key, schema: Usage, version: 1, ttl });

/** What one requester used of one model. Only an alert's has a `place`, which decides who may see its name. */
const Share = z.object({
  agent: z.string(),
  model: z.string().optional(),
  requester: Requester.optional(),
  place: Place.optional(),
  usage: Usage,
});
export type Share = z.infer<typeof Share>;

const shareIndex = defineIndex({ key: (day: string) => `usage-shares:${day}`, ttl });
const shareRecord = defineRecord({ key: (key: string) => key, schema: Share, version: 1, ttl });

function dayOf(daysAgo: number): string {
  return new Date(Date.now() - daysAgo * DAY_MS).toISOString().slice(0, 10);
}

/**
 * Counts tokens by agent and UTC day. Each process stores its own running total and a reader adds them up, so no
 * two contend for a record, and a write that is repeated counts nothing twice.
 */
export class UsageTracker {
  readonly #store: Store;
  readonly #logger: Logger;
  readonly #process = newId();
  #day = "";
  /** By the key of its record: what this process has used on that day. */
  readonly #totals = new Map<string, Usage>();
  /** By the key of the record. */
  readonly #unsaved = new Map<string, Change[]>();
  #timer: NodeJS.Timeout | undefined;

  constructor(store: Store, logger: Logger) {
    this.#store = store;
    this.#logger = logger;
  }

  /** Usage is saved within a second, so that a model call does not need a write of its own. */
  add(agent: string, used: Usage, { model, requester, place }: Omit<Share, "agent" | "usage">): void {
    const day = dayOf(0);
    if (day !== this.#day) this.#totals.clear();
    this.#day = day;
    const addTo = (index: IndexRef, id: string, put: (key: string, usage: Usage) => Change): void => {
      const key = `${index.key}:${id}`;
      const usage = addUsage(this.#totals.get(key) ?? NO_USAGE, used);
      this.#totals.set(key, usage);
      this.#unsaved.set(key, [put(key, usage), index.add(key, 0)]);
    };
    const where = requester?.kind === "alert" && place ? { channel: place.channel } : undefined;
    const whose = { agent, model, requester, place: where };
    addTo(usageIndex(day, agent), this.#process, (key, usage) => usageRecord(key).put(usage));
    addTo(shareIndex(day), digest([this.#process, whose]).slice(0, 20), (key, usage) =>
      shareRecord(key).put({ ...whose, usage }),
    );
    this.#timer ??= setTimeout(() => void this.save(), SAVE_AFTER_MS).unref();
  }

  /** Never throws. What cannot be stored now is part of the next total. */
  async save(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const changes = [...this.#unsaved.values()].flat();
    this.#unsaved.clear();
    await this.#store
      .write(...changes)
      .catch((error: unknown) =>
        this.#logger.warn({ cause: messageOf(error) }, "could not store token usage"),
      );
  }

  /** What an agent has used on all processes in the last `days` days, today included. */
  async used(agent: string, days = 1): Promise<Usage> {
    await this.save();
    const lists = Array.from({ length: days }, (_, ago) =>
      this.#store.members(usageIndex(dayOf(ago), agent)),
    );
    const records = (await Promise.all(lists)).flat().map((key) => usageRecord(key));
    return (await this.#store.getExisting(records)).reduce(addUsage, NO_USAGE);
  }

  /** Who used what in the days that are kept. Tokens that were counted only by agent are a share with no requester. */
  async shares(agents: readonly string[]): Promise<Share[]> {
    const totals = await Promise.all(
      agents.map(async (agent) => ({ agent, usage: await this.used(agent, DAYS_KEPT) })),
    );
    const days = Array.from({ length: DAYS_KEPT }, async (_, ago) => {
      const keys = await this.#store.members(shareIndex(dayOf(ago)));
      return this.#store.getExisting(keys.map((key) => shareRecord(key)));
    });
    const shares = (await Promise.all(days)).flat();
    const rests = totals.map(({ agent, usage }) => {
      const known = shares
        .flatMap((share) => (share.agent === agent ? share.usage : []))
        .reduce(addUsage, NO_USAGE);
      const rest = (kind: keyof Usage): number => Math.max(0, usage[kind] - known[kind]);
      return { agent, usage: { input: rest("input"), cached: rest("cached"), output: rest("output") } };
    });
    return [...shares, ...rests.filter(({ usage }) => totalOf(usage) > 0)];
  }
}
