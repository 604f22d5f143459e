import type { Limit } from "./method.ts";

/** One token bucket for each key. */
export class RateLimiter {
  readonly #buckets = new Map<string, { tokens: number; at: number }>();

  /** Takes a token and returns 0, or returns the seconds until there is one. */
  take(key: string, { perMinute, burst = perMinute }: Limit, now: number): number {
    const perSecond = perMinute / 60;
    const { tokens: left, at } = this.#buckets.get(key) ?? { tokens: burst, at: now };
    const tokens = Math.min(burst, left + ((now - at) / 1000) * perSecond);
    if (tokens < 1) return Math.ceil((1 - tokens) / perSecond);
    this.#buckets.set(key, { tokens: tokens - 1, at: now });
    return 0;
  }
}
