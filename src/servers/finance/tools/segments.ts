import { addDays, newestFirst } from "../dates.ts";
import { type Company, describeCompany } from "../edgar/directory.ts";
import { describeFiling, ofForms } from "../edgar/filing-list.ts";
import { FinanceError } from "../errors.ts";
import type { TaggedReport } from "../filings/archive.ts";
import type { InlineFact } from "../filings/inline-xbrl.ts";
import { MOST_LINES } from "../filings/revenue-lines.ts";
import { isSegmentConcept, type Listing, segmentsOf } from "../filings/segments.ts";
import type { Row } from "../report/report.ts";
import { buildCalendar, type Period } from "../statements/calendar.ts";
import { fromFact, NOT_REPORTED, type Reading, sum } from "../statements/figure.ts";
import { toFact } from "../statements/printed.ts";
import { ANNUAL_FORMS, orNote, requireFilings } from "./filings.ts";
import { limit, oneOf, periods, requireOrder, ticker } from "./inputs.ts";
import { lineColumn, PERIOD_COLUMNS, PERIOD_HINTS, periodRow } from "./periods.ts";
import { financeTool } from "./tool.ts";

const MAX_PERIODS = 12;

type Rows = { rows: Row[]; notes: string[] };

/** The periods that a report breaks down. Its own dates name them, so that no other request is needed. */
function periodsOf(report: TaggedReport, kind: "annual" | "quarterly"): Period[] {
  const facts = report.facts
    .filter(({ name }) => isSegmentConcept(name))
    .map((fact) => ({ ...toFact(fact, report.filing), fy: report.fiscalYear }));
  const calendar = buildCalendar(facts)[kind];
  const periods = calendar.filter(({ start, end }) =>
    facts.some((fact) => fact.start === start && fact.end === end),
  );
  if (kind === "annual" || !report.fiscalYear) return periods;
  const yearOf = (period: Period | undefined): number => Number(period?.label.slice(-4));
  if (report.fiscalYear !== yearOf(periods[0]) - 1) return periods;
  return periods.map((period) => ({ ...period, label: period.label.slice(0, -4) + (yearOf(period) - 1) }));
}

function rowsOf(company: Company, report: TaggedReport, period: Period, { segments, notes }: Listing): Rows {
  const figure = (fact: InlineFact | undefined): Reading =>
    fact ? fromFact(toFact(fact, report.filing)) : NOT_REPORTED;
  const rows = segments.map(({ axis, name, revenue, profit, items, overlap }) => {
    const income = items
      ? sum(
          items.map(({ label }) => label).join(" + "),
          items.map(({ fact }) => figure(fact)),
        )
      : figure(profit);
    const row = periodRow(company, period, { revenue: figure(revenue), operating_income: income });
    return { ...row, fields: { ...row.fields, axis, segment: name, overlap: overlap ?? null } };
  });
  return { rows, notes: notes.map((note) => `${period.label} ${note}`) };
}

export const segmentsTool = financeTool({
  name: "get_segments",
  description:
    "Where a company's revenue and operating income come from: by business, product and geography, from its filings. " +
    "Each axis divides the same revenue, so never add across axes, nor add a row that has an overlap.",
  input: {
    ticker,
    ...periods,
    period: oneOf(["annual", "quarterly"]).default("annual").describe("annual (default) or quarterly"),
    limit: limit(2, MAX_PERIODS).describe("How many periods, newest first"),
  },
  async run(input, { edgar }) {
    const { period: kind, report_period_gte: from = "", report_period_lte: to = "9999" } = input;
    requireOrder(from, to);
    const company = await edgar.resolve(input.ticker);
    const forms = kind === "annual" ? ANNUAL_FORMS : ["10-Q"];
    const filings = await requireFilings(edgar, company, forms.join(" or "), {
      from: input.report_period_gte,
      to: input.report_period_lte && addDays(to, kind === "annual" ? 800 : 60),
      limit: input.limit + 3,
      where: ofForms(forms),
    });
    const found = new Map<string, { main: Rows; finer: Rows }>();
    const newest = (): string[] => [...found.keys()].sort(newestFirst).slice(0, input.limit);
    const names = new Map<string, string>();
    const problems: string[] = [];
    for (const filing of filings) {
      // A report holds no period that ends after it, so older ones have nothing to add.
      if ((newest()[input.limit - 1] ?? "") >= (filing.reportDate ?? addDays(filing.filed, -75))) break;
      const reading = edgar.archive.tagged(filing, isSegmentConcept, MOST_LINES);
      const report = await orNote(reading, `The ${describeFiling(filing)}`, problems);
      if (!report) continue;
      // Earlier reports have no tags either.
      if (report.facts.length === 0) break;
      const wanted = periodsOf(report, kind).filter(({ end }) => end >= from && end <= to && !found.has(end));
      for (const period of wanted.slice(0, input.limit)) {
        const { main, finer } = segmentsOf(report, period, period.currency, names);
        const rows = (listing: Listing): Rows => rowsOf(company, report, period, listing);
        if (main.segments.length + finer.segments.length > 0)
          found.set(period.end, { main: rows(main), finer: rows(finer) });
      }
    }
    const kept = newest().flatMap((end) => found.get(end) ?? []);
    // A long table is cut short, so every period's main rows come first.
    const chosen = [...kept.map(({ main }) => main), ...kept.map(({ finer }) => finer)];
    if (chosen.length === 0) {
      const none = `No ${kind} revenue by segment is tagged in the filings of ${describeCompany(company)} for those periods. Tags begin in about 2019. Try find_in_filings.`;
      throw new FinanceError(problems.join("\n") || none);
    }
    const gaps = kind === "quarterly" ? ["Fourth quarters are not filed apart, so they are not listed."] : [];
    return {
      rows: chosen.flatMap(({ rows }) => rows),
      notes: [...problems, ...chosen.flatMap(({ notes }) => notes), ...gaps],
      display: {
        title: `${describeCompany(company)}: segments, ${kind}`,
        columns: [
          { key: "axis", label: "By" },
          { key: "segment", label: "Segment" },
          ...PERIOD_COLUMNS.slice(0, 1),
          lineColumn("revenue"),
          lineColumn("operating_income"),
          { key: "overlap", label: "Overlap" },
          ...PERIOD_COLUMNS.slice(1),
        ],
        ...PERIOD_HINTS,
      },
    };
  },
});
