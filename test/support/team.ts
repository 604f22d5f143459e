import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { stringify } from "yaml";
import { connectRedis } from "../../src/adapters/redis/connect.ts";
import { startBot } from "../../src/app/bot.ts";
import { loadConfig } from "../../src/app/config/load.ts";
import { buttonsOf, startPlayground, textOf } from "../../src/playground/index.ts";
import { startBank } from "./bank.ts";
import { startGemini } from "./gemini-stand-in.ts";
import { runHere } from "./run-here.ts";
import { countersign, scratchFolder, scratchRedis } from "./scratch.ts";

export { buttonsOf, textOf };
export const [ALICE, BOB, CAROL, DAN] = ["U0ALICE", "U0BOB", "U0CAROL", "U0DAN"];
export const OPS = "C0OPS";

/** Waits until `find` gives something. */
export const until = <T>(find: () => T | Promise<T>) => vi.waitUntil(find, { timeout: 20_000, interval: 5 });

export const isCard = (message) => /Asked by /.test(textOf(message));

/**
 * A whole installation for one test: the Slack stand-in, a real Redis, the bank's MCP server, the Gemini
 * stand-in if there is a `script`, and `bots` bots in this process. `config` is laid over a small default.
 */
export async function startTeam({
  config = {} as any,
  script = undefined as any,
  env: extraEnv = {},
  bots = 1,
  slack: slackOptions = {},
  /** Set by a test that stores something unreadable on purpose. */
  damaged = false,
} = {}) {
  const folder = scratchFolder();
  const [redis, bank, model, playground] = await Promise.all([
    scratchRedis(),
    startBank(),
    startGemini(script),
    startPlayground({ rateLimits: false, retryDelaysMs: Array(200).fill(100), ...slackOptions }),
  ]);
  const { slack } = playground;
  const env = {
    PATH: process.env.PATH,
    ...playground.env,
    ...(script && model.env),
    REDIS_URL: redis.socket,
    ...extraEnv,
  };
  const file = join(folder, "countersign.yml");
  const logs: any[] = [];
  const log = (level) => (fields, message) => logs.push({ level, message, ...fields });
  const logger = { debug: () => {}, info: log("info"), warn: log("warn"), error: log("error") };
  const watcher = await connectRedis(redis.socket, { ...logger, warn: () => {} });
  const running = new Set<any>();

  onTestFinished(async ({ task }) => {
    if (task.result?.state === "fail")
      console.log(
        logs,
        slack.calls.filter(({ error }) => error),
        slack.messages(OPS).map(textOf),
      );
    bank.close();
    model.close();
    await Promise.all([...running].map((bot) => bot.stop()));
    await Promise.all([watcher.close(), playground.close()]);
    expect(model.refusals).toEqual([]);
    expect(logs.filter(({ message }) => /^set aside stored data/.test(message) && !damaged)).toEqual([]);
    expect(
      slack.calls.filter(
        ({ error }) => /^(invalid_(blocks|arguments)|msg_)/.test(error) && !team.allowRefusals,
      ),
    ).toEqual([]);
  });

  const replies = (message) =>
    slack
      .messages(message.channel, message.thread_ts ?? message.ts)
      .filter(({ bot_id }) => bot_id === "B0BOT");
  const current = (message) => slack.message(message.channel, message.ts);

  const team = {
    ...{ slack, playground, redis, bank, model, folder, file, env, logs, replies, current },
    /** Set by a test that makes Slack refuse a message on purpose. */
    allowRefusals: false,

    /** Writes the config. Bots that start from now on use it. */
    configure({ bank: toolset, helper, toolsets, agents, ...top }: any = {}) {
      const all = {
        bank: {
          url: bank.url,
          tools: ["balance", "refund", "close_account"],
          read_only: ["balance"],
          ...toolset,
        },
        ...toolsets,
      };
      const agent = {
        instruction: "Help.",
        toolsets: Object.keys(all),
        channels: ["*"],
        dm: true,
        ...helper,
      };
      writeFileSync(
        file,
        stringify({
          approvers: [ALICE, BOB],
          takeover_after: "2s",
          ...top,
          toolsets: all,
          agents: { helper: agent, ...agents },
        }),
      );
    },

    async addBot(moreEnv = {}, role?) {
      const bot = await startBot(loadConfig(file, { ...env, ...moreEnv }), {
        data: folder,
        logger,
        role,
        usualPort: 0,
      });
      running.add(bot);
      return bot;
    },

    /** A bot in a process of its own, for tests that signal it. */
    async spawnBot(moreEnv = {}) {
      const bot = countersign(["start"], { cwd: folder, env: { ...env, ...moreEnv } });
      await until(() => bot.said.stderr.includes("Countersign is ready") || !bot.running());
      expect(bot.said.stderr).toContain("Countersign is ready");
      return bot;
    },

    async restart(newConfig?) {
      await Promise.all([...running].map((bot) => bot.stop()));
      running.clear();
      if (newConfig) team.configure(newConfig);
      return team.addBot();
    },

    cli: (...args) => runHere(args, { cwd: folder, env }),

    /** Waits until every event is acknowledged and no mailbox has work. */
    settled: () => until(async () => slack.unacked() === 0 && (await watcher.idle())),

    /** Mentions the bot, as a person types it. `under` is a message in the thread. */
    ask: (text, { user = DAN, channel = OPS, under, ...more }: any = {}) =>
      slack.type({
        user,
        channel,
        threadTs: under && (under.thread_ts ?? under.ts),
        text: `@countersign ${text}`,
        ...more,
      }),

    /** Asks, waits until all is quiet, and returns what the bot said meanwhile. */
    async answerTo(text, options?) {
      const question = await team.ask(text, options);
      await team.settled();
      return replies(question)
        .filter(({ ts }) => ts > question.ts)
        .map(textOf)
        .join("\n");
    },

    /** Waits for a message from the bot in a thread. */
    said: (message, pattern: RegExp) =>
      until(() => replies(message).find((reply) => pattern.test(textOf(reply)))),

    /** Waits for the nth card in a thread. */
    card: (message, nth = 0) => until(() => replies(message).filter(isCard)[nth]),

    /** Asks for a refund by typed command, and returns its card. */
    async refundCard(args = "account=a1 amount=5", options?) {
      const question = await team.ask(`run bank.refund ${args}`, options);
      return until(() => replies(question).find((reply) => isCard(reply) && reply.ts > question.ts));
    },

    /** Clicks, and waits until all is quiet. */
    async click(user, message, label) {
      expect(await slack.click({ user, message, label })).toEqual({ acked: true });
      await team.settled();
    },

    /** The last thing that a person was told privately. */
    told: (user) => textOf(slack.ephemerals(user).at(-1) ?? {}),

    /** The records of what was done, without those of the policies. */
    async audit() {
      const records = [];
      for await (const page of watcher.audit.read(0, Number.MAX_SAFE_INTEGER))
        records.push(...page.map(({ record }) => JSON.parse(record)));
      return records.filter(({ type }) => type !== "policy");
    },
  };
  team.configure(config);
  for (let started = 0; started < bots; started++) await team.addBot();
  return team;
}
