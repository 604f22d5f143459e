import { LRUCache } from "lru-cache";
import { blob, type Store } from "../../storage/index.ts";

/** Reads and writes the files and long results that a thread's log points to. */
export class BlobCache {
  readonly #store: Store;
  /** Safe to cache, because a stored file never changes. Every later model call reads it again. */
  readonly #files = new LRUCache<string, string>({
    maxSize: 48_000_000,
    sizeCalculation: (content) => content.length + 1,
    ttl: 60_000,
  });

  constructor(store: Store) {
    this.#store = store;
  }

  /** Text as it is, and anything else as base64. */
  async file(key: string): Promise<string | undefined> {
    const cached = this.#files.get(key);
    if (cached !== undefined) return cached;
    const content = await this.#store.get(blob(key));
    if (content !== undefined) this.#files.set(key, content);
    return content;
  }

  /** Not cached, because a memory that someone has just deleted must not reach the model. */
  uncached(keys: string[]): Promise<(string | undefined)[]> {
    return this.#store.getMany(keys.map((key) => blob(key)));
  }

  put(key: string, value: string): Promise<void> {
    return this.#store.write(blob(key).put(value));
  }
}
