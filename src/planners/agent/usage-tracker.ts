import { messageOf } from "../../core/errors.ts";
import { newId } from "../../core/ids.ts";
import type { Logger } from "../../core/logger.ts";
import { addUsage, NO_USAGE, type Usage } from "../../core/model.ts";
import { defineIndex, defineRecord, type IndexRef, type Store } from "../../storage/index.ts";
import { StoredUsage } from "./memo.ts";

const DAY_MS = 86_400_000;
export const DAYS_KEPT = 30;
const SAVE_AFTER_MS = 1000;

const ttl = (DAYS_KEPT + 1) * DAY_MS;

/** Lists the keys of one agent's `usageRecord`s for one day. */
const usageIndex = defineIndex({ key: (day: string, agent: string) => `usage:${day}:${agent}`, ttl });

/** One process's total. Its key is that of the index, a colon and the process's id. */
const usageRecord = defineRecord({ key: (key: string) => key, schema: StoredUsage, version: 1, ttl });

function indexOf(agent: string, daysAgo: number): IndexRef {
  return usageIndex(new Date(Date.now() - daysAgo * DAY_MS).toISOString().slice(0, 10), agent);
}

type Total = { index: IndexRef; usage: Usage };

/**
 * Counts tokens by agent and UTC day. Each process stores its own running total and a reader adds them up, so no
 * two contend for a record, and a write that is repeated counts nothing twice.
 */
export class UsageTracker {
  readonly #store: Store;
  readonly #logger: Logger;
  readonly #process = newId();
  /** By agent: what this process has used on the day of `index`. */
  readonly #totals = new Map<string, Total>();
  /** By the key of the index. */
  readonly #unsaved = new Map<string, Total>();
  #timer: NodeJS.Timeout | undefined;

  constructor(store: Store, logger: Logger) {
    this.#store = store;
    this.#logger = logger;
  }

  /** Usage is saved within a second, so that a model call does not need a write of its own. */
  add(agent: string, used: Usage): void {
    const index = indexOf(agent, 0);
    const before = this.#totals.get(agent);
    const usage = addUsage(before?.index.key === index.key ? before.usage : NO_USAGE, used);
    this.#totals.set(agent, { index, usage });
    this.#unsaved.set(index.key, { index, usage });
    this.#timer ??= setTimeout(() => void this.save(), SAVE_AFTER_MS).unref();
  }

  /** Never throws. What cannot be stored now is part of the next total. */
  async save(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const changes = [...this.#unsaved.values()].flatMap(({ index, usage }) => {
      const key = `${index.key}:${this.#process}`;
      return [usageRecord(key).put(usage), index.add(key, 0)];
    });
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
    const lists = Array.from({ length: days }, (_, ago) => this.#store.members(indexOf(agent, ago)));
    const records = (await Promise.all(lists)).flat().map((key) => usageRecord(key));
    return (await this.#store.getExisting(records)).reduce(addUsage, NO_USAGE);
  }
}
