import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { z } from "zod";
import { loadConfig, type Config } from "../app/config/load.ts";
import { portIn } from "../app/http.ts";
import { hasModel, NO_MODEL } from "../app/models.ts";
import { dataDirectory } from "../app/redis.ts";
import { messageOf, Problem } from "../core/errors.ts";
import type { Playground, PlaygroundOptions } from "../playground/index.ts";
import { BotProcess } from "./bot-process.ts";
import { runUntilSignalled, type ConfigOption } from "./lifetime.ts";
import { playgroundEnvironment, playgroundFor, TOOLS_ARE_REAL } from "./playground.ts";

const USUAL_PORT = 4100;

type Page = NonNullable<PlaygroundOptions["page"]>;

/** `controls` adds buttons to the page, as the demo does. */
export async function dev(
  options: ConfigOption & { port?: string },
  controls: Page["controls"] = [],
): Promise<Playground> {
  const config = loadConfig(options.config);
  const env = { ...config.env, PORT: options.port ?? config.env.PORT };
  const data = dataDirectory(config.directory, "playground");
  const answers = hasModel(config);
  const notice = answers ? TOOLS_ARE_REAL : `${TOOLS_ARE_REAL} ${NO_MODEL}`;

  const { playground } = await runUntilSignalled(async () => {
    const kill = { label: "Kill and restart the bot", run: () => bot.restart() };
    const playground = await openPage({ ...config, env }, data, {
      notice,
      suggestions: suggestionsFor(config, answers),
      controls: [...controls, kill],
    });
    const bot: BotProcess = new BotProcess({
      file: options.config,
      env: playgroundEnvironment(config, playground),
      data,
      usualPort: env.PORT === "0" ? 0 : Number(new URL(playground.url).port) + 1,
    });
    await bot.restart();
    return { playground, stop: () => bot.stop().then(() => playground.close()) };
  });
  console.log(`${notice}\n\nOpen ${playground.pageUrl}\n`);
  return playground;
}

function suggestionsFor({ settings }: Config, withModel: boolean): Page["suggestions"] {
  const own = settings.suggestions.filter(({ needs_model }) => withModel || !needs_model);
  const schedules = Object.keys(settings.schedules).map((name) => ({
    label: `Run the schedule ${name}`,
    text: `schedule ${name}`,
  }));
  const always = [
    { label: "List the tools", text: "tools" },
    { label: "Help", text: "help" },
  ];
  return [...own, ...schedules, ...always].map((suggestion) => ({
    ...suggestion,
    text: `@countersign ${suggestion.text}`,
  }));
}

const LastRun = z.object({ pid: z.number(), port: z.number() }).partial();

/** Uses the same port as last time if it can, so that a page that is still open reconnects. */
async function openPage(config: Config, data: string, page: Page): Promise<Playground> {
  mkdirSync(data, { recursive: true, mode: 0o700 });
  const marker = join(data, "running.json");
  const last = LastRun.parse(JSON.parse(readFileSync(marker, { encoding: "utf8", flag: "a+" }) || "{}"));
  if (last.pid && last.port && isAlive(last.pid) && (await isListening(last.port))) {
    throw new Problem(
      "dev_running",
      `This config's playground is already open at http://127.0.0.1:${last.port}. Use the whole address that it printed, or stop it first.`,
    );
  }
  const open = (port: number): Promise<Playground> =>
    playgroundFor(config, { port, page, stateFile: join(data, "slack.json") });
  const playground = await open(portIn(config.env, last.port ?? USUAL_PORT)).catch((error: unknown) => {
    if ((error as NodeJS.ErrnoException).code !== "EADDRINUSE") throw error;
    if (!config.env.PORT) return open(0);
    throw new Problem("port_taken", `${messageOf(error)}. Choose another with --port, or 0 for a free one.`);
  });
  writeFileSync(marker, JSON.stringify({ pid: process.pid, port: Number(new URL(playground.url).port) }));
  return playground;
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

function isListening(port: number): Promise<boolean> {
  const socket = connect(port, "127.0.0.1");
  return once(socket, "connect")
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}
