import { Decimal } from "decimal.js";
import { describeCompany } from "../edgar/directory.ts";
import { BALANCE_SHEET } from "../statements/balance-sheet.ts";
import { type LineKey, LINES } from "../statements/filer.ts";
import type { Financials } from "../statements/financials.ts";
import type { Period } from "../statements/calendar.ts";
import { CASH_FLOW_STATEMENT } from "../statements/cash-flow-statement.ts";
import { INCOME_STATEMENT } from "../statements/income-statement.ts";
import { periods, ticker } from "./inputs.ts";
import {
  lengthNotes,
  lineColumn,
  PERIOD_COLUMNS,
  PERIOD_HINTS,
  PERIOD_NAMES,
  periodRow,
  selectPeriods,
} from "./periods.ts";
import { financeTool } from "./tool.ts";
import { withPrinted } from "./with-printed.ts";

interface Statement {
  name: string;
  title: string;
  holds: string;
  lines: object;
  /** A period that reports none of these has no such statement. */
  essential: [LineKey, ...LineKey[]];
  charted: LineKey[];
}

/** A year can be restated while its quarters are not, and a reader who adds them up should know. */
function mismatchNotes(financials: Financials, periods: Period[], keys: LineKey[]): string[] {
  const flows = keys.filter((key) => !(key in BALANCE_SHEET) && !LINES[key].kind);
  const quarterly = periods.filter(({ kind }) => kind === "quarterly");
  return financials.calendar.annual.flatMap((year) => {
    const quarters = quarterly.filter(({ yearStart }) => yearStart === year.start);
    if (quarters.length < 4) return [];
    const off = flows.filter((key) => {
      const whole = financials.read(key, year).value;
      const parts = quarters.map((quarter) => financials.read(key, quarter).value);
      if (!whole || !parts.every((part) => part !== null)) return false;
      // Each quarter is rounded on its own, to a million at the coarsest.
      const difference = Decimal.sum(...parts).minus(whole);
      return difference.abs().gt(Decimal.min(2e6, whole.abs().div(50)));
    });
    const labels = off.map((key) => LINES[key].label).join(", ");
    if (!labels) return [];
    return `${labels}: the quarters of ${year.label} do not add up to the year as last reported.`;
  });
}

function statementTool({ name, title, holds, lines, essential, charted }: Statement) {
  const keys = Object.keys(lines) as LineKey[];
  const columns = [...PERIOD_COLUMNS, ...keys.map(lineColumn)];
  return financeTool({
    name,
    description:
      `A company's ${title} from its SEC filings, newest first: ${holds}. ` +
      "Each figure cites its filing. n/a means not reported, never zero. For ratios, use get_financial_metrics.",
    input: { ticker, ...periods },
    async run(input, { edgar }) {
      const company = await edgar.resolve(input.ticker);
      const financials = await edgar.financials(company);
      const { result, notes } = await withPrinted(edgar, financials, () => {
        const chosen = selectPeriods(financials, input, essential);
        const rows = chosen.map((period) => {
          const figures = Object.fromEntries(keys.map((key) => [key, financials.read(key, period)]));
          return periodRow(company, period, figures, figures[essential[0]]);
        });
        return { rows, notes: [...lengthNotes(company, chosen), ...mismatchNotes(financials, chosen, keys)] };
      });
      return {
        rows: result.rows,
        notes: [...notes, ...result.notes],
        display: {
          title: `${describeCompany(company)}: ${title}, ${PERIOD_NAMES[input.period]}`,
          columns,
          ...PERIOD_HINTS,
          transpose: true,
          chart: { type: "bar", x: "fiscal_period", y: charted },
        },
      };
    },
  });
}

export const statementTools = [
  statementTool({
    name: "get_income_statements",
    title: "income statements",
    holds: "revenue, costs, profits, earnings per share and share counts",
    lines: INCOME_STATEMENT,
    essential: ["revenue", "net_income"],
    charted: ["revenue", "net_income"],
  }),
  statementTool({
    name: "get_balance_sheets",
    title: "balance sheets",
    holds: "cash, assets, debt, liabilities and equity",
    lines: BALANCE_SHEET,
    essential: ["total_liabilities", "current_assets"],
    charted: ["total_assets", "total_liabilities", "shareholders_equity"],
  }),
  statementTool({
    name: "get_cash_flow_statements",
    title: "cash flow statements",
    holds:
      "operating, investing and financing cash flow, capital expenditure, free cash flow, dividends and buybacks",
    lines: CASH_FLOW_STATEMENT,
    essential: ["net_cash_flow_from_operations"],
    charted: ["net_cash_flow_from_operations", "free_cash_flow"],
  }),
];
