import { setTimeout as sleep } from "node:timers/promises";
import type { Redis } from "ioredis";
import type { Logger } from "../../core/logger.ts";
import { RECEIPTS_SECONDS, type Receipt } from "./receipts.ts";
import { isReplicated, parseInfo, type Info } from "./server-info.ts";

const WAIT_MS = 250;
const RECENT_MS = 1000;

/**
 * A primary whose last replica has left may be one that has just been replaced, and does not know it yet.
 * It is trusted on its own only once it has stayed primary for this long.
 */
const ALONE_MS = 10_000;

/** Holds back a commit until a failover can no longer lose it. */
export class Replication {
  readonly #main: Redis;
  readonly #connect: () => Redis;
  readonly #logger: Logger;
  /** `WAIT` blocks its connection, so it has one of its own. */
  #waiter: Redis | undefined;
  #alone: { episode: string; since: number } | undefined;
  /** When the server was last seen with no replica, and on which connection. */
  #single: { stream: Redis["stream"]; at: number } | undefined;

  constructor(main: Redis, connect: () => Redis, logger: Logger) {
    this.#main = main;
    this.#connect = connect;
    this.#logger = logger;
  }

  /**
   * Whether the server has a replica, or had one lately. Asked ahead of a commit, it shares that round trip.
   * Unless `fresh` is set, a recent "no" stands, so that a single server is not asked for each message.
   */
  async applies({ fresh }: { fresh: boolean }): Promise<boolean> {
    const [{ stream }, at] = [this.#main, Date.now()];
    if (!fresh && this.#single && this.#single.stream === stream && at - this.#single.at < RECENT_MS)
      return false;
    const replicated = isReplicated(parseInfo(await this.#main.info("replication")));
    this.#single = replicated ? undefined : { stream, at };
    return replicated;
  }

  /** Waits until the commit that left this receipt is safe. Returns false if a failover has lost it. */
  async secure({ key, number }: Receipt): Promise<boolean> {
    const redis = (this.#waiter ??= this.#connect());
    for (let round = 1; ; round++) {
      const { stream } = redis;
      try {
        // WAIT covers this connection's last write, and so all that the server did before that.
        const [kept, , replicas] = await Promise.all([
          redis.hexists(key, String(number)),
          redis.expire(key, RECEIPTS_SECONDS),
          redis.wait(this.#isTrusted() ? 0 : 1, WAIT_MS),
        ]);
        if (kept === 0) return false;
        const safe = replicas > 0 || this.#standsAlone(parseInfo(await redis.info()));
        // After a reconnection, the answers may have come from different servers.
        if (safe && redis.stream === stream) return true;
      } catch (error) {
        if (redis.status === "end") throw error;
        await sleep(WAIT_MS);
      }
      if (round === 4) this.#logger.warn({}, "a write is waiting for a Redis replica");
    }
  }

  #standsAlone(info: Info): boolean {
    const alone = info.role === "master" && info.connected_slaves === "0";
    // These change with the primary, and whenever a replica joins, even one that left again unseen.
    const episode = [info.master_replid, info.sync_full, info.sync_partial_ok].join();
    if (!alone) this.#alone = undefined;
    else if (this.#alone?.episode !== episode) this.#alone = { episode, since: Date.now() };
    return this.#isTrusted();
  }

  #isTrusted(): boolean {
    return this.#alone !== undefined && Date.now() - this.#alone.since >= ALONE_MS;
  }
}
