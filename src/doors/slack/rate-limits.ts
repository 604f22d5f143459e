import { LRUCache } from "lru-cache";

/** Calls a minute for the whole workspace, as Slack documents them. Methods that are not here allow 100. */
const PER_MINUTE: Record<string, number> = {
  "chat.startStream": 20,
  "chat.stopStream": 20,
  "usergroups.list": 20,
  "chat.update": 50,
  "chat.delete": 50,
  "reactions.add": 50,
};

/** Only posts are limited per channel, to about one a second with short bursts. */
const POST = { method: "chat.postMessage", perMinute: 60, burst: 8 };

/** The share of each method's limit that is kept for required calls. */
const RESERVE = 0.3;

/** How long a 429 is remembered. */
const LIMITED_MS = 60_000;

interface Bucket {
  size: number;
  left: number;
  at: number;
  blockedUntil: number;
}

/**
 * A token bucket for each method, which estimates what Slack will still accept. The estimate holds back only
 * optional calls, such as progress updates, and posts that nobody waits for. The rest are sent until Slack answers 429.
 */
export class RateLimits {
  readonly #buckets = new LRUCache<string, Bucket>({ max: 10_000 });

  hasSpare(method: string, channel?: unknown): boolean {
    const { left, size, blockedUntil } = this.#bucket(method, channel);
    return blockedUntil <= Date.now() && left - 1 >= size * RESERVE;
  }

  /** How long Slack has told us to wait. */
  wait(method: string, channel: unknown): number {
    return this.#bucket(method, channel).blockedUntil - Date.now();
  }

  wasLimited(method: string, channel: unknown): boolean {
    return this.wait(method, channel) > -LIMITED_MS;
  }

  spend(method: string, channel: unknown): void {
    const bucket = this.#bucket(method, channel);
    bucket.left = Math.max(0, bucket.left - 1);
  }

  block(method: string, channel: unknown, ms: number): void {
    // Other processes draw on the same limit, so a 429 also corrects the estimate.
    Object.assign(this.#bucket(method, channel), { blockedUntil: Date.now() + Math.max(ms, 100), left: 0 });
  }

  #bucket(method: string, channel: unknown): Bucket {
    const isPost = method === POST.method;
    const key = isPost ? `${method} ${String(channel)}` : method;
    const perMinute = isPost ? POST.perMinute : (PER_MINUTE[method] ?? 100);
    const size = isPost ? POST.burst : perMinute;
    const now = Date.now();
    const bucket = this.#buckets.get(key) ?? { size, left: size, at: now, blockedUntil: 0 };
    bucket.left = Math.min(size, bucket.left + ((now - bucket.at) / 60_000) * perMinute);
    bucket.at = now;
    this.#buckets.set(key, bucket);
    return bucket;
  }
}
