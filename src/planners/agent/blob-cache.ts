import { LRUCache } from "lru-cache";
import type { Store } from "../../storage/index.ts";

/** The planner's way to what is stored beside a thread's log. */
export class BlobCache {
  readonly #store: Store;
  readonly #retention: number;
  /** A stored file never changes, and goes into every model call that follows it. */
  readonly #files = new LRUCache<string, string>({
    maxSize: 48_000_000,
    sizeCalculation: (content) => content.length + 1,
    ttl: 60_000,
  });

  constructor(store: Store, retention: number) {
    this.#store = store;
    this.#retention = retention;
  }

  /** Text as it is, and anything else as base64. */
  async file(key: string): Promise<string | undefined> {
    const cached = this.#files.get(key);
    if (cached !== undefined) return cached;
    const content = await this.#store.get(key);
    if (content !== undefined) this.#files.set(key, content);
    return content;
  }

  /** Never cached: a record may have been deleted a moment ago. */
  records(keys: string[]): Promise<(string | undefined)[]> {
    return this.#store.getMany(keys);
  }

  async keep(key: string, value: string): Promise<void> {
    await this.#store.commit([], [{ do: "put", key, value, ttl: this.#retention }]);
  }
}
