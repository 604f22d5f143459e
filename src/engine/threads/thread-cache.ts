import { LRUCache } from "lru-cache";
import type { Store } from "../../storage/backend.ts";
import type { Thread, ThreadEvent } from "../../core/thread.ts";
import { apply, emptyThread } from "./fold.ts";

export interface Folded {
  thread: Thread;
  /** The last entry as it is stored. */
  last?: string;
  characters: number;
}

export function addEntry(folded: Folded, entry: string): void {
  apply(folded.thread, JSON.parse(entry) as ThreadEvent);
  folded.last = entry;
  folded.characters += entry.length;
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

  /** The caller has the thread to itself until it gives it back. */
  async borrow(id: string): Promise<Folded> {
    const cached = this.#folded.get(id);
    this.#folded.delete(id);
    if (cached?.last) {
      // Reading one entry twice shows whether the log still is what was cached: it may have expired since.
      const [overlap, ...added] = await this.#store.readLog(id, cached.thread.events.length - 1);
      if (overlap === cached.last) return this.#extend(cached, added);
    }
    return this.#extend({ thread: emptyThread(id), characters: 0 }, await this.#store.readLog(id, 0));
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

  #extend(folded: Folded, entries: string[]): Folded {
    for (const entry of entries) addEntry(folded, entry);
    return folded;
  }
}
