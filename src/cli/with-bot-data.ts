import { existsSync } from "node:fs";
import type { RedisConnection } from "../adapters/redis/connect.ts";
import type { Config } from "../app/config/load.ts";
import { dataDirectory, withRedis } from "../app/redis.ts";
import { Problem } from "../core/errors.ts";
import type { ConfigOption } from "./lifetime.ts";

/** With `dev`, a command works on the playground's data. */
export type DataOptions = ConfigOption & { dev?: boolean };

/**
 * Gives a command access to a bot's stored data. A private Redis that no bot has used is refused: the real data is then
 * elsewhere, and "nothing found", "intact" or "erased" would be said of the wrong place.
 */
export async function withBotData<T>(
  config: Config,
  options: DataOptions,
  use: (redis: RedisConnection) => Promise<T>,
): Promise<T> {
  if (config.env.REDIS_URL && !options.dev) return withRedis(config, options, use);
  const folder = dataDirectory(config.directory, options.dev ? "playground" : "", "redis");
  const unused = new Problem(
    "no_data",
    options.dev
      ? `The playground has stored nothing in ${folder}, so nothing was done. For the bot's own data, leave out --dev.`
      : `REDIS_URL is not set, and no bot has stored anything in ${folder}, so nothing was done. Set REDIS_URL to the bot's Redis, or add --dev for the playground's data.`,
  );
  if (!existsSync(folder)) throw unused;
  return withRedis(config, options, async (redis) => {
    // Every request is audited, and archiving does not lower the head.
    if ((await redis.audit.bounds()).head.seq === 0) throw unused;
    if (!options.dev) console.error(`REDIS_URL is not set, so this is the private Redis in ${folder}.`);
    return use(redis);
  });
}
