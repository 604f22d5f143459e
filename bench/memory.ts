import { median, perSecond, range, type Row } from "./support/measure.ts";
import { openStage, type Kind } from "./support/stage.ts";

const TURNS = 50_000;
const PARTS = 5;
const READINGS_PER_PART = 20;
const MIX: Kind[] = ["reply", "read", "write", "reply", "read"];

export async function run(): Promise<Row[]> {
  const stage = await openStage("Countersign");
  // Waiting for the disk would only make the run longer.
  await stage.appendfsync("everysec");
  const atStart = stage.megabytes();

  // One turn in three continues a thread that has been answered.
  const answered: string[] = [];
  async function turn(index: number): Promise<void> {
    const { thread } = await stage.turn(
      MIX[index % MIX.length],
      index % 3 === 2 ? answered.pop() : undefined,
    );
    if (index % 3 === 0) answered.push(thread);
  }

  // Memory rises and falls with each garbage collection, so a part's figure is the median of its readings.
  const parts = range(PARTS, (): number[] => []);
  for (const readings of parts) {
    while (readings.length < READINGS_PER_PART) {
      await perSecond(TURNS / PARTS / READINGS_PER_PART, 20, turn);
      readings.push(stage.megabytes());
    }
    console.error(`memory: ${readings.map(Math.round).join(" ")} MB`);
  }
  await stage.close();

  const medians = parts.map(median);
  return [
    {
      measure: `Resident memory in each fifth of ${TURNS.toLocaleString("en")} mixed turns, 20 at once`,
      value: `${medians.map(Math.round).join(", ")} MB`,
      // The first fifth fills the caches.
      target: "the last within 5% of the second",
      met: medians.at(-1) <= 1.05 * medians[1],
    },
    {
      measure: "Resident memory at start-up, and at its highest",
      value: `${Math.round(atStart)} MB; ${Math.round(Math.max(...parts.flat()))} MB`,
    },
  ];
}
