import { setTimeout as sleep } from "node:timers/promises";
import type { Redis } from "ioredis";
import { messageOf } from "../../core/errors.ts";

/** Answers from a server that cannot do this for now, and did none of it. Redis 6 quotes them within a script's error. */
const REFUSAL = /(?:^|-)(?:OOM|MISCONF|NOREPLICAS|MASTERDOWN|BUSY) |^ERR max number of clients/;

const RETRY_MS = 250;

/** Knows when Redis was last out of reach or refusing, and waits out its refusals. */
export class Outages {
  readonly #redis: Redis;
  readonly #warn: (error: Error) => void;
  #lastSeenAt = -Infinity;
  #waiting = 0;

  constructor(redis: Redis, warn: (error: Error) => void) {
    this.#redis = redis.on("ready", () => (this.#lastSeenAt = performance.now()));
    this.#warn = warn;
  }

  /** Whether there is one now, or was one in the last `ms`. */
  within(ms: number): boolean {
    return this.#redis.status !== "ready" || performance.now() - this.#lastSeenAt < ms;
  }

  /** Whether anything is waiting for a refusal to end. */
  get holdingUp(): boolean {
    return this.#waiting > 0;
  }

  /** Sends once, and fails if Redis refuses. */
  readonly attempt = async <T>(send: () => Promise<T>): Promise<T> => {
    try {
      return await send();
    } catch (error) {
      if (isRefusal(error)) this.#lastSeenAt = performance.now();
      throw error;
    }
  };

  /** Sends until Redis stops refusing, or the connection is closed. */
  readonly persist = async <T>(send: () => Promise<T>): Promise<T> => {
    let refused = false;
    try {
      for (; ; await sleep(RETRY_MS)) {
        try {
          return await this.attempt(send);
        } catch (error) {
          if (!isRefusal(error)) throw error;
          if (!refused) this.#waiting++;
          refused = true;
          this.#warn(error as Error);
        }
      }
    } finally {
      if (refused) this.#waiting--;
    }
  };
}

export function isRefusal(error: unknown): boolean {
  return REFUSAL.test(messageOf(error));
}
