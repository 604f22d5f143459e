import { ofLine } from "../analysis/metrics.ts";
import { addDays } from "../dates.ts";
import { type Company, describeCompany } from "../edgar/directory.ts";
import { filingUrl } from "../edgar/links.ts";
import { FinanceError } from "../errors.ts";
import type { Column, Display, Row } from "../report/report.ts";
import type { LineKey } from "../statements/filer.ts";
import type { Financials } from "../statements/financials.ts";
import type { Period } from "../statements/calendar.ts";
import { isFigure, type Reading } from "../statements/figure.ts";
import { type PeriodQuery, requireOrder } from "./inputs.ts";

export const PERIOD_NAMES = { annual: "annual", quarterly: "quarterly", ttm: "trailing twelve months" };

export const PERIOD_COLUMNS: Column[] = [
  { key: "fiscal_period", label: "Period" },
  { key: "report_period", label: "Ended" },
  { key: "currency", label: "Currency" },
];

export const PERIOD_HINTS = {
  subject: ["ticker", "company"],
  period: ["fiscal_period", "report_period"],
  link: "filing_url",
} satisfies Partial<Display>;

export function lineColumn(key: LineKey): Column {
  const { label, aliases, format } = ofLine(key);
  return { key, label, aliases, format };
}

/** The periods that a query asks for, among those that report any of `lines`. Never empty. */
export function selectPeriods(financials: Financials, query: PeriodQuery, lines: LineKey[]): Period[] {
  const { period: kind, report_period_gte: from, report_period_lte: to } = query;
  requireOrder(from, to);
  const hasFigures = (period: Period): boolean => lines.some((key) => isFigure(financials.read(key, period)));
  const chosen: Period[] = [];
  for (const period of financials.calendar[kind]) {
    if (chosen.length === query.limit || (from && period.end < from)) break;
    if ((!to || period.end <= to) && hasFigures(period)) chosen.push(period);
  }
  if (chosen.length > 0) return chosen;

  const who = describeCompany(financials.company);
  const all = financials.calendar[kind].filter(hasFigures);
  if (all.length > 0) {
    const range = `${all.at(-1)?.end} to ${all[0]?.end}`;
    throw new FinanceError(`${who} has no ${kind} period that ends in those dates. Choose from ${range}.`);
  }
  const other = kind === "annual" ? "quarterly" : "annual";
  const fix = financials.calendar[other].some(hasFigures)
    ? `Ask for the period "${other}".`
    : "Read its filings with get_sec_filings.";
  throw new FinanceError(`SEC EDGAR has no ${kind} figures of this kind for ${who}. ${fix}`);
}

/** The calendar quarter or year that holds most of a period, which lines up different fiscal years. */
function calendarPeriod({ kind, end }: Period): string {
  // Fiscal periods end near the turn of a month, so these offsets put the dividing line mid-month.
  if (kind === "annual") return addDays(end, -197).slice(0, 4);
  const middle = addDays(end, -45);
  return `${middle.slice(0, 4)} Q${Math.ceil(Number(middle.slice(5, 7)) / 3)}`;
}

/** A row for one period. Its link is to the filing that `lead` comes from. */
export function periodRow(
  company: Company,
  period: Period,
  figures: Record<string, Reading>,
  lead?: Reading,
): Row {
  const filing = [lead, ...Object.values(figures)].find(isFigure)?.facts[0];
  return {
    name: `${company.ticker} ${period.label}`,
    cik: company.cik,
    figures,
    fields: {
      ticker: company.ticker,
      company: company.name,
      report_period: period.end,
      period_start: period.start,
      fiscal_period: period.label,
      calendar_period: calendarPeriod(period),
      period: period.kind,
      currency: period.currency,
      form_type: filing?.form ?? null,
      filing_date: filing?.filed ?? null,
      accession_number: filing?.accn ?? null,
      filing_url: filing ? filingUrl(company.cik, filing.accn) : null,
    },
  };
}

export function lengthNotes(company: Company, periods: Period[]): string[] {
  return periods
    .filter(({ kind, start, end }) => kind !== "quarterly" && end === addDays(start, 370))
    .map(({ label }) => `${company.ticker} ${label} has 53 weeks.`);
}
