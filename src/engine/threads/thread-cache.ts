import { LRUCache } from "lru-cache";
import { defineLog, type LogEntry, type Preload, type Preloaded, type Store } from "../../storage/index.ts";
import { latestCalls, ThreadEvent, type Thread } from "../../core/thread.ts";
import { approvalKeys } from "../approvals/records.ts";
import { apply, emptyThread } from "./fold.ts";

/** A thread starts to expire when its last run ends, and so never while a card waits. */
export const threadLog = defineLog({
  key: (id: string) => id,
  schema: ThreadEvent,
  version: 1,
  ttl: "retention",
});

/** A thread that wakes for another reason reads these for nothing, so they are few. */
const MOST_PRELOADED_APPROVALS = 10;

export interface Folded {
  thread: Thread;
  /** The last entry as it is stored. */
  last?: string;
  characters: number;
}

export function fold(id: string, entries: LogEntry<ThreadEvent>[]): Folded {
  return extend({ thread: emptyThread(id), characters: 0 }, entries);
}

export function extend(folded: Folded, entries: LogEntry<ThreadEvent>[]): Folded {
  for (const { value, text } of entries) {
    apply(folded.thread, value ?? { type: "unreadable", run: "", at: folded.thread.events.at(-1)?.at ?? 0 });
    folded.last = text;
    folded.characters += text.length;
  }
  return folded;
}

/** Keeps recent threads folded, so that a turn reads only what other processes have added. */
export class ThreadCache {
  readonly #store: Store;
  readonly #folded = new LRUCache<string, Folded>({
    max: 2000,
    maxSize: 32_000_000,
    sizeCalculation: ({ characters }) => characters + 1,
  });

  constructor(store: Store) {
    this.#store = store;
  }

  /** What a thread's next worker will read first: the end of its log, the approvals that it waits for, and `records`. */
  toPreload(id: string, records: string[]): Preload {
    const { events = [], open = [] } = this.#folded.peek(id)?.thread ?? {};
    const awaited = [...open]
      .flatMap(latestCalls)
      .flatMap(({ state, approval }) => (state === "waiting" && approval ? [approval] : []));
    return {
      log: { key: threadLog(id).key, from: Math.max(events.length - 1, 0) },
      records: [...approvalKeys(awaited.slice(-MOST_PRELOADED_APPROVALS)), ...records],
    };
  }

  /** The caller has the thread to itself until it gives it back. */
  async borrow(id: string, preloaded?: Preloaded): Promise<Folded> {
    const entriesFrom = (from: number): Promise<LogEntry<ThreadEvent>[]> =>
      this.#store.entries(threadLog(id), from, preloaded);
    const cached = this.#folded.get(id);
    this.#folded.delete(id);
    if (cached?.last) {
      // Reading one entry twice shows whether the log still is what was cached: it may have expired since.
      const [overlap, ...added] = await entriesFrom(cached.thread.events.length - 1);
      if (overlap?.text === cached.last) return extend(cached, added);
    }
    return fold(id, await entriesFrom(0));
  }

  /** The thread as it is stored now, for someone who only reads it, and does so before their next `await`. */
  async read(id: string): Promise<Thread> {
    const folded = await this.borrow(id);
    this.giveBack(folded);
    return folded.thread;
  }

  giveBack(folded: Folded): void {
    this.#folded.set(folded.thread.id, folded);
  }
}
