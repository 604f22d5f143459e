import { join } from "node:path";
import { connectRedis, type RedisConnection, type RedisOptions } from "../adapters/redis/connect.ts";
import { startPrivateRedis } from "../adapters/redis/private-server.ts";
import { Problem } from "../core/errors.ts";
import type { Logger } from "../core/logger.ts";
import type { Config } from "./config/load.ts";
import type { Environment } from "../core/environment.ts";
import { createLogger } from "./logger.ts";

/** A new Cloud Run instance can take a minute to reach its network, and has four to start. */
const START_TIMEOUT_MS = 120_000;

export function dataDirectory(directory: string, ...within: string[]): string {
  return join(directory, ".countersign", ...within);
}

/** Connects to `REDIS_URL`, or with none, to a private Redis that keeps its data in `data`. */
export async function openRedis(
  env: Environment,
  data: string,
  logger: Logger,
  { retention, connect = connectRedis }: { retention?: number; connect?: typeof connectRedis } = {},
): Promise<RedisConnection> {
  if (env.REDIS_URL) return connect(env.REDIS_URL, logger, { retention });
  if (env.REQUIRE_REDIS_URL) {
    throw new Problem(
      "no_redis_url",
      "REDIS_URL is not set. A container loses its own files when it is replaced, and waiting approvals with them. Set REDIS_URL to a Redis that keeps its data.",
    );
  }

  const start = (): ReturnType<typeof startPrivateRedis> => startPrivateRedis(join(data, "redis"), env.PATH);
  const server = await start();
  const redis = await connectRedis(server.socket, logger, { retention });
  // Nobody else looks after a private Redis, so one that dies is started again.
  let restarting: Promise<unknown> | undefined;
  const monitor = setInterval(() => {
    if (!redis.ready())
      restarting ??= start()
        .catch(() => {})
        .finally(() => (restarting = undefined));
  }, 1000).unref();
  return {
    ...redis,
    async close() {
      clearInterval(monitor);
      await restarting;
      await redis.close();
      await server.stop();
    },
  };
}

/** Keeps trying, because a bot may start before its Redis or its network is up. SIGINT or SIGTERM ends the wait. */
export async function connectWithRetries(
  address: string,
  logger: Logger,
  options?: RedisOptions,
): Promise<RedisConnection> {
  const deadline = new AbortController();
  const giveUp = (): void => deadline.abort();
  const timer = setTimeout(giveUp, START_TIMEOUT_MS);
  process.once("SIGINT", giveUp).once("SIGTERM", giveUp);
  try {
    return await connectRedis(address, logger, { ...options, patience: deadline.signal });
  } finally {
    clearTimeout(timer);
    process.off("SIGINT", giveUp).off("SIGTERM", giveUp);
  }
}

/** Runs `use` with the bot's Redis, or with `dev`, the playground's. */
export async function withRedis<T>(
  { env, directory, secrets, settings }: Config,
  { dev }: { dev?: boolean },
  use: (redis: RedisConnection) => Promise<T>,
): Promise<T> {
  const redis = await openRedis(
    dev ? { ...env, REDIS_URL: undefined } : env,
    dataDirectory(directory, dev ? "playground" : ""),
    createLogger("warn", secrets),
    { retention: settings.retention },
  );
  try {
    return await use(redis);
  } finally {
    await redis.close();
  }
}
