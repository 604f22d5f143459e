import { execFileSync, spawn, spawnSync, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { Redis } from "ioredis";
import { stringify } from "yaml";
import { startPlayground, textOf, type Message } from "../../src/playground/index.ts";
import { call, lastHeard, say, startGemini } from "../../test/support/gemini-stand-in.ts";

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));
const TOOL_SERVER = here("tool-server.js");

export const TOOLSET = { command: process.execPath, args: [TOOL_SERVER], tools: ["*"], read_only: ["read"] };

export const BIN = here("../../bin/countersign.js");

const GIVE_UP_MS = 60_000;

const CONTENDERS = {
  Countersign: [BIN, "start"],
  "bare loop": [here("bare-loop.js")],
  ADK: [here("../peers/adk.js")],
};

/** What a turn does: answer at once, make one read, or make one write that someone approves. */
export type Kind = "reply" | "read" | "write";

function instantModel(request) {
  const [, tool, key] = /please (read|write) (\S+)$/.exec(lastHeard(request)) ?? [];
  return tool ? call(`bench.${tool}`, { key }) : say("Here is the answer, in a sentence of ordinary length.");
}

/** The first time, this compiles SQLite, which takes a few minutes. */
function installPeers(): void {
  const isInstalled =
    spawnSync(process.execPath, ["-e", "require('sqlite3')"], { cwd: here("../peers") }).status === 0;
  if (!isInstalled) execFileSync("npm", ["ci"], { cwd: here("../peers"), stdio: "inherit" });
}

/** One contender in a process of its own, with an instant Slack, model and tool. */
export async function openStage(
  name: keyof typeof CONTENDERS,
  {
    config = {},
    modelMs = 0,
    rateLimits = false,
    channels = [] as { id: string }[],
    script = instantModel,
  } = {},
) {
  if (name === "ADK") installPeers();
  const folder = mkdtempSync(join(tmpdir(), "countersign-bench-"));
  const playground = await startPlayground({ rateLimits, workspace: { channels }, ackTimeoutMs: 60_000 });
  let modelCalls = 0;
  const model = await startGemini(
    (request) => {
      modelCalls++;
      return modelMs ? sleep(modelMs, script(request)) : script(request);
    },
    { keep: false },
  );
  const { slack } = playground;
  const toolsets = { bench: TOOLSET };
  const agents = { helper: { instruction: "Help.", toolsets: ["bench"], channels: ["*"] } };
  writeFileSync(
    join(folder, "countersign.yml"),
    stringify({ approvers: ["U0ALICE"], toolsets, agents, ...config }),
  );

  const env = { PATH: process.env.PATH, ...playground.env, ...model.env, TOOL_SERVER, LOG_LEVEL: "error" };
  let child: ChildProcess;
  async function start(): Promise<number> {
    const launched = performance.now();
    const flags = process.env.BENCH_NODE_FLAGS?.split(" ") ?? [];
    child = spawn(process.execPath, [...flags, ...CONTENDERS[name]], { cwd: folder, env, stdio: "inherit" });
    while (slack.connections() === 0) {
      if (child.exitCode !== null) throw new Error(`${name} did not start.`);
      await sleep(5);
    }
    return performance.now() - launched;
  }
  async function stop(): Promise<void> {
    if (child.kill()) await once(child, "exit");
  }
  const startUpMs = await start();

  const waiting = new Map<string, { wanted: RegExp; resolve(message: Message): void }>();
  slack.on("change", ({ message }) => {
    const waiter = message?.bot_id && !message.stream && waiting.get(message.thread_ts);
    if (waiter && waiter.wanted.test(textOf(message))) waiter.resolve(message);
  });
  function next(thread: string, wanted: RegExp): Promise<Message> {
    let timer: NodeJS.Timeout;
    return new Promise<Message>((resolve, reject) => {
      waiting.set(thread, { wanted, resolve });
      timer = setTimeout(() => {
        const said = slack.messages("C0OPS", thread).map(textOf).at(-1);
        child.kill();
        reject(new Error(`No reply matched ${wanted}. The thread ends: ${said?.slice(0, 500)}`));
      }, GIVE_UP_MS);
    }).finally(() => {
      clearTimeout(timer);
      waiting.delete(thread);
    });
  }

  /** Mentions the bot, and waits for a reply that matches. */
  async function send(words: string, wanted: RegExp, post: Partial<Parameters<typeof slack.say>[0]>) {
    const { ts } = await slack.say({ user: "U0DAN", channel: "C0OPS", text: `<@U0BOT> ${words}`, ...post });
    const thread = post.threadTs ?? ts;
    return { thread, message: await next(thread, wanted) };
  }
  const tell = (words: string, wanted: RegExp, threadTs?: string, channel = "C0OPS") =>
    send(words, wanted, { threadTs, channel });

  let keys = 0;
  const ask = (kind: Kind, threadTs?: string, channel?: string) =>
    tell(
      `please ${kind} key-${keys++}`,
      kind === "write" ? /\[Approve\]/ : /Here is the answer/,
      threadTs,
      channel,
    );

  const socket = join(folder, ".countersign/redis/redis.sock");
  return {
    name,
    folder,
    socket,
    slack,
    env,
    url: playground.pageUrl,
    startUpMs,
    modelCalls: () => modelCalls,
    /** The process's resident memory. */
    megabytes: () => Number(execFileSync("ps", ["-o", "rss=", "-p", String(child.pid)])) / 1024,
    /** Sets how often Countersign's Redis waits for the disk. */
    async appendfsync(policy: "always" | "everysec") {
      const redis = new Redis(socket);
      await redis.config("SET", "appendfsync", policy);
      redis.disconnect();
    },
    send,
    tell,
    ask,
    /** Times one turn: from the message to the answer or, for a write, from the click to the answer. */
    async turn(kind: Kind, threadTs?: string, channel?: string): Promise<{ thread: string; ms: number }> {
      let start = performance.now();
      const { thread, message } = await ask(kind, threadTs, channel);
      if (kind === "write") {
        // Nobody clicks in the instant that a card appears, while its sender is still busy with it.
        await sleep(10);
        const answer = next(thread, /Here is the answer/);
        start = performance.now();
        void slack.click({ user: "U0ALICE", message, label: "Approve" });
        await answer;
      }
      return { thread, ms: performance.now() - start };
    },
    restart: () => stop().then(start),
    async close() {
      await stop();
      model.close();
      await playground.close();
      rmSync(folder, { recursive: true });
    },
  };
}

export type Stage = Awaited<ReturnType<typeof openStage>>;
