import { monitorEventLoopDelay } from "node:perf_hooks";
import { setTimeout } from "node:timers/promises";
import { Parser } from "htmlparser2";
import { startFinance } from "../test/support/finance-client.ts";
import { annualReport } from "./support/annual-report.ts";
import { companies, largeFiling } from "./support/filings.ts";
import { median, tenfold, timed, type Row } from "./support/measure.ts";

const ROUNDS = 11;
const WARM_UP_ROUNDS = 4;
const LATENCY_MS = 500;

const ms = (value: number) => `${value.toFixed(value < 10 ? 2 : 0)} ms`;

/** Each round parses the filing, asks a new server for a statement from it, and asks again. */
async function statementTimes(facts: Buffer) {
  const rounds = [];
  for (let round = 0; round < WARM_UP_ROUNDS + ROUNDS; round++) {
    await using finance = await startFinance({ filers: companies(1, facts) });
    await finance.call("find_company", { query: "BIG0" });
    const ask = () => finance.call("get_income_statements", { ticker: "BIG0", period: "quarterly" });
    const parse = await timed(() => JSON.parse(facts.toString()));
    rounds.push({ parse, first: await timed(ask), repeat: await timed(ask) });
  }
  const kept = rounds.slice(WARM_UP_ROUNDS);
  const of = (key: "parse" | "first" | "repeat") => median(kept.map((round) => round[key]));
  return { parse: of("parse"), first: of("first"), repeat: of("repeat") };
}

async function comparisonTimes(facts: Buffer) {
  const filers = companies(10, facts);
  const tickers = filers.flatMap((each) => each.tickers);
  const measure = async (calls: string[][]) => {
    await using finance = await startFinance({ filers, latencyMs: LATENCY_MS });
    await finance.call("find_company", { query: "BIG0" });
    const time = await timed(async () => {
      for (const each of calls) await finance.call("get_financial_metrics", { tickers: each });
    });
    return { time, atOnce: finance.edgar.state.mostOpen };
  };
  return { together: await measure([tickers]), inTurn: await measure(tickers.map((ticker) => [ticker])) };
}

/** Each round parses the document with handlers that do nothing, and then asks a new server about it. */
async function documentRows(measure: string, tool: string, input: object): Promise<Row[]> {
  const { company, html } = annualReport();
  const rounds = [];
  for (let round = 0; round < WARM_UP_ROUNDS + ROUNDS; round++) {
    await using finance = await startFinance({ filers: [company] });
    await finance.call("get_sec_filings", { ticker: "BIG" });
    const parse = await timed(() => new Parser({ onopentag() {}, ontext() {} }).end(html.toString()));
    const delay = monitorEventLoopDelay({ resolution: 1 });
    delay.enable();
    const call = await timed(() => finance.call(tool, { ticker: "BIG", ...input }));
    await setTimeout(2);
    delay.disable();
    rounds.push({ parse, call, stall: delay.max / 1e6 });
  }
  const kept = rounds.slice(WARM_UP_ROUNDS);
  const [parse, call, stall] = (["parse", "call", "stall"] as const).map((key) =>
    median(kept.map((round) => round[key])),
  );
  return [
    {
      measure: `${measure} of a ${(html.length / 1e6).toFixed(1)} MB 10-K, fetched over loopback`,
      value: `${ms(call)} (${(call / parse).toFixed(2)} × a bare parse)`,
      target: "under 2 × a bare parse",
      met: call < 2 * parse,
    },
    {
      measure: "The longest that other work waited meanwhile",
      value: ms(stall),
      target: "under 25 ms",
      met: stall < 25,
    },
  ];
}

/** Each call is the first of a new server, so it fetches and reads the document. */
function firstReadRows(): Promise<Row[]> {
  const firstRead =
    (tool: string, input: object) =>
    async ({ company }: ReturnType<typeof annualReport>) => {
      await using finance = await startFinance({ filers: [company] });
      await finance.call(tool, { ticker: "BIG", ...input });
    };
  return tenfold(
    [annualReport({ share: 0.4, divisions: 20 }), annualReport({ share: 4, divisions: 200 })],
    3,
    {
      "`get_filing_section`, on a new 10-K of 1.6 MB": firstRead("get_filing_section", { section: "1A" }),
      "`find_in_filings`, on the same": firstRead("find_in_filings", { query: "regulation of prices" }),
      "`get_segments`, on the same, with 20 segments": firstRead("get_segments", {}),
    },
  );
}

export async function run(): Promise<Row[]> {
  const facts = largeFiling();
  const { parse, first, repeat } = await statementTimes(facts);
  const { together, inTurn } = await comparisonTimes(facts);
  return [
    { measure: `Parsing a ${(facts.length / 1e6).toFixed(1)} MB filing`, value: ms(parse) },
    {
      measure: "A statement from that filing, fetched over loopback",
      value: `${ms(first)} (${(first / parse).toFixed(2)} × parsing)`,
      target: "under 2 × parsing",
      met: first < 2 * parse,
    },
    {
      measure: "The same statement again",
      value: `${ms(repeat)} (1/${Math.floor(first / repeat)} of the first)`,
      target: "under 1/20 of the first",
      met: repeat < first / 20,
    },
    {
      measure: `Ten companies in one call, at ${LATENCY_MS} ms a request`,
      value: `${ms(together.time)}, ${together.atOnce} requests at once (${ms(inTurn.time)} in turn)`,
      target: "under 1/3 of the time in turn",
      met: together.time < inTurn.time / 3,
    },
    ...(await documentRows("A section", "get_filing_section", { section: "1A" })),
    ...(await documentRows("The segments", "get_segments", {})),
    ...(await firstReadRows()),
  ];
}
