import { startBot, type Bot, type BotOptions } from "../app/bot.ts";
import { loadConfig, type Config } from "../app/config/load.ts";
import { createLogger } from "../app/logger.ts";
import { dataDirectory } from "../app/redis.ts";
import { messageOf } from "../core/errors.ts";
import { runUntilSignalled, type ConfigOption } from "./lifetime.ts";

export async function start({ config: file, role }: ConfigOption & Pick<BotOptions, "role">): Promise<void> {
  const config = loadConfig(file);
  await runBot(config, { data: dataDirectory(config.directory), role });
}

export function runBot(config: Config, options: Omit<BotOptions, "logger">): Promise<Bot> {
  const logger = createLogger(config.env.LOG_LEVEL, config.secrets);
  return runUntilSignalled(
    () => startBot(config, { ...options, logger }),
    (error) => logger.error({ cause: messageOf(error) }, "stopping after an unexpected failure"),
  );
}
