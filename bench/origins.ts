import { median, ms, perSecond, sideBySide, type Row } from "./support/measure.ts";
import { openStage, TOOLSET, type Stage } from "./support/stage.ts";

const [TURNS, THREADS, TIMED] = [200, 2, 60];
const ORDER = "Order 4821 of 2027-01-02 came to €1,280.50, and went to dana@fernhill.example. ".repeat(6);

/** The same tool and turn on both sides. As a plain read nothing is traced; as a write, its value is looked for in the whole thread. */
export async function run(): Promise<Row[]> {
  const demand = { tools: ["bench.write"], origins: { key: ["requester"] }, decision: "allow" };
  const stages = await Promise.all([
    openStage("Countersign", { config: { toolsets: { bench: { ...TOOLSET, read_only: ["*"] } } } }),
    openStage("Countersign", {
      config: { toolsets: { bench: { ...TOOLSET, untrusted: ["read"] } }, rules: [demand] },
    }),
  ]);
  let keys = 0;
  const tell = (stage: Stage, words: string, thread?: string) =>
    stage.tell(`${words} acct-${1000 + keys++}`, /Here is the answer/, thread);

  const threads = new Map<Stage, string[]>();
  for (const stage of stages) {
    await perSecond(100, 2, () => tell(stage, "please write"));
    const own: string[] = [];
    while (own.length < THREADS) {
      const { thread } = await tell(stage, "please read");
      for (let turn = 1; turn < TURNS; turn++) await tell(stage, `${ORDER}please read`, thread);
      own.push(thread);
    }
    threads.set(stage, own);
  }
  async function turn(stage: Stage): Promise<number> {
    const start = performance.now();
    await tell(stage, "please write", threads.get(stage)[keys % THREADS]);
    return performance.now() - start;
  }
  const [without, traced] = (await sideBySide(stages, TIMED, turn)).map(median);
  await Promise.all(stages.map((stage) => stage.close()));
  return [
    {
      measure:
        "A turn with one write under a rule that demands origins, in a thread of 200 turns of untrusted text",
      value: `${ms(traced)}, against ${ms(without)} with nothing traced: ${(traced / without).toFixed(2)} times`,
      target: "within 1.2 times",
      met: traced <= 1.2 * without,
    },
  ];
}
