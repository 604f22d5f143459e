import type { Redis } from "ioredis";
import type { AuditLog } from "../../core/audit.ts";
import { messageOf, Problem } from "../../core/errors.ts";
import type { Logger } from "../../core/logger.ts";
import type { Scheduler } from "../../core/scheduler.ts";
import type { Queue, Store } from "../../storage/backend.ts";
import { parseAddress, type Topology } from "./address.ts";
import { redisAuditLog } from "./audit-log.ts";
import { openClient, untilReady } from "./client.ts";
import { Collections } from "./collections.ts";
import { keys } from "./keys.ts";
import { Outages } from "./outages.ts";
import { Replication } from "./replication.ts";
import { checkServer, type Info } from "./server-info.ts";
import { redisStore } from "./backend.ts";

export interface RedisConnection {
  store: Store;
  audit: AuditLog;
  collections: Collections;
  openQueue(): Promise<Queue>;
  /** Schedulers with different names keep their schedules apart. */
  openScheduler(name: string): Promise<Scheduler & { drain(): Promise<void> }>;
  topology: Topology;
  /** As it was at the start. */
  info: Info;
  /** One of the server's settings, unless it keeps them to itself. */
  setting(name: string): Promise<string | undefined>;
  /** How many members one of the store's indexes has. */
  sizeOf(index: string): Promise<number>;
  ready(): boolean;
  /** Whether work is waiting because Redis refuses it, as a full one does. */
  refusing(): boolean;
  /** Whether no mailbox has anything to do now. Timers do not count. */
  idle(): Promise<boolean>;
  close(): Promise<void>;
}

/** `address` is a URL or the path of a Unix socket. Until `patience` fires, a Redis that is not there yet is waited for. */
export async function connectRedis(
  address: string,
  logger: Logger,
  patience?: AbortSignal,
): Promise<RedisConnection> {
  const parsed = parseAddress(address);
  const { topology } = parsed;
  const clients: Redis[] = [];
  const queues: { close(): Promise<void> }[] = [];
  let lastWarning = 0;
  function warn(error: Error, state = "is not answering"): void {
    if (Date.now() - lastWarning < 5000) return;
    lastWarning = Date.now();
    logger.warn({ cause: messageOf(error) }, `Redis ${state}; trying again`);
  }
  function connect(): Redis {
    const client = openClient(parsed);
    clients.push(client);
    return client.on("error", warn);
  }

  const redis = connect().off("error", warn);
  try {
    await untilReady(redis, patience, warn);
    redis.on("error", warn);
    const info = await checkServer(redis, topology);
    const outages = new Outages(redis, (error) => warn(error, "refuses work"));
    return {
      store: redisStore(redis, connect, new Replication(redis, connect, logger), outages),
      audit: redisAuditLog(redis),
      collections: new Collections(redis),
      topology,
      info,
      setting: (name) =>
        redis.config("GET", name).then(
          (pair) => (pair as string[])[1],
          () => undefined,
        ),
      sizeOf: (index) => redis.zcard(keys.index(index)),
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
      refusing: () => outages.holdingUp,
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
      `Cannot use Redis: ${messageOf(error).replace(/\.$/, "")}. Check REDIS_URL, that Redis runs, and with TLS, that its certificate is trusted.`,
    );
  }
}
