import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { openRedis } from "../src/app/redis.ts";
import { median, ms, perSecond, range, sideBySide, timed, type Row } from "./support/measure.ts";
import { openStage, type Stage } from "./support/stage.ts";

/** V8 gives back what start-up left behind only after about half a minute of quiet. */
const IDLE_MS = 60_000;

const seconds = (value: number): string => `${(value / 1000).toFixed(1)} s`;
const megabytes = (value: number): string => `${value.toFixed(0)} MB`;

export async function run(): Promise<Row[]> {
  return [
    ...(await startUp()),
    await crowd(),
    ...(await stored()),
    await redisLoad(),
    await underSlacksLimits(),
  ];
}

async function startUp(): Promise<Row[]> {
  // The first start fills the cache of code.
  await (await openStage("Countersign")).close();
  const memory = { Countersign: [], ADK: [] };
  const times = await sideBySide(["Countersign", "ADK"] as const, 5, async (name) => {
    const stage = await openStage(name);
    await sleep(1000);
    memory[name].push(stage.megabytes());
    await stage.close();
    return stage.startUpMs;
  });
  const idlers = [await openStage("Countersign"), await openStage("ADK")];
  await sleep(IDLE_MS);
  const idle = idlers.map((stage) => stage.megabytes());
  await Promise.all(idlers.map((stage) => stage.close()));

  const row = (measure: string, [ours, adk]: number[], show: typeof seconds, share = 1): Row => ({
    measure,
    value: `Countersign ${show(ours)}; ADK ${show(adk)}`,
    target: share === 1 ? "below ADK's" : `${share} of ADK's`,
    met: ours < share * adk,
  });
  return [
    row("Start-up", times.map(median), (value) => `${value.toFixed(0)} ms`, 0.5),
    row("Memory a second after start-up", Object.values(memory).map(median), megabytes),
    row("Memory after a minute idle", idle, megabytes),
  ];
}

async function crowd(): Promise<Row> {
  const stage = await openStage("Countersign", { modelMs: 2000 });
  const took = await timed(() => Promise.all(range(1000, () => stage.turn("reply"))));
  await stage.close();
  return {
    measure: "1,000 threads at once, on a model that takes 2 s",
    value: seconds(took),
    target: "under 10 s",
    met: took < 10_000,
  };
}

async function redisInfo({ folder }: Stage) {
  const redis = await openRedis({ PATH: process.env.PATH }, join(folder, ".countersign"), console);
  await redis.close();
  return redis.info;
}

async function redisLoad(): Promise<Row> {
  const turns = 3000;
  const stage = await openStage("Countersign");
  await perSecond(turns, 50, () => stage.turn("read"));
  const { used_cpu_sys, used_cpu_user } = await redisInfo(stage);
  await stage.close();
  const each = ((Number(used_cpu_sys) + Number(used_cpu_user)) * 1000) / turns;
  return { measure: "Redis's CPU time for a tool turn, 50 at once", value: `${each.toFixed(2)} ms` };
}

/** Fills a stage's Redis through the bot, and then starts the bot afresh, so that it holds only what the data costs it. */
async function stored(): Promise<Row[]> {
  const stages = [await openStage("Countersign"), await openStage("Countersign")];
  const [, full] = stages;
  const usedBytes = async (): Promise<number> => Number((await redisInfo(full)).used_memory);
  const before = await usedBytes();
  await perSecond(100_000, 100, () => full.ask("reply"));
  const withThreads = await usedBytes();
  await perSecond(10_000, 100, () => full.ask("write"));
  const withCards = await usedBytes();

  for (const stage of stages) {
    await stage.restart();
    await perSecond(1500, 10, () => stage.turn("read"));
  }
  const [empty, loaded] = (await sideBySide(stages, 400, async (stage) => (await stage.turn("read")).ms)).map(
    median,
  );
  const [emptyMemory, loadedMemory] = stages.map((stage: Stage) => stage.megabytes());
  await Promise.all(stages.map((stage) => stage.close()));
  return [
    {
      measure: "Tool turn with 100,000 stored threads and 10,000 waiting cards",
      value: `${ms(loaded)} and ${megabytes(loadedMemory)}, against ${ms(empty)} and ${megabytes(emptyMemory)} when empty`,
      target: "no slower and no larger, within a tenth",
      met: loaded <= 1.1 * empty && loadedMemory <= 1.1 * emptyMemory,
    },
    {
      measure: "Redis memory, with its audit records",
      value: `${((withThreads - before) / 100_000 / 1000).toFixed(1)} KB for a thread of one exchange; ${((withCards - withThreads) / 10_000 / 1000).toFixed(1)} KB for one with a waiting card`,
    },
  ];
}

async function underSlacksLimits(): Promise<Row> {
  const channels = range(20, (index) => ({ id: `C0ROOM${index}` }));
  const stage = await openStage("Countersign", { rateLimits: true, channels, modelMs: 1000 });
  const turns = await Promise.all(
    range(300, (index) =>
      sleep(index * 200).then(() => stage.turn("read", undefined, channels[index % 20].id)),
    ),
  );
  const longest = Math.max(...turns.map((turn) => turn.ms));
  await stage.close();
  return {
    measure:
      "300 questions in a minute, in 20 channels, under Slack's limits, each with two model calls of 1 s",
    value: `${turns.length} answered, the slowest in ${seconds(longest)}`,
    target: "none lost, none over 5 s",
    met: longest <= 5000,
  };
}
