import { type Metric, METRICS } from "../analysis/metrics.ts";
import { addDays } from "../dates.ts";
import { type Company, describeCompany } from "../edgar/directory.ts";
import type { Column, Display, Row } from "../report/report.ts";
import { type Financials, type LineKey, LINES } from "../statements/financials.ts";
import type { Period } from "../statements/calendar.ts";
import type { Reading } from "../statements/figure.ts";
import { eachCompany } from "./each-company.ts";
import { listOf, oneOf, periods, tickers } from "./inputs.ts";
import {
  lengthNotes,
  lineColumn,
  PERIOD_COLUMNS,
  PERIOD_HINTS,
  PERIOD_NAMES,
  periodRow,
  selectPeriods,
} from "./periods.ts";
import { defineTool } from "./tool.ts";

const RATIOS: Record<string, Metric> = METRICS;
const NAMES = [...Object.keys(RATIOS), ...Object.keys(LINES)] as [string, ...string[]];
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
const MONTH = new Intl.DateTimeFormat("en", { month: "long", timeZone: "UTC" });

function columnOf(key: string): Column {
  const ratio = RATIOS[key];
  return ratio
    ? { key, label: ratio.label, aliases: ratio.aliases, format: ratio.format }
    : lineColumn(key as LineKey);
}

const read = (key: string, financials: Financials, period: Period): Reading =>
  RATIOS[key]?.compute(financials, period) ?? financials.read(key as LineKey, period);

function fiscalYearNotes(compared: { company: Company; financials: Financials }[]): string[] {
  const endings = compared.flatMap(({ company, financials }) => {
    const end = financials.calendar.annual[0]?.end;
    return end ? [{ ticker: company.ticker, month: MONTH.format(new Date(addDays(end, -7))) }] : [];
  });
  if (new Set(endings.map(({ month }) => month)).size < 2) return [];
  const list = endings.map(({ ticker, month }) => `${ticker} in ${month}`).join(", ");
  return [`Fiscal years end at different times (${list}), so compare by dates, not by the names of periods.`];
}

/** Charts the first measure that has values. For one company, those on the same scale join it. */
function chartOf(
  rows: Row[],
  columns: Column[],
  several: boolean,
  mixedCurrencies: boolean,
): Display["chart"] {
  const drawable = columns.filter(
    ({ key, format }) =>
      rows.some((row) => row.figures?.[key]?.value) &&
      !(mixedCurrencies && (format === "money" || format === "price")),
  );
  const [first] = drawable;
  if (!first) return undefined;
  if (several)
    return { type: "line", x: "calendar_period", y: [first.key], series: "ticker", title: first.label };
  const alike = drawable.filter(({ format }) => format === first.format).slice(0, 3);
  return { type: "line", x: "report_period", y: alike.map(({ key }) => key) };
}

export const metricsTool = defineTool({
  name: "get_financial_metrics",
  description:
    "Margins, growth, returns, leverage, liquidity and free cash flow for one company, or to compare several. " +
    "Worked out exactly from SEC filings, with formula and inputs. Use this instead of calculating.",
  input: {
    tickers,
    metrics: listOf(oneOf(NAMES), 16)
      .optional()
      .describe(
        `Any of ${Object.keys(RATIOS).join(", ")}, and any statement field, such as revenue, net_income, ` +
          "total_debt or free_cash_flow. The first is charted. Growth is against a year before.",
      ),
    ...periods,
  },
  async run(input, { edgar }) {
    const keys = [...new Set(input.metrics ?? USUAL)];
    const compared = await eachCompany(edgar, input.tickers, (company, financials) => ({
      company,
      financials,
      chosen: selectPeriods(company, financials, input, ["revenue", "net_income"]),
    }));
    const rows = compared.flatMap(({ company, financials, chosen }) =>
      chosen.map((period) =>
        periodRow(
          company,
          period,
          Object.fromEntries(keys.map((key) => [key, read(key, financials, period)])),
        ),
      ),
    );
    const currencies = [...new Set(rows.map(({ fields }) => fields.currency))];
    const mixed = currencies.length > 1;
    const columns = keys.map(columnOf);
    return {
      rows,
      notes: [
        ...fiscalYearNotes(compared),
        ...(mixed
          ? [`Amounts are in different currencies (${currencies.join(", ")}), and are not converted.`]
          : []),
        ...compared.flatMap(({ company, chosen }) => lengthNotes(company, chosen)),
      ],
      display: {
        title: `${compared.map(({ company }) => describeCompany(company)).join(", ")}: ${PERIOD_NAMES[input.period]}`,
        columns: [{ key: "ticker", label: "Company" }, ...PERIOD_COLUMNS, ...columns],
        ...PERIOD_HINTS,
        chart: chartOf(rows, columns, compared.length > 1, mixed),
      },
    };
  },
});
