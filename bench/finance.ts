import { INCOME_STATEMENT } from "../src/servers/finance/statements/income-statement.ts";
import type { Filer } from "../test/support/edgar-stand-in.ts";
import { startFinance } from "../test/support/finance-client.ts";
import { type Figures, filer, report, year } from "../test/support/made-up-filings.ts";

const FILING_BYTES = 4_000_000;
const ROUNDS = 25;
const WARM_UP_ROUNDS = 8;
const LATENCY_MS = 500;
const QUARTERS = [
  ["01-01", "03-31"],
  ["04-01", "06-30"],
  ["07-01", "09-30"],
];

/** Eighteen years of reports, each with last year's figures, padded to size with other concepts. */
function largeFiling(padding: number): Buffer {
  const concepts = [
    ...Object.values(INCOME_STATEMENT).map((line) => line.concepts[0]!),
    "NetCashProvidedByUsedInOperatingActivities",
    ...Array.from({ length: padding }, (_, index) => `OtherDisclosure${index}`),
  ];
  const figures = (spans: string[]): Figures =>
    Object.fromEntries(
      concepts.map((concept, index) => {
        const amountFor = (span: string) => {
          const [start = 0, end = 0] = span.split("/").map(Date.parse);
          const days = (end - start) / 86_400_000 + 1;
          return /PerShare/.test(concept)
            ? days / 100
            : (/Shares/.test(concept) ? 500 : days * (index + 7)) * 1e6;
        };
        return [concept, Object.fromEntries(spans.map((span) => [span, amountFor(span)]))];
      }),
    );
  const reports = Array.from({ length: 18 }, (_, index) => 2008 + index).flatMap((now) => [
    ...QUARTERS.map(([start, end], quarter) => {
      const spans = [now - 1, now].flatMap((each) => [
        `${each}-${start}/${each}-${end}`,
        `${each}-01-01/${each}-${end}`,
      ]);
      return report("10-Q", `${now}-${["05", "08", "11"][quarter]}-01`, figures(spans));
    }),
    report("10-K", `${now + 1}-02-01`, figures([now - 2, now - 1, now].map(year)), now),
  ]);
  const bytes = Buffer.from(JSON.stringify(filer("BIG", reports).facts));
  return bytes.length >= FILING_BYTES ? bytes : largeFiling(padding + 2);
}

const companies = (count: number, facts: Buffer): Filer[] =>
  Array.from({ length: count }, (_, index) => ({
    cik: index + 1,
    tickers: [`BIG${index}`],
    name: `Big ${index}`,
    facts,
  }));

async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

const median = (values: number[]) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)]!;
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

export async function run(): Promise<{ measure: string; value: string; target?: string; met?: boolean }[]> {
  const facts = largeFiling(80);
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
  ];
}
