import type { Redis } from "ioredis";
import { keys } from "./keys.ts";
import { atMostOnce, Receipts } from "./receipts.ts";

const SWAP = atMostOnce(`
if (redis.call('HGET', KEYS[2], ARGV[3]) or '') ~= ARGV[4] then return 0 end
redis.call('HSET', KEYS[2], ARGV[3], ARGV[5])
return 1`);

/** Storage for the bundled servers. */
export class Collections {
  readonly #redis: Redis;
  readonly #receipts = new Receipts();

  constructor(redis: Redis) {
    this.#redis = redis;
  }

  next(counter: string): Promise<number> {
    return this.#redis.hincrby(keys.collection("counters"), counter, 1);
  }

  async get(collection: string, id: string): Promise<string | undefined> {
    return (await this.#redis.hget(keys.collection(collection), id)) ?? undefined;
  }

  async swap(collection: string, id: string, expected: string | undefined, value: string): Promise<boolean> {
    const swapped = await this.#receipts.with(({ key, number, floor }) =>
      this.#redis.eval(SWAP, 2, key, keys.collection(collection), number, floor, id, expected ?? "", value),
    );
    return swapped === 1;
  }

  async keepNote(name: string, value: string, ttl: number): Promise<void> {
    await this.#redis.set(keys.record(`note:${name}`), value, "PX", ttl);
  }

  async note(name: string): Promise<string | undefined> {
    return (await this.#redis.get(keys.record(`note:${name}`))) ?? undefined;
  }

  async *values(collection: string): AsyncIterable<string> {
    // A scan may return a field twice.
    const seen = new Set<string>();
    const pages: AsyncIterable<string[]> = this.#redis.hscanStream(keys.collection(collection), {
      count: 500,
    });
    for await (const page of pages) {
      for (let at = 0; at < page.length; at += 2) {
        const [id = "", value = ""] = page.slice(at, at + 2);
        if (!seen.has(id)) yield value;
        seen.add(id);
      }
    }
  }
}
