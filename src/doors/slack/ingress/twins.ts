import { EventEmitter, once } from "node:events";
import { LRUCache } from "lru-cache";

/** The twin is sent at the same moment, but may go to another process. */
const WAIT_MS = 300;

/** Slack sends a mention twice, as `app_mention` and as `message`, and only one of the two may list its files. */
export class Twins {
  /** For each message that this process has stored, how many files it had. */
  readonly #stored = new LRUCache<string, number>({ max: 1000 });
  readonly #events = new EventEmitter().setMaxListeners(0);

  stored(id: string, files: number): void {
    this.#stored.set(id, files);
    this.#events.emit(id);
  }

  /** Whether an event has nothing that its twin did not, which saves a trip to Redis. */
  addsNothing(id: string, files: number): boolean {
    return (this.#stored.get(id) ?? -1) >= files;
  }

  /** Gives a message's other event a moment to be stored first. */
  async waitFor(id: string): Promise<void> {
    if (!this.#stored.has(id))
      await once(this.#events, id, { signal: AbortSignal.timeout(WAIT_MS) }).catch(() => {});
  }
}
