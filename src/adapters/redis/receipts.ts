import { newId } from "../../core/ids.ts";
import { keys } from "./keys.ts";

/** How long the receipts of a process outlast its last change. Only those of one that has ended get this old. */
export const RECEIPTS_SECONDS = 30 * 24 * 60 * 60;

export interface Receipt {
  key: string;
  number: number;
  /** The sender has its answer to every lower number. */
  floor: number;
}

/**
 * Makes a script safe to send any number of times, however far apart: a repeat gets the first answer. KEYS[1]
 * and the first two of ARGV are the receipt. `body` returns a number. The receipts that the sender is done with
 * are dropped, and a copy of one of those that turns up late does nothing.
 */
export function atMostOnce(body: string): string {
  return `
local stored = redis.call('HMGET', KEYS[1], 'floor', ARGV[1])
if stored[2] then return tonumber(stored[2]) end
local floor = tonumber(stored[1] or ARGV[2])
if tonumber(ARGV[1]) < floor then return redis.error_reply('ERR this was answered before') end
local answer = (function() ${body} end)()
redis.call('HSET', KEYS[1], ARGV[1], answer, 'floor', math.max(floor, tonumber(ARGV[2])))
for done = floor, tonumber(ARGV[2]) - 1 do redis.call('HDEL', KEYS[1], done) end
redis.call('EXPIRE', KEYS[1], ${RECEIPTS_SECONDS})
return answer`;
}

/** Numbers the changes of one sender. */
export class Receipts {
  readonly #key = keys.receipt(newId());
  /** In rising order. */
  readonly #open = new Set<number>();
  #last = 0;

  /** Redis keeps the receipt at least until `send` has ended. */
  async with<T>(send: (receipt: Receipt) => Promise<T>): Promise<T> {
    const number = ++this.#last;
    const [floor = number] = this.#open.add(number);
    try {
      return await send({ key: this.#key, number, floor });
    } finally {
      this.#open.delete(number);
    }
  }
}
