import { median, ms, percentile, perSecond, sideBySide, type Row } from "./support/measure.ts";
import { CONTENDERS, openStage, type Kind, type Stage } from "./support/stage.ts";

const KINDS: Record<Kind, string> = { reply: "Reply", read: "Tool call", write: "Click to answer" };
const SAMPLES = 300;
const LONG = { threads: 4, turns: 200, samples: 40 };

export async function run(): Promise<Row[]> {
  const stages = await Promise.all(
    Object.keys(CONTENDERS).map((name) => openStage(name as keyof typeof CONTENDERS)),
  );
  const each = (show: (index: number) => string): string =>
    stages.map(({ name }, index) => `${name} ${show(index)}`).join("; ");
  const rows: Row[] = [];

  for (const [kind, label] of Object.entries(KINDS) as [Kind, string][]) {
    // Growing the long threads also warms every process up.
    const long = new Map<Stage, string[]>();
    for (const stage of stages)
      long.set(stage, await Promise.all(Array.from({ length: LONG.threads }, () => grow(stage, kind))));
    const first = await sideBySide(stages, SAMPLES, async (stage) => (await stage.turn(kind)).ms);
    const late = await sideBySide(
      stages,
      LONG.samples,
      async (stage, round) => (await stage.turn(kind, long.get(stage)[round % LONG.threads])).ms,
    );
    rows.push(
      {
        measure: `${label}, turn 1: median (p99)`,
        value: each((index) => `${ms(median(first[index]))} (${ms(percentile(first[index], 0.99))})`),
      },
      {
        measure: `${label}, turn 200: median`,
        value: each((index) => ms(median(late[index]))),
        target: "at most twice turn 1",
        met: median(late[0]) <= 2 * median(first[0]),
      },
    );
  }

  const rates = (await sideBySide(stages, 3, (stage) => perSecond(1000, 50, () => stage.turn("read")))).map(
    median,
  );
  rows.push({
    measure: "Tool turns a second, 50 at once",
    value: each((index) => rates[index].toFixed(0)),
    target: "a third of the bare loop's",
    met: rates[0] >= rates[1] / 3,
  });
  await Promise.all(stages.map((stage) => stage.close()));
  return rows;
}

async function grow(stage: Stage, kind: Kind): Promise<string> {
  const { thread } = await stage.turn(kind);
  for (let turn = 2; turn < LONG.turns; turn++) await stage.turn(kind, thread);
  return thread;
}
