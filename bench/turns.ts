import { median, ms, percentile, perSecond, range, sideBySide, type Row } from "./support/measure.ts";
import { openStage, type Kind, type Stage } from "./support/stage.ts";

const KINDS: Record<Kind, string> = { reply: "Reply", read: "Tool turn", write: "Click to answer" };
const SAMPLES = 300;
const LONG = { threads: 2, turns: 200, samples: 30 };

const ratio = (ours: number, theirs: number): string => (ours / theirs).toFixed(2);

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
        value: `${each(values)}: ${ratio(values[0], values[1])} of ADK's`,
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
    value: `${each(rates, (rate) => rate.toFixed(0))}: ${ratio(rates[0], rates[2])} of the bare loop's`,
    target: "three quarters of the bare loop's",
    met: rates[0] >= 0.75 * rates[2],
  });

  // The bare loop stores nothing, so it is compared with a Redis that does not wait for the disk either.
  await ours.appendfsync("everysec");
  for (const [kind, label] of Object.entries(KINDS) as [Kind, string][]) {
    const pair = [ours, bare];
    const times = (await sideBySide(pair, SAMPLES, async (stage) => (await stage.turn(kind)).ms)).map(median);
    rows.push({
      measure: `${label}: median, with \`appendfsync everysec\``,
      value: `${each(times, ms, pair)}: ${ratio(times[0], times[1])} times`,
      target: "1.5 times the bare loop's",
      met: times[0] <= 1.5 * times[1],
    });
  }

  await Promise.all(stages.map((stage) => stage.close()));
  return rows;
}

async function grow(stage: Stage, kind: Kind): Promise<string> {
  const { thread } = await stage.turn(kind);
  for (let turn = 2; turn < LONG.turns; turn++) await stage.turn(kind, thread);
  return thread;
}
