import { messageOf } from "../../core/errors.ts";
import { newId } from "../../core/ids.ts";
import type { Logger } from "../../core/logger.ts";
import { addUsage, NO_USAGE, type Usage } from "../../core/model.ts";
import type { Change, Store } from "../../storage/index.ts";

const DAY_MS = 86_400_000;
export const DAYS_KEPT = 30;
const SAVE_AFTER_MS = 1000;

function indexOf(agent: string, daysAgo: number): string {
  return `usage:${new Date(Date.now() - daysAgo * DAY_MS).toISOString().slice(0, 10)}:${agent}`;
}

/**
 * Counts tokens by agent and UTC day. Each process stores its own running total and a reader adds them up, so no
 * two contend for a record, and a write that is repeated counts nothing twice.
 */
export class UsageTracker {
  readonly #store: Store;
  readonly #logger: Logger;
  readonly #process = newId();
  /** By agent: what this process has used on the day that `index` lists. */
  readonly #totals = new Map<string, { index: string; usage: Usage }>();
  readonly #unsaved = new Map<string, Usage>();
  #timer: NodeJS.Timeout | undefined;

  constructor(store: Store, logger: Logger) {
    this.#store = store;
    this.#logger = logger;
  }

  /** It is stored within a second, which spares each model call a write. */
  add(agent: string, used: Usage): void {
    const index = indexOf(agent, 0);
    const before = this.#totals.get(agent);
    const usage = addUsage(before?.index === index ? before.usage : NO_USAGE, used);
    this.#totals.set(agent, { index, usage });
    this.#unsaved.set(index, usage);
    this.#timer ??= setTimeout(() => void this.save(), SAVE_AFTER_MS).unref();
  }

  /** Never throws. What cannot be stored now is part of the next total. */
  async save(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const ttl = (DAYS_KEPT + 1) * DAY_MS;
    const changes = [...this.#unsaved].flatMap(([index, usage]): Change[] => [
      { do: "put", key: `${index}:${this.#process}`, value: JSON.stringify(usage), ttl },
      { do: "index", index, member: `${index}:${this.#process}`, score: 0, ttl },
    ]);
    this.#unsaved.clear();
    if (changes.length === 0) return;
    await this.#store
      .commit([], changes)
      .catch((error: unknown) =>
        this.#logger.warn({ cause: messageOf(error) }, "could not store token usage"),
      );
  }

  /** What an agent has used on all processes in the last `days` days, today included. */
  async used(agent: string, days = 1): Promise<Usage> {
    await this.save();
    const lists = Array.from({ length: days }, (_, ago) => this.#store.members(indexOf(agent, ago)));
    const records = await this.#store.getMany((await Promise.all(lists)).flat());
    return records
      .map((record) => (record ? (JSON.parse(record) as Usage) : NO_USAGE))
      .reduce(addUsage, NO_USAGE);
  }
}
