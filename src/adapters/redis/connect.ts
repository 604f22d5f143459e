import type { Redis } from "ioredis";
import type { AuditLog } from "../../core/audit.ts";
import { messageOf, Problem } from "../../core/errors.ts";
import type { Logger } from "../../core/logger.ts";
import type { Scheduler } from "../../core/scheduler.ts";
import { Dispatcher, Store } from "../../storage/index.ts";
import { parseAddress, type Topology } from "./address.ts";
import { redisAuditLog } from "./audit-log.ts";
import { openClient, untilReady } from "./client.ts";
import { checkFormat, takeOverFormat } from "./format.ts";
import { keys } from "./keys.ts";
import { Outages } from "./outages.ts";
import { Replication } from "./replication.ts";
import { checkServer, type Info } from "./server-info.ts";
import { redisBackend } from "./backend.ts";

export interface RedisConnection {
  store: Store;
  audit: AuditLog;
  /** `leaseMs` is how long a dead worker's mailboxes wait before another takes them. */
  openDispatcher(leaseMs: number): Promise<Dispatcher>;
  /** Whether this process may start work. It may not while a worker of an earlier format is running. */
  takeOverFormat(): Promise<boolean>;
  hasSchedules(): Promise<boolean>;
  openScheduler(): Promise<Scheduler>;
  topology: Topology;
  /** As it was at the start. */
  info: Info;
  /** One of the server's settings, unless it keeps them to itself. */
  setting(name: string): Promise<string | undefined>;
  ready(): boolean;
  /** Whether work is waiting because Redis refuses it, as a full one does. */
  refusing(): boolean;
  /** Whether no mailbox has anything to do now. Timers do not count. */
  idle(): Promise<boolean>;
  close(): Promise<void>;
}

export interface RedisOptions {
  /** The config's `retention`. Only a program that has no config leaves it out. */
  retention?: number;
  /** Until it fires, a Redis that is not there yet is waited for. */
  patience?: AbortSignal;
}

/** `address` is a URL or the path of a Unix socket. */
export async function connectRedis(
  address: string,
  logger: Logger,
  { retention = 30 * 86_400_000, patience }: RedisOptions = {},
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
    await checkFormat(redis);
    const outages = new Outages(redis, (error) => warn(error, "refuses work"));
    const backend = redisBackend(redis, connect, new Replication(redis, connect, logger), outages);
    const store = new Store(backend, { retention, logger });
    return {
      store,
      audit: redisAuditLog(redis),
      topology,
      info,
      setting: (name) =>
        redis.config("GET", name).then(
          (pair) => pair[1],
          () => undefined,
        ),
      takeOverFormat: () => takeOverFormat(redis),
      async openDispatcher(leaseMs) {
        const queue = (await import("./queue.ts")).bullQueue(redis, warn);
        queues.push(queue);
        return new Dispatcher({ store, backend, queue, logger, leaseMs });
      },
      hasSchedules: async () => (await redis.exists(keys.schedules)) > 0,
      async openScheduler() {
        const scheduler = (await import("./scheduler.ts")).bullScheduler(redis, warn, logger);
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
