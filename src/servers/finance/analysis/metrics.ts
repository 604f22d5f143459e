import { type LineKey, LINES } from "../statements/filer.ts";
import { type Financials, NOT_FOR_BANKS } from "../statements/financials.ts";
import { endingBefore, type Period } from "../statements/calendar.ts";
import { change, comparable, compoundGrowth, growth, type Measure } from "./growth.ts";
import { dividendYield, marketValue } from "./valuation.ts";
import { divide, gap, given, isFigure, type Reading, sum } from "../statements/figure.ts";

export interface Metric {
  label: string;
  aliases?: string[] | undefined;
  format: "fraction" | "number" | "money" | "price";
  /** Whether it takes the price of a share. */
  needsPrice?: true;
  compute: (financials: Financials, period: Period, price?: Reading) => Reading;
}

const ratio =
  (formula: string, top: LineKey, bottom: LineKey): Measure =>
  (financials, period) =>
    divide(formula, financials.read(top, period), financials.read(bottom, period));

/** A measure of a company that is not a bank, from the lines of one period. */
const unlessBank =
  (measure: (read: (key: LineKey) => Reading) => Reading): Measure =>
  (financials, period) =>
    financials.isBank ? NOT_FOR_BANKS : measure((key) => financials.read(key, period));

const line =
  (key: LineKey): Measure =>
  (financials, period) =>
    financials.read(key, period);

const ebitda = unlessBank((read) => {
  const depreciation = read("depreciation_and_amortization");
  return isFigure(read("operating_income"))
    ? sum("operating income + depreciation and amortization", [read("operating_income"), depreciation])
    : sum("income before tax + interest expense + depreciation and amortization", [
        read("income_before_tax"),
        read("interest_expense"),
        depreciation,
      ]);
});

const netDebt = unlessBank((read) =>
  sum("total debt − cash and equivalents", [read("total_debt")], [read("cash_and_equivalents")]),
);

/** A quarter's profit would understate a yearly rate, so this always takes twelve months. */
const returnOn =
  (key: LineKey, name: string): Measure =>
  (financials, period) => {
    const { ttm, quarterly } = financials.calendar;
    const year = ttm.find(({ end }) => end === period.end);
    if (!year) return gap("twelve months of income are not reported");
    const before = endingBefore(ttm, year.start) ?? endingBefore(quarterly, year.start);
    const opening = comparable(financials, line(key), period, before);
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

const quickRatio = unlessBank((read) => {
  const others = [read("current_investments"), read("trade_and_non_trade_receivables")].filter(isFigure);
  const liquid = sum("liquid assets", [read("cash_and_equivalents"), ...others]);
  const formula = "(cash + any reported short-term investments and receivables) / current liabilities";
  return divide(formula, liquid, read("current_liabilities"));
});

const METRICS: Record<string, Metric> = {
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
    compute: growth(line("revenue")),
  },
  earnings_growth: {
    label: "Net income growth",
    aliases: ["earnings growth", "profit growth"],
    format: "fraction",
    compute: growth(line("net_income")),
  },
  earnings_per_share_growth: {
    label: "EPS growth",
    format: "fraction",
    compute: growth(line("earnings_per_share_diluted")),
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
  ebitda: { label: "EBITDA", format: "money", compute: ebitda },
  net_debt: { label: "Net debt", format: "money", compute: netDebt },
  market_value: {
    label: "Market value",
    aliases: ["market cap", "market capitalization", "worth"],
    format: "money",
    needsPrice: true,
    compute: marketValue,
  },
  dividend_yield: {
    label: "Dividend yield",
    aliases: ["yield"],
    format: "fraction",
    needsPrice: true,
    compute: dividendYield,
  },
};

export const METRIC_NAMES = Object.keys(METRICS);

export function ofLine(key: LineKey): Metric {
  const { label, aliases, kind } = LINES[key];
  const format = kind === "shares" ? "number" : kind ? "price" : "money";
  return { label, aliases, format, compute: line(key) };
}

/** A ratio or a statement's field, or any of those with `_growth`, `_change` or `_cagr` after its name. */
export function metricNamed(name: string, years: number): Metric | undefined {
  if (Object.hasOwn(METRICS, name)) return METRICS[name];
  if (Object.hasOwn(LINES, name)) return ofLine(name as LineKey);
  const [, stem = "", ending] = /^(.*)_(growth|change|cagr)$/.exec(name) ?? [];
  const base = ending && !/_(growth|change|cagr)$/.test(stem) ? metricNamed(stem, years) : undefined;
  if (!base || base.needsPrice) return undefined;
  const { label, format, compute } = base;
  if (ending === "change") return { label: `${label} change`, format, compute: change(compute) };
  if (ending === "growth") return { label: `${label} growth`, format: "fraction", compute: growth(compute) };
  return {
    label: `${label} ${years}-year CAGR`,
    aliases: [`${label} compound growth`],
    format: "fraction",
    compute: compoundGrowth(compute, years),
  };
}
