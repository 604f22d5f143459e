import type { Redis } from "ioredis";
import { keys } from "./keys.ts";

/** KEYS[2] is a receipt: a client that loses the reply sends the script again. */
const SWAP = `
local now = redis.call('HGET', KEYS[1], ARGV[1]) or ''
if now ~= ARGV[2] then return redis.call('EXISTS', KEYS[2]) end
redis.call('HSET', KEYS[1], ARGV[1], ARGV[3])
redis.call('SET', KEYS[2], 1, 'EX', 60)
return 1`;

/** Storage for the bundled servers. */
export class Collections {
  readonly #redis: Redis;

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
    const touched = [keys.collection(collection), keys.receipt(crypto.randomUUID())];
    return (await this.#redis.eval(SWAP, 2, ...touched, id, expected ?? "", value)) === 1;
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
