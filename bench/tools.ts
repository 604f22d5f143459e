import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { stringify } from "yaml";
import { startBot } from "../src/app/bot.ts";
import { loadConfig, type Config } from "../src/app/config/load.ts";
import { createLogger } from "../src/app/logger.ts";
import { openToolbox } from "../src/app/toolbox.ts";
import { startPlayground, textOf } from "../src/playground/index.ts";
import { lastHeard, say, startGemini, use } from "../test/support/gemini-stand-in.ts";
import { median, ms, range, sideBySide, timed, type Row } from "./support/measure.ts";

const SERVER = {
  command: process.execPath,
  args: [fileURLToPath(new URL("support/slow-server.js", import.meta.url))],
};

function instantModel(request) {
  const [, times, tool] = /please (\d) (\w+)$/.exec(lastHeard(request)) ?? [];
  if (!tool) return say("Here is the answer.");
  return {
    parts: range(Number(times), (key) => use(`bench.${tool}`, { key: String(key) })),
  };
}

export async function run(): Promise<Row[]> {
  const folder = mkdtempSync(join(tmpdir(), "countersign-bench-"));
  const playground = await startPlayground({ rateLimits: false, ackTimeoutMs: 60_000 });
  const model = await startGemini(instantModel, { keep: false });
  const file = join(folder, "countersign.yml");
  const toolsets = { bench: { ...SERVER, tools: ["*"], read_only: ["*"] } };
  writeFileSync(file, stringify({ toolsets, agents: { helper: { toolsets: ["bench"], channels: ["*"] } } }));
  const config = loadConfig(file, { PATH: process.env.PATH, ...playground.env, ...model.env });
  const bot = await startBot(config, { data: folder, logger: createLogger("error", config.secrets) });

  const { slack } = playground;
  const waiting = new Map<string, (value?: unknown) => void>();
  slack.on("change", ({ message }) => {
    if (message?.bot_id && !message.stream && textOf(message).includes("Here is the answer"))
      waiting.get(message.thread_ts)?.();
  });
  const turn = (what: string): Promise<number> =>
    timed(async () => {
      const { ts } = await slack.say({ user: "U0DAN", channel: "C0OPS", text: `<@U0BOT> please ${what}` });
      await new Promise((resolve) => waiting.set(ts, resolve));
    });

  try {
    return [await warmCall(config), await slowReads(turn), await hugeResult(turn)];
  } finally {
    await bot.stop();
    model.close();
    await playground.close();
    rmSync(folder, { recursive: true });
  }
}

async function warmCall(config: Config): Promise<Row> {
  const toolbox = await openToolbox(config, createLogger("error", config.secrets), () =>
    Promise.reject(new Error("unused")),
  );
  const bare = new Client({ name: "bare", version: "1" });
  await bare.connect(new StdioClientTransport(SERVER));
  const context = {
    id: "call",
    thread: "thread",
    agent: "helper",
    approvers: [],
    requester: { kind: "person", id: "U0DAN" } as const,
    signal: new AbortController().signal,
  };
  const calls = [
    () => toolbox.call(toolbox.find("bench.quick"), { key: "a" }, context),
    () => bare.callTool({ name: "quick", arguments: { key: "a" } }),
  ];
  await sideBySide(calls, 500, timed);
  const [ours, theirs] = (await sideBySide(calls, 1500, timed)).map(median);
  await Promise.all([toolbox.close(), bare.close()]);
  return {
    measure: "A warm call over stdio: median",
    value: `Countersign's client ${ours.toFixed(2)} ms; bare client ${theirs.toFixed(2)} ms`,
    target: "adds under 1 ms",
    met: ours - theirs < 1,
  };
}

async function slowReads(turn: (what: string) => Promise<number>): Promise<Row> {
  const [one, eight] = (await sideBySide(["1 slow", "8 slow"], 7, turn)).map(median);
  return {
    measure: "A turn with reads of 300 ms each: median",
    value: `one ${ms(one)}; eight ${ms(eight)}`,
    target: "eight within 20% of one",
    met: eight <= one * 1.2,
  };
}

async function hugeResult(turn: (what: string) => Promise<number>): Promise<Row> {
  /** The slowest of the small turns that are made, one after another, while a turn in another thread lasts. */
  async function slowestBeside(what: string): Promise<number> {
    const other = { done: false };
    void turn(what).then(() => (other.done = true));
    let slowest = 0;
    while (!other.done) slowest = Math.max(slowest, await turn("1 quick"));
    return slowest;
  }
  const [calm, beside] = (await sideBySide(["1 slow", "1 huge"], 7, slowestBeside)).map(median);
  return {
    measure: "The slowest turn while another thread reads: median",
    value: `beside a small result ${ms(calm)}; beside 5 MB ${ms(beside)}`,
    target: "5 MB adds under 100 ms",
    met: beside - calm < 100,
  };
}
