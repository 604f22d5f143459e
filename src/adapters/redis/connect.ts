import { once } from "node:events";
import { Redis } from "ioredis";
import type { AuditLog } from "../../core/audit.ts";
import { messageOf, Problem } from "../../core/errors.ts";
import type { Logger } from "../../core/logger.ts";
import type { Scheduler } from "../../core/scheduler.ts";
import type { Queue, Store } from "../../core/store.ts";
import { parseAddress, type Topology } from "./address.ts";
import { redisAuditLog } from "./audit-log.ts";
import { Collections } from "./collections.ts";
import { keys } from "./keys.ts";
import { Replication } from "./replication.ts";
import { checkServer, type Info } from "./server-info.ts";
import { redisStore } from "./store.ts";

/** Answers from a server that has stopped being the one to ask. It did nothing, so the command is sent again. */
const ASK_AGAIN = /^(?:MOVED|ASK|TRYAGAIN|CLUSTERDOWN|LOADING|UNBLOCKED|READONLY) |-READONLY /;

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
  /** Whether no mailbox has anything to do now. Timers do not count. */
  idle(): Promise<boolean>;
  close(): Promise<void>;
}

/** `address` is a URL or the path of a Unix socket. */
export async function connectRedis(address: string, logger: Logger): Promise<RedisConnection> {
  const { topology, url, options } = parseAddress(address);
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
    const patient = {
      ...options,
      maxRetriesPerRequest: null,
      retryStrategy: () => 250,
      reconnectOnError: ({ message }: Error) => ASK_AGAIN.test(message) && (2 as const),
    };
    const client = url === undefined ? new Redis(patient) : new Redis(url, patient);
    clients.push(client);
    return client.on("error", warn);
  }

  const redis = connect().off("error", warn);
  try {
    await once(redis, "ready", { signal: AbortSignal.timeout(10_000) });
    redis.on("error", warn);
    const info = await checkServer(redis, topology);
    return {
      store: redisStore(redis, connect, new Replication(redis, connect, logger)),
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
