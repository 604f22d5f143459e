import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startBot } from "../app/bot.ts";
import { loadConfig } from "../app/config/load.ts";
import { createLogger } from "../app/logger.ts";
import { hasModel, NO_MODEL } from "../app/models.ts";
import { isUserId } from "../doors/slack/ids.ts";
import { Problem } from "../core/errors.ts";
import { chatInTerminal } from "../playground/index.ts";
import { runUntilSignalled, type ConfigOption } from "./lifetime.ts";
import { playgroundEnvironment, playgroundFor, TOOLS_ARE_REAL } from "./playground.ts";

/** Each chat starts afresh, and keeps nothing. */
export async function chat(options: ConfigOption & { as?: string }): Promise<void> {
  const config = loadConfig(options.config);
  if (!Object.values(config.settings.agents).some(({ dm }) => dm)) {
    throw new Problem(
      "no_dm",
      "A chat is a direct message, and no agent takes those. Set `dm: true` on one.",
    );
  }
  const running = await runUntilSignalled(async () => {
    const data = await mkdtemp(join(tmpdir(), "countersign-chat-"));
    const playground = await playgroundFor(config, { rateLimits: false });
    const env = playgroundEnvironment(config, playground);
    const bot = await startBot(
      { ...config, env },
      { data, logger: createLogger(env.LOG_LEVEL, config.secrets), usualPort: 0, playground: true },
    );
    const stop = (): Promise<void> =>
      bot
        .stop()
        .then(() => playground.close())
        .then(() => rm(data, { recursive: true, force: true }));
    return { bot, playground, stop };
  });
  const { bot, playground } = running;
  console.error(hasModel(config) ? TOOLS_ARE_REAL : `${TOOLS_ARE_REAL}\n${NO_MODEL}`);

  async function settled(): Promise<void> {
    while (playground.slack.unacked() > 0 || !(await bot.idle())) await sleep(10);
  }
  const named = options.as && playground.slack.directory.idOfName(options.as.replace(/^@/, ""));
  const user = named ?? options.as?.toUpperCase() ?? config.settings.approvers.find(isUserId);
  await chatInTerminal(playground, { input: process.stdin, output: process.stdout, settled, user }).finally(
    running.stop,
  );
}
