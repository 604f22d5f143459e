import { once } from "node:events";
import { Redis } from "ioredis";
import type { AuditLog } from "../../core/audit.ts";
import { messageOf, Problem } from "../../core/errors.ts";
import type { Logger } from "../../core/logger.ts";
import type { Scheduler } from "../../core/scheduler.ts";
import type { Queue, Store } from "../../core/store.ts";
import { redisAuditLog } from "./audit-log.ts";
import { Collections } from "./collections.ts";
import { keys } from "./keys.ts";
import { redisStore } from "./store.ts";

const FORMAT = "1";

export interface RedisConnection {
  store: Store;
  audit: AuditLog;
  collections: Collections;
  openQueue(): Promise<Queue>;
  /** Schedulers with different names keep their schedules apart. */
  openScheduler(name: string): Promise<Scheduler & { drain(): Promise<void> }>;
  /** The fields of `INFO`. */
  info: Record<string, string | undefined>;
  ready(): boolean;
  /** Whether no mailbox has anything to do now. Timers do not count. */
  idle(): Promise<boolean>;
  close(): Promise<void>;
}

/** `address` is a URL or the path of a Unix socket. */
export async function connectRedis(address: string, logger: Logger): Promise<RedisConnection> {
  const clients: Redis[] = [];
  const queues: { close(): Promise<void> }[] = [];
  let lastWarning = 0;
  function warn(error: Error): void {
    if (Date.now() - lastWarning < 5000) return;
    lastWarning = Date.now();
    logger.warn({ cause: messageOf(error) }, "Redis is not answering; trying again");
  }
  function connect(): Redis {
    // Commands wait out an outage. Every script is safe to send again.
    const client = new Redis(address, { maxRetriesPerRequest: null, retryStrategy: () => 250 });
    clients.push(client);
    return client.on("error", warn);
  }

  const redis = connect().off("error", warn);
  try {
    await once(redis, "ready", { signal: AbortSignal.timeout(10_000) });
    redis.on("error", warn);
    const info = await checkServer(redis);
    return {
      store: redisStore(redis, connect),
      audit: redisAuditLog(redis),
      collections: new Collections(redis),
      info,
      async openQueue() {
        const queue = (await import("./queue.ts")).bullQueue(redis, warn);
        queues.push(queue);
        return queue;
      },
      async openScheduler(name) {
        const scheduler = (await import("./scheduler.ts")).bullScheduler(name, redis, warn);
        queues.push(scheduler);
        return scheduler;
      },
      ready: () => redis.status === "ready",
      async idle() {
        const soon = await redis.zrangebyscore(keys.due, "-inf", Date.now() + 60_000);
        const busy = soon.flatMap((mailbox) => [keys.items(mailbox), keys.lease(mailbox)]);
        if (busy.length > 0 && (await redis.exists(busy)) > 0) return false;
        // Work may have moved to another mailbox between the two reads.
        const again = await redis.zrangebyscore(keys.due, "-inf", Date.now() + 60_000);
        return again.every((mailbox) => soon.includes(mailbox));
      },
      async close() {
        if (redis.status === "ready") await Promise.all(queues.map((queue) => queue.close()));
        for (const client of clients) client.disconnect();
      },
    };
  } catch (error) {
    redis.disconnect();
    if (error instanceof Problem) throw error;
    throw new Problem(
      "redis_down",
      `Cannot use Redis: ${messageOf(error)}. Check REDIS_URL, and that Redis runs.`,
    );
  }
}

async function checkServer(redis: Redis): Promise<RedisConnection["info"]> {
  const fields = (await redis.info()).split("\r\n").map((line) => line.split(":", 2));
  const info = Object.fromEntries(fields) as RedisConnection["info"];
  const { redis_version: version = "", maxmemory_policy: eviction = "noeviction" } = info;
  if (version.localeCompare("6.2", "en", { numeric: true }) < 0) {
    throw new Problem("redis_old", `Redis ${version} is too old. Use Redis 6.2 or newer, or Valkey.`);
  }
  if (eviction !== "noeviction") {
    throw new Problem(
      "redis_evicts",
      `This Redis may evict keys (maxmemory-policy is ${eviction}), which could lose an approval or repeat a write. Set maxmemory-policy to noeviction.`,
    );
  }
  await redis.setnx(keys.format, FORMAT);
  const format = await redis.get(keys.format);
  if (format !== FORMAT) {
    throw new Problem(
      "newer_format",
      `This Redis holds data in format ${format}, from a newer Countersign. Upgrade this one.`,
    );
  }
  return info;
}
