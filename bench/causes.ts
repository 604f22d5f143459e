import { LEAST_SCORE } from "../src/servers/ops/cause/rank.ts";
import ops from "../src/servers/ops/index.ts";
import { RECORDED_UNTIL, startRecordedPrometheus } from "../test/backends/support/recorded-prometheus.ts";
import { openBundled } from "../test/support/open-bundled.ts";
import { type Case, readCases, settingsOf } from "./support/incident-cases.ts";
import { median, ms, range, type Row, sideBySide, timed } from "./support/measure.ts";
import { simulate, SYSTEMS } from "./support/simulated-incidents.ts";

const INCIDENTS = process.env.INCIDENTS ?? "../shared/data/incidents";

/** The analysis was worked out on seeds under 100. */
const FIRST_SEED = 1000;
const CASES_OF_EACH = Number(process.env.SIMULATED ?? 20);

interface Result {
  system: string;
  truth: string | null;
  cause: string | null;
  rows: { service: string; score: number }[];
}

export async function run(): Promise<Row[]> {
  const simulated = SYSTEMS.flatMap((system) =>
    range(CASES_OF_EACH, (seed) => simulate(system, FIRST_SEED + seed)),
  );
  const recorded = readCases(INCIDENTS);
  const large = simulate(
    { name: "500", size: 500, step: 60, minutes: 120, known: 1, noise: 1, sparse: 0.1 },
    3,
  );
  const cases = [...recorded, ...simulated, large];
  const prometheus = await startRecordedPrometheus(
    cases.flatMap(({ series, step_seconds: step }, index) =>
      series.map(({ signal, labels, values }) => ({
        metric: `case${index}_${signal}`,
        labels,
        step,
        values,
      })),
    ),
  );
  const connect = async (each: Case) => {
    const settings = settingsOf(each, prometheus.url, (signal) => `case${cases.indexOf(each)}_${signal}`);
    const client = await openBundled(ops, settings, {});
    return async () => {
      const args = { service: each.alert.service, at: RECORDED_UNTIL };
      const reply = await client.callTool({ name: "find_cause", arguments: args });
      if (reply.isError) throw new Error(JSON.stringify(reply.content));
      return { ...(reply.structuredContent as Result), system: each.system, truth: each.answer.cause };
    };
  };
  try {
    const results: Result[] = [];
    for (const each of [...recorded, ...simulated]) results.push(await (await connect(each))());
    const queries = [...new Set(large.series.map(({ signal }) => `case${cases.length - 1}_${signal}`))];
    return [
      ...accuracy(results, recorded.length),
      await speed(await connect(large), () =>
        Promise.all(queries.map((query) => ask(prometheus.url, query))),
      ),
    ];
  } finally {
    await prometheus.stop();
  }
}

function accuracy(results: Result[], recorded: number): Row[] {
  const rows: Row[] = [];
  if (recorded > 0) {
    const { top1, blame, text } = score(results.slice(0, recorded));
    const met = Math.round(top1 * 100) >= 87 && blame === 0;
    rows.push({ measure: "Public incidents", value: text, target: "87% top-1, no false blame", met });
  } else rows.push({ measure: "Public incidents", value: `not scored: no cases in ${INCIDENTS}` });

  for (const system of new Set(results.map((result) => result.system))) {
    const own = results.filter((result) => result.system === system);
    const others = results.filter((result) => result.system !== system);
    // The threshold that gets most of the other systems' cases right, with a false blame as three misses.
    const merit = (threshold: number) => {
      const { right, blamed } = score(withThreshold(others, threshold));
      return right - 3 * blamed;
    };
    const [threshold] = range(9, (step) => LEAST_SCORE + (step - 4) / 4).sort((a, b) => merit(b) - merit(a));
    const { top1, top3, blame, text } = score(withThreshold(own, threshold));
    rows.push(
      { measure: system, value: score(own).text },
      {
        measure: `${system}, with the threshold set on the others (${threshold})`,
        value: text,
        target: "72% top-1, 80% top-3, false blame at most 10%",
        met: top1 >= 0.72 && top3 >= 0.8 && blame <= 0.1,
      },
    );
  }
  return rows;
}

function withThreshold(results: Result[], threshold: number): Result[] {
  return results.map((result) => ({
    ...result,
    cause: result.rows[0]?.score >= threshold ? result.rows[0].service : null,
  }));
}

function score(results: Result[]) {
  const [incidents, quiet] = [results.filter(({ truth }) => truth), results.filter(({ truth }) => !truth)];
  const right = incidents.filter(({ truth, cause }) => cause === truth).length;
  const near = incidents.filter(({ truth, rows }) =>
    rows.slice(0, 3).some(({ service }) => service === truth),
  ).length;
  const wrong = incidents.filter(({ truth, cause }) => cause && cause !== truth).length;
  const blamed = quiet.filter(({ cause }) => cause).length;
  const all = incidents.length;
  const text = `top-1 ${right} and top-3 ${near} of ${all}, ${wrong} wrong; false blame ${blamed} of ${quiet.length}`;
  return { right, blamed, top1: right / all, top3: near / all, blame: blamed / quiet.length, text };
}

async function speed(findCause: () => Promise<unknown>, queries: () => Promise<unknown>): Promise<Row> {
  const [whole, bare] = (await sideBySide([findCause, queries], 3, timed)).map(median);
  return {
    measure: "find_cause on 500 services",
    value: `${ms(whole)}; its queries ${ms(bare)}; ${(whole / bare).toFixed(2)} times`,
    target: "under twice its queries",
    met: whole < 2 * bare,
  };
}

async function ask(url: string, query: string): Promise<unknown> {
  const end = Date.parse(RECORDED_UNTIL) / 1000;
  const address = `${url}/api/v1/query_range?query=${query}&start=${end - 7200}&end=${end}&step=30`;
  // Uncompressed, as the server asks for it.
  return (await fetch(address, { headers: { "accept-encoding": "identity" } })).json();
}
