import { Redis } from "ioredis";
import { median, ms, percentile, perSecond, range, sideBySide, type Row } from "./support/measure.ts";
import { openStage, type Kind, type Stage } from "./support/stage.ts";

const KINDS: Record<Kind, string> = { reply: "Reply", read: "Tool turn", write: "Click to answer" };
const SAMPLES = 300;
const LONG = { threads: 2, turns: 200, samples: 30 };

export async function run(): Promise<Row[]> {
  const stages = [await openStage("Countersign"), await openStage("ADK"), await openStage("bare loop")];
  const [ours, adk, bare] = stages;
  const each = (values: number[], show = ms, of = stages): string =>
    of.map(({ name }, index) => `${name} ${show(values[index])}`).join("; ");
  const rows: Row[] = [];

  // Each is warmed up for about the same time.
  const batch = (stage: Stage): number => (stage === adk ? 150 : 1500);
  for (const stage of stages)
    for (const kind of ["read", "write"] as const) await perSecond(batch(stage), 10, () => stage.turn(kind));

  for (const [kind, label] of Object.entries(KINDS) as [Kind, string][]) {
    const first = await sideBySide(stages, SAMPLES, async (stage) => (await stage.turn(kind)).ms);
    for (const [name, share] of [
      ["median", 0.5],
      ["p99", 0.99],
    ] as const) {
      const values = first.map((samples) => percentile(samples, share));
      rows.push({
        measure: `${label}: ${name}`,
        value: each(values),
        target: "a quarter of ADK's",
        met: values[0] <= values[1] / 4,
      });
    }

    // ADK is left out here: growing its threads would take most of the run.
    const long = new Map<Stage, string[]>();
    for (const stage of [ours, bare])
      long.set(stage, await Promise.all(range(LONG.threads, () => grow(stage, kind))));
    const turns = [
      { stage: ours, late: false },
      { stage: ours, late: true },
      { stage: bare, late: false },
      { stage: bare, late: true },
    ];
    const [one, late, bareOne, bareLate] = (
      await sideBySide(
        turns,
        LONG.samples,
        async ({ stage, late }, round) =>
          (await stage.turn(kind, late ? long.get(stage)[round % LONG.threads] : undefined)).ms,
      )
    ).map(median);
    rows.push({
      measure: `${label}: turn 200, against turn 1`,
      value: `Countersign ${ms(late)}, against ${ms(one)}; bare loop ${ms(bareLate)}, against ${ms(bareOne)}`,
      target: "at most twice",
      met: late <= 2 * one,
    });
  }

  const rates = (
    await sideBySide(stages, 3, (stage) => perSecond(batch(stage), 50, () => stage.turn("read")))
  ).map(median);
  rows.push({
    measure: "Tool turns a second, 50 at once",
    value: each(rates, (rate) => rate.toFixed(0)),
    target: "10 times ADK's, and a third of the bare loop's",
    met: rates[0] >= 10 * rates[1] && rates[0] >= rates[2] / 3,
  });

  // What is left without the disk, which a click otherwise waits for about ten times.
  const redis = new Redis(ours.socket);
  await redis.config("SET", "appendfsync", "everysec");
  const relaxed = (
    await sideBySide(stages, SAMPLES / 3, async (stage) => (await stage.turn("write")).ms)
  ).map(median);
  redis.disconnect();
  rows.push({ measure: "Click to answer: median, with `appendfsync everysec`", value: each(relaxed) });

  await Promise.all(stages.map((stage) => stage.close()));
  return rows;
}

async function grow(stage: Stage, kind: Kind): Promise<string> {
  const { thread } = await stage.turn(kind);
  for (let turn = 2; turn < LONG.turns; turn++) await stage.turn(kind, thread);
  return thread;
}
