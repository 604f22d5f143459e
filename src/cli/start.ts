import { startBot } from "../app/bot.ts";
import { loadConfig, type Config } from "../app/config/load.ts";
import { createLogger } from "../app/logger.ts";
import { dataDirectory } from "../app/redis.ts";
import { messageOf } from "../core/errors.ts";
import { runUntilSignalled, type ConfigOption } from "./lifetime.ts";

export async function start(options: ConfigOption): Promise<void> {
  const config = loadConfig(options.config);
  await runBot(config, dataDirectory(config.directory));
}

export async function runBot(config: Config, data: string): Promise<void> {
  const logger = createLogger(config.env.LOG_LEVEL, config.secrets);
  await runUntilSignalled(
    () => startBot(config, data, logger),
    (error) => logger.error({ cause: messageOf(error) }, "stopping after an unexpected failure"),
  );
}
