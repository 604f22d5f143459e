import { setTimeout as sleep } from "node:timers/promises";
import type { RedisConnection } from "../adapters/redis/connect.ts";
import { messageOf } from "../core/errors.ts";
import type { Logger } from "../core/logger.ts";
import type { Cleanup } from "../features/feature.ts";

const ASK_EVERY_MS = 500;

/**
 * Starts each worker in turn, and registers what stops it. While a worker of an earlier release is running, this
 * resolves at once and the workers start later, because a rolling update stops the old process only after the new one
 * is ready.
 */
export async function startWorkers(
  workers: readonly (() => Promise<Cleanup | void>)[],
  { redis, logger, onStop }: { redis: RedisConnection; logger: Logger; onStop: (stop: Cleanup) => void },
): Promise<void> {
  const stops: (Cleanup | void)[] = [];
  const stopping = new AbortController();
  let starting: Promise<void> = Promise.resolve();
  onStop(async () => {
    stopping.abort();
    await unlessRedisIsLost(redis, starting);
    for (const stop of stops.toReversed()) if (stop) await unlessRedisIsLost(redis, stop());
  });

  async function startTheRest(): Promise<void> {
    for (const start of workers.slice(stops.length)) if (!stopping.signal.aborted) stops.push(await start());
  }

  async function startWhenAllowed(): Promise<void> {
    while (await sleep(ASK_EVERY_MS, true, { signal: stopping.signal }).catch(() => false)) {
      try {
        if (!(await redis.takeOverFormat())) continue;
        logger.info({}, "the earlier release has stopped; starting work");
        return await startTheRest();
      } catch (error) {
        logger.error({ cause: messageOf(error) }, "could not start work; trying again");
      }
    }
  }

  if (await redis.takeOverFormat()) return startTheRest();
  logger.warn(
    {},
    "a worker of an earlier release is running; messages are stored, and work starts when it stops",
  );
  starting = startWhenAllowed();
}

/** Work cannot be handed to another process without Redis, so a shutdown waits only a few seconds for it to come back. */
async function unlessRedisIsLost(redis: RedisConnection, handover: Promise<void>): Promise<void> {
  const done = handover.then(() => true);
  for (let down = 0; down < 3; down = redis.ready() && !redis.refusing() ? 0 : down + 1) {
    if (await Promise.race([done, sleep(1000, false, { ref: false })])) return;
  }
}
