import { type Financials, type LineKey, NOT_FOR_BANKS } from "../statements/financials.ts";
import { endingBefore, type Period, yearBefore } from "../statements/calendar.ts";
import { derive, divide, gap, given, isFigure, type Reading, sum } from "../statements/figure.ts";

export interface Metric {
  label: string;
  aliases?: string[];
  format: "fraction" | "number";
  compute(financials: Financials, period: Period): Reading;
}

type Compute = Metric["compute"];

const ratio =
  (formula: string, top: LineKey, bottom: LineKey): Compute =>
  (financials, period) =>
    divide(formula, financials.read(top, period), financials.read(bottom, period));

/** Reads a line for another period, unless the company has changed currency between the two. */
function comparable(
  financials: Financials,
  key: LineKey,
  period: Period,
  other: Period | undefined,
): Reading {
  if (!other) return gap("the period a year before is not reported");
  if (other.currency !== period.currency) return gap("not meaningful: the reporting currency changed");
  return financials.read(key, other);
}

/** Against the same period a year before, so that seasons cancel out. */
const growth =
  (key: LineKey): Compute =>
  (financials, period) => {
    const before = comparable(financials, key, period, yearBefore(financials.calendar[period.kind], period));
    const times = divide("this period / a year before", financials.read(key, period), before);
    if (!isFigure(times)) return times;
    const arithmetic = `${times.derived?.arithmetic} − 1`;
    return derive("this period / a year before − 1", arithmetic, times.value.minus(1), [times]);
  };

/** A quarter's profit would understate a yearly rate, so this always takes twelve months. */
const returnOn =
  (key: LineKey, name: string): Compute =>
  (financials, period) => {
    const year = financials.calendar.ttm.find(({ end }) => end === period.end);
    if (!year) return gap("twelve months of income are not reported");
    const opening = comparable(
      financials,
      key,
      period,
      endingBefore(financials.calendar.ttm, year.start) ??
        endingBefore(financials.calendar.quarterly, year.start),
    );
    const closing = financials.read(key, period);
    if ([opening, closing].some(({ value }) => value?.lte(0)))
      return gap(`not meaningful: ${name} is not positive`);
    const mean = divide("mean", sum("opening + closing", [opening, closing]), given(2));
    return divide(
      `twelve months' net income / mean of opening and closing ${name}`,
      financials.read("net_income", year),
      mean,
    );
  };

const quickRatio: Compute = (financials, period) => {
  if (financials.isBank) return NOT_FOR_BANKS;
  const others = (["current_investments", "trade_and_non_trade_receivables"] as const).map((key) =>
    financials.read(key, period),
  );
  const liquid = sum("liquid assets", [
    financials.read("cash_and_equivalents", period),
    ...others.filter(isFigure),
  ]);
  const formula = "(cash + any reported short-term investments and receivables) / current liabilities";
  return divide(formula, liquid, financials.read("current_liabilities", period));
};

export const METRICS = {
  gross_margin: {
    label: "Gross margin",
    format: "fraction",
    compute: ratio("gross profit / revenue", "gross_profit", "revenue"),
  },
  operating_margin: {
    label: "Operating margin",
    format: "fraction",
    compute: ratio("operating income / revenue", "operating_income", "revenue"),
  },
  net_margin: {
    label: "Net margin",
    aliases: ["profit margin"],
    format: "fraction",
    compute: ratio("net income / revenue", "net_income", "revenue"),
  },
  revenue_growth: {
    label: "Revenue growth",
    aliases: ["sales growth"],
    format: "fraction",
    compute: growth("revenue"),
  },
  earnings_growth: {
    label: "Net income growth",
    aliases: ["earnings growth", "profit growth"],
    format: "fraction",
    compute: growth("net_income"),
  },
  earnings_per_share_growth: {
    label: "EPS growth",
    format: "fraction",
    compute: growth("earnings_per_share_diluted"),
  },
  return_on_equity: {
    label: "Return on equity",
    aliases: ["ROE"],
    format: "fraction",
    compute: returnOn("shareholders_equity", "equity"),
  },
  return_on_assets: {
    label: "Return on assets",
    aliases: ["ROA"],
    format: "fraction",
    compute: returnOn("total_assets", "assets"),
  },
  debt_to_equity: {
    label: "Debt to equity",
    aliases: ["D/E", "leverage"],
    format: "number",
    compute: ratio("total debt / shareholders' equity", "total_debt", "shareholders_equity"),
  },
  liabilities_to_equity: {
    label: "Liabilities to equity",
    format: "number",
    compute: ratio("total liabilities / shareholders' equity", "total_liabilities", "shareholders_equity"),
  },
  current_ratio: {
    label: "Current ratio",
    format: "number",
    compute: ratio("current assets / current liabilities", "current_assets", "current_liabilities"),
  },
  quick_ratio: { label: "Quick ratio", format: "number", compute: quickRatio },
  interest_coverage: {
    label: "Interest cover",
    aliases: ["coverage"],
    format: "number",
    compute: ratio("operating income / interest expense", "operating_income", "interest_expense"),
  },
} satisfies Record<string, Metric>;
