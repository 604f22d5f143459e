import { median, ms, perSecond, range, sideBySide, type Row } from "./support/measure.ts";
import { openStage } from "./support/stage.ts";

const [WAITING, RULES] = [10_000, 500];

export async function run(): Promise<Row[]> {
  // Every rule names the tool, so that each has to be judged.
  const rules = range(RULES, (index) => ({
    tools: ["bench.*"],
    when: { key: index % 2 ? `other-${index}` : { matches: `^other-${index}/` } },
    decision: ["ask", "deny", "allow"][index % 3],
  }));
  const stages = await Promise.all([
    openStage("Countersign"),
    openStage("Countersign", { config: { rules } }),
  ]);
  await perSecond(WAITING, 50, () => stages[1].ask("write"));
  for (const stage of stages) await perSecond(300, 20, () => stage.turn("write"));

  const [empty, loaded] = (
    await sideBySide(stages, 150, async (stage) => (await stage.turn("write")).ms)
  ).map(median);
  await Promise.all(stages.map((stage) => stage.close()));
  return [
    {
      measure: "Click to answer with 10,000 approvals waiting and 500 rules",
      value: `${ms(loaded)}, against ${ms(empty)} with none: ${(loaded / empty).toFixed(2)} times`,
      target: "within 1.2 times",
      met: loaded <= 1.2 * empty,
    },
  ];
}
