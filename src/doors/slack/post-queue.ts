import { setTimeout as sleep } from "node:timers/promises";
import type { RateLimits } from "./rate-limits.ts";

const METHOD = "chat.postMessage";

/** How often the head of a queue is looked at again, since a more urgent post may have come. */
const POLL_MS = 50;

/** The most urgent first: what a person waits for; an alert's report or a panel; what can wait, such as a pointer. */
const PRIORITIES = ["urgent", "normal", "background"] as const;

export type Priority = (typeof PRIORITIES)[number];

interface Waiter {
  priority: Priority;
  go(done: () => void): void;
}

/** Lets a channel's posts through one at a time, by priority and then in order, at the pace that Slack accepts. */
export class PostQueue {
  readonly #limits: RateLimits;
  readonly #pacePosts: boolean;
  readonly #waiting = new Map<string, Waiter[]>();

  /** Without `pacePosts`, nothing waits until Slack answers 429. */
  constructor(limits: RateLimits, pacePosts: boolean) {
    this.#limits = limits;
    this.#pacePosts = pacePosts;
  }

  /** An urgent post waits only where Slack has lately answered 429. The others wait before it comes to that. */
  mustWait(channel: string, priority: Priority): boolean {
    if (this.#limits.wasLimited(METHOD, channel)) return true;
    if (priority === "urgent") return false;
    return this.#waiting.has(channel) || (this.#pacePosts && !this.#limits.hasSpare(METHOD, channel));
  }

  /** Waits for a turn. Returns the function that ends it. */
  turn(channel: string, priority: Priority, signal: AbortSignal): Promise<() => void> {
    signal.throwIfAborted();
    const waiters = this.#waiting.get(channel) ?? [];
    return new Promise((resolve, reject) => {
      const leave = (): void => {
        waiters.splice(waiters.indexOf(waiter), 1);
        reject(signal.reason);
      };
      const waiter: Waiter = {
        priority,
        go(done) {
          signal.removeEventListener("abort", leave);
          resolve(done);
        },
      };
      signal.addEventListener("abort", leave, { once: true });
      waiters.push(waiter);
      waiters.sort((a, b) => PRIORITIES.indexOf(a.priority) - PRIORITIES.indexOf(b.priority));
      if (!this.#waiting.has(channel)) void this.#drain(channel, waiters);
    });
  }

  async #drain(channel: string, waiters: Waiter[]): Promise<void> {
    this.#waiting.set(channel, waiters);
    while (waiters[0]) {
      const next = waiters[0];
      // The others leave a reserve, so an urgent post waits only if Slack has said so.
      const mayGo =
        next.priority === "urgent"
          ? this.#limits.wait(METHOD, channel) <= 0
          : this.#limits.hasSpare(METHOD, channel);
      if (mayGo) await new Promise<void>((done) => waiters.shift()?.go(done));
      else await sleep(POLL_MS);
    }
    this.#waiting.delete(channel);
  }
}
