import { greatest } from "d3-array";
import type { Decimal } from "decimal.js";
import { z } from "zod";
import { METRIC_NAMES, metricNamed } from "../analysis/metrics.ts";
import { addDays } from "../dates.ts";
import { type Company, describeCompany, isPreferredStock } from "../edgar/directory.ts";
import type { Market } from "../market/market.ts";
import type { Column, Display, Row } from "../report/report.ts";
import { FinanceError } from "../errors.ts";
import type { Financials } from "../statements/financials.ts";
import { gap, type Reading, withNote } from "../statements/figure.ts";
import { eachCompany } from "./each-company.ts";
import { identifier, listOf, ownPrice, periods, tickers } from "./inputs.ts";
import {
  lengthNotes,
  PERIOD_COLUMNS,
  PERIOD_HINTS,
  PERIOD_NAMES,
  periodRow,
  selectPeriods,
} from "./periods.ts";
import { priceOf, requireOneCompany } from "./price-of.ts";
import { financeTool } from "./tool.ts";
import { withPrinted } from "./with-printed.ts";

const USUAL = [
  "gross_margin",
  "operating_margin",
  "net_margin",
  "revenue_growth",
  "return_on_equity",
  "debt_to_equity",
  "current_ratio",
  "free_cash_flow",
];
const CALENDAR_COLUMN: Column = { key: "calendar_period", label: "Calendar period", format: "text" };
const MONTH = new Intl.DateTimeFormat("en", { month: "long", timeZone: "UTC" });

/** Without a price, the other measures are still worth giving. */
async function priceOrGap(market: Market, company: Company, own: Decimal | undefined): Promise<Reading> {
  if (isPreferredStock(company)) return gap("not meaningful for preferred stock");
  try {
    const { price, time } = await priceOf(market, company.ticker, own);
    return withNote(price, `at a price of ${price.value.toFixed()} USD (${time})`);
  } catch (error) {
    if (error instanceof FinanceError) return gap(error.message.replace(/\.$/, ""));
    throw error;
  }
}

function fiscalYearNotes(compared: { company: Company; financials: Financials }[]): string[] {
  const endings = compared.flatMap(({ company, financials }) => {
    const end = financials.calendar.annual[0]?.end;
    return end ? [{ ticker: company.ticker, month: MONTH.format(new Date(addDays(end, -7))) }] : [];
  });
  if (new Set(endings.map(({ month }) => month)).size < 2) return [];
  const list = endings.map(({ ticker, month }) => `${ticker} in ${month}`).join(", ");
  return [`Fiscal years end at different times (${list}), so compare by dates, not by the names of periods.`];
}

/** The field that lines companies up in time. One's FY2026 can be another's FY2025, or end eight months before it. */
function sharedAxis(rows: Row[]): string {
  const distinct = (...keys: string[]): number =>
    new Set(rows.map(({ fields }) => keys.map((key) => fields[key]).join())).size;
  // With one period each, companies are bars, and need no common axis.
  if (distinct("ticker") === rows.length) return "fiscal_period";
  const pairs = distinct("fiscal_period", "calendar_period");
  if (pairs === distinct("fiscal_period") && pairs === distinct("calendar_period")) return "fiscal_period";
  // Two quarters of twelve weeks can fall in one calendar quarter.
  return distinct("ticker", "calendar_period") === rows.length ? "calendar_period" : "report_period";
}

/** Charts the first measure that the most companies have. For one company, those on the same scale join it. */
function chartOf(
  rows: Row[],
  columns: Column[],
  several: boolean,
  mixedCurrencies: boolean,
): Display["chart"] {
  const companies = ({ key }: Column): number =>
    new Set(rows.filter((row) => row.figures?.[key]?.value).map(({ fields }) => fields.ticker)).size;
  const isAmount = ({ format }: Column): boolean => format === "money" || format === "price";
  const drawable = columns.filter(
    (column) => companies(column) > 0 && !(mixedCurrencies && isAmount(column)),
  );
  const first = greatest(drawable, companies);
  if (!first) return undefined;
  if (several)
    return { type: "line", x: sharedAxis(rows), y: [first.key], series: "ticker", title: first.label };
  const alike = drawable.filter(({ format }) => format === first.format).slice(0, 3);
  return { type: "line", x: "fiscal_period", y: alike.map(({ key }) => key) };
}

export const metricsTool = financeTool({
  name: "get_financial_metrics",
  description:
    "Margins, growth, returns, leverage, liquidity, EBITDA, market value and free cash flow for one company, or to compare several. " +
    "Worked out exactly from SEC filings, with formula and inputs. Use this instead of calculating.",
  input: {
    tickers,
    metrics: listOf(identifier, 16)
      .optional()
      .describe(
        `Any of ${METRIC_NAMES.join(", ")}, and any statement field, such as revenue, net_income, ` +
          "total_debt or free_cash_flow. Add _growth or _change to a name for the change on a year before, as a rate or an amount, " +
          "or _cagr for compound growth. The first is charted.",
      ),
    ...periods,
    years: z.int().min(1).max(20).default(3).describe("How many years _cagr spans"),
    price: ownPrice,
  },
  async run(input, { edgar, market }) {
    requireOneCompany(input.tickers, input.price);
    const metrics = [...new Set(input.metrics ?? USUAL)].map((key) => {
      const metric = metricNamed(key, input.years);
      if (metric) return { key, ...metric };
      throw new FinanceError(
        `There is no metric "${key}". Choose from ${METRIC_NAMES.join(", ")}, or a statement's field.`,
      );
    });
    const needsPrice = metrics.some((metric) => metric.needsPrice);
    const compared = await eachCompany(edgar, input.tickers, async (financials) => {
      const { company } = financials;
      const price = needsPrice ? await priceOrGap(market, company, input.price) : undefined;
      const { result, notes } = await withPrinted(edgar, financials, () => {
        const chosen = selectPeriods(financials, input, ["net_income", "revenue"]);
        const rows = chosen.map((period) => {
          const figures = metrics.map(
            ({ key, compute }) => [key, compute(financials, period, price)] as const,
          );
          return periodRow(company, period, Object.fromEntries(figures));
        });
        return { rows, notes: lengthNotes(company, chosen) };
      });
      return { company, financials, rows: result.rows, notes: [...notes, ...result.notes] };
    });
    const rows = compared.flatMap((each) => each.rows);
    const currencies = [...new Set(rows.map(({ fields }) => fields.currency))];
    const mixed = currencies.length > 1;
    const columns = metrics.map(({ key, label, aliases, format }) => ({ key, label, aliases, format }));
    const chart = chartOf(rows, columns, compared.length > 1, mixed);
    // The table must have the names that the chart's axis has.
    const axis = chart?.x === CALENDAR_COLUMN.key ? [CALENDAR_COLUMN] : [];
    return {
      rows,
      notes: [
        ...fiscalYearNotes(compared),
        ...(mixed
          ? [`Amounts are in different currencies (${currencies.join(", ")}), and are not converted.`]
          : []),
        ...compared.flatMap(({ notes }) => notes),
      ],
      display: {
        title: `${compared.map(({ company }) => describeCompany(company)).join(", ")}: ${PERIOD_NAMES[input.period]}`,
        columns: [{ key: "ticker", label: "Company" }, ...axis, ...PERIOD_COLUMNS, ...columns],
        ...PERIOD_HINTS,
        chart,
      },
    };
  },
});
