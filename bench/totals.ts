import { connectRedis } from "../src/adapters/redis/connect.ts";
import { createLogger } from "../src/app/logger.ts";
import { Exact } from "../src/core/decimal.ts";
import { Secrets } from "../src/core/secrets.ts";
import { countCall, readTotals } from "../src/engine/gate/totals.ts";
import { median, ms, perSecond, range, sideBySide, type Row } from "./support/measure.ts";
import { openStage, type Stage } from "./support/stage.ts";

const [PAST_CALLS, BATCH] = [100_000, 1000];
const TOTAL = { tools: ["bench.write"], by: ["requester"] };

/** Counts the past calls as the gate does, without making them. Returns a function that reads the total. */
async function countPastCalls(stage: Stage) {
  const redis = await connectRedis(stage.socket, createLogger("silent", new Secrets()));
  const total = { ...TOTAL, name: "written", per: 86_400_000 };
  const facts = {
    tool: "bench.write",
    readOnly: false,
    args: {},
    agent: "",
    channel: "",
    requester: ["U0DAN"],
  };
  const read = async () => (await readTotals(redis.store, [total], { ...facts, at: Date.now() }))[0];
  const reading = await read();
  const series = Date.now();
  for (let done = 0; done < PAST_CALLS; done += BATCH) {
    const changes = range(BATCH, (index) => {
      const sum = new Exact(done + index);
      // Each entry is a millisecond after the last, and all are later than the time that filling takes.
      const newest = { at: series + 600_000 + done + index, series, before: sum, after: sum };
      return countCall([{ ...reading, newest }], { approved: false }).changes;
    });
    await redis.store.write(...changes.flat());
  }
  return { read, close: () => redis.close() };
}

export async function run(): Promise<Row[]> {
  const allow = { tools: TOTAL.tools, decision: "allow" };
  const totals = { written: { ...TOTAL, per: "24h" } };
  const stages = await Promise.all([
    openStage("Countersign", { config: { rules: [allow] } }),
    openStage("Countersign", {
      config: { totals, rules: [{ ...allow, totals: { written: { lte: 1e6 } } }] },
    }),
  ]);
  const past = await countPastCalls(stages[1]);
  let keys = 0;
  async function turn(stage: Stage): Promise<number> {
    const start = performance.now();
    await stage.tell(`please write key-${keys++}`, /Here is the answer/);
    return performance.now() - start;
  }
  for (const stage of stages) await perSecond(200, 2, () => turn(stage));

  const [without, withTotal] = (await sideBySide(stages, 200, turn)).map(median);
  const { before } = await past.read();
  await past.close();
  await Promise.all(stages.map((stage) => stage.close()));
  if (!before?.gt(PAST_CALLS))
    throw new Error("The turns did not count towards the total of the past calls.");
  return [
    {
      measure: "A turn with one unasked write, under a total of 100,000 past calls",
      value: `${ms(withTotal)}, against ${ms(without)} with no total: ${(withTotal / without).toFixed(2)} times`,
      target: "within 1.2 times",
      met: withTotal <= 1.2 * without,
    },
  ];
}
