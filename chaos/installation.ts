import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Redis } from "ioredis";
import { stringify } from "yaml";
import { startPrivateRedis } from "../src/adapters/redis/private-server.ts";
import { startPlayground, type Slack } from "../src/playground/index.ts";
import { call, lastHeard, say, startGemini, type Move } from "../test/support/gemini-stand-in.ts";
import { APPROVERS, UNASKED_TOTAL, TWO_NEEDED_OVER } from "./check.ts";
import { Child } from "./child.ts";
import { startLink, type Link } from "./link.ts";

export const LEASE_MS = 2000;
const PROCESSES = 3;

const CONFIG = {
  approvers: APPROVERS,
  takeover_after: `${LEASE_MS}ms`,
  agents: { helper: { instruction: "Make refunds.", toolsets: ["bank"], channels: ["*"] } },
  totals: { refunded: { tools: ["bank.refund"], sum: "amount", by: ["customer"], per: "24h" } },
  rules: [
    { tools: ["bank.refund"], when: { amount: { gt: TWO_NEEDED_OVER } }, quorum: 2 },
    // A refund that names no customer has no total, so this never allows it.
    { tools: ["bank.refund"], totals: { refunded: { lte: UNASKED_TOTAL } }, decision: "allow" },
  ],
};

/** Three bots, and all that they talk to. */
export interface Installation {
  slack: Slack;
  bots: Child[];
  /** Each bot's way to Redis. */
  links: Link[];
  bank: Child;
  ledger: string;
  redis: { socket: string; client: Redis; kill(): Promise<void>; start(): Promise<unknown> };
  /** While it is set, it can answer in the model's place. */
  model: { fault?: () => Move | undefined };
}

const beside = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

/** Reads, refunds, then reports. It goes by what it hears, so that it can be asked twice. */
function nextMove(request: object): Move {
  const heard: string = lastHeard(request);
  const [, order, amount, customer] =
    /refund (order-\d+) by (\d+)(?: for ([\w-]+))?/.exec(JSON.stringify(request)) ?? [];
  if (heard.includes(`refund ${order} by`)) return call("bank.balance", { order });
  if (heard.includes(`${order} is paid`))
    return call("bank.refund", { order, amount: Number(amount), customer });
  return say(heard.includes(`${order} is refunded`) ? "It is refunded." : "I saw no refund.");
}

export async function install(folder: string, onStop: (stop: () => unknown) => void): Promise<Installation> {
  const start = (): ReturnType<typeof startPrivateRedis> =>
    startPrivateRedis(join(folder, "redis"), process.env.PATH);
  const { socket } = await start();
  const client = new Redis(socket, { retryStrategy: () => 20, maxRetriesPerRequest: null });
  client.on("error", () => {});
  async function kill(): Promise<void> {
    const pid = Number(/process_id:(\d+)/.exec(await client.info("server"))?.[1]);
    const closed = new Promise((resolve) => client.once("close", resolve));
    process.kill(pid, "SIGKILL");
    await closed;
  }
  onStop(() => start().then(kill).then(client.disconnect.bind(client, false)));

  // Slack gives up on an event after three retries. Here it never does, so that every message is acknowledged.
  const playground = await startPlayground({ rateLimits: false, retryDelaysMs: Array(1000).fill(200) });
  onStop(() => playground.close());
  const model: Installation["model"] = {};
  const gemini = await startGemini((request) => model.fault?.() ?? nextMove(request), { keep: false });
  onStop(gemini.close);

  const ledger = join(folder, "ledger.jsonl");
  writeFileSync(ledger, "");
  let port = "0";
  const bank = new Child({
    args: () => [beside("bank.js"), port, ledger],
    ready: /ready on port (\d+)/,
    log: join(folder, "bank.log"),
  });
  onStop(() => bank.stop());
  port = (await bank.ready)[1] ?? "";

  const file = join(folder, "countersign.yml");
  const toolset = { url: `http://127.0.0.1:${port}/mcp`, tools: ["*"], read_only: ["balance"] };
  writeFileSync(file, stringify({ ...CONFIG, toolsets: { bank: toolset } }));
  const links = await Promise.all(Array.from({ length: PROCESSES }, () => startLink(socket)));
  for (const link of links) onStop(() => link.close());
  const bots = links.map(({ url }, index) => {
    const bot = new Child({
      args: () => [beside("../bin/countersign.js"), "start", "--config", file],
      env: { ...playground.env, ...gemini.env, REDIS_URL: url },
      ready: /Countersign is ready/,
      log: join(folder, `bot-${index + 1}.log`),
    });
    onStop(() => bot.stop());
    return bot;
  });
  return {
    slack: playground.slack,
    bots,
    links,
    bank,
    ledger,
    redis: { socket, client, kill, start },
    model,
  };
}
