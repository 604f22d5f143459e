import { INCOME_STATEMENT } from "../../src/servers/finance/statements/income-statement.ts";
import type { Filer } from "../../test/support/edgar-stand-in.ts";
import { type Figures, filer, report, year } from "../../test/support/made-up-filings.ts";
import { range } from "./measure.ts";

const FILING_BYTES = 4_000_000;
/** Figures that add up, so that companyfacts answers alone and no document is read. */
const DAILY: Record<string, number> = {
  RevenuesNetOfInterestExpense: 100,
  CostOfRevenue: 60,
  GrossProfit: 40,
  ResearchAndDevelopmentExpense: 8,
  SellingGeneralAndAdministrativeExpense: 12,
  OperatingExpenses: 20,
  OperatingIncomeLoss: 20,
  InterestExpense: 2,
  [INCOME_STATEMENT.income_before_tax.concepts[0]]: 18,
  IncomeTaxExpenseBenefit: 4,
  ProfitLoss: 14,
  NetIncomeLossAttributableToNoncontrollingInterest: 1,
  NetIncomeLoss: 13,
  NetIncomeLossAvailableToCommonStockholdersBasic: 13,
};
const QUARTERS = [
  ["01-01", "03-31"],
  ["04-01", "06-30"],
  ["07-01", "09-30"],
];

function balances(spans: string[]): Figures {
  const on = (amount: number) => Object.fromEntries(spans.map((span) => [span.split("/")[1], amount]));
  return {
    Assets: on(9e9),
    DebtCurrent: on(1e8),
    LongTermDebtNoncurrent: on(9e8),
    DebtLongtermAndShorttermCombinedAmount: on(1e9),
    Liabilities: on(4e9),
    StockholdersEquity: on(5e9),
    LiabilitiesAndStockholdersEquity: on(9e9),
  };
}

/** Eighteen years of reports, each with last year's figures, padded to size with other concepts. */
export function largeFiling(padding = 80): Buffer {
  const concepts = [
    ...Object.values(INCOME_STATEMENT).map((line) => line.concepts[0]!),
    "NetCashProvidedByUsedInOperatingActivities",
    "PaymentsToAcquirePropertyPlantAndEquipment",
    ...range(padding, (index) => `OtherDisclosure${index}`),
  ];
  const figures = (spans: string[]): Figures => ({ ...flows(spans), ...balances(spans) });
  const flows = (spans: string[]): Figures =>
    Object.fromEntries(
      concepts.map((concept, index) => {
        const amountFor = (span: string) => {
          const [start = 0, end = 0] = span.split("/").map(Date.parse);
          const days = (end - start) / 86_400_000 + 1;
          return /PerShare/.test(concept)
            ? days / 100
            : (/Shares/.test(concept) ? 500 : days * (DAILY[concept] ?? index + 7)) * 1e6;
        };
        return [concept, Object.fromEntries(spans.map((span) => [span, amountFor(span)]))];
      }),
    );
  const reports = range(18, (index) => 2008 + index).flatMap((now) => [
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

export const companies = (count: number, facts: Buffer): Filer[] =>
  range(count, (index) => ({
    cik: index + 1,
    tickers: [`BIG${index}`],
    name: `Big ${index}`,
    facts,
  }));
