import { greatest } from "d3-array";
import { groupBy } from "../../lists.ts";
import { addDays, daysBetween, newestFirst } from "../dates.ts";
import { type Fact, isAnnualForm } from "./facts.ts";

export const PERIOD_KINDS = ["annual", "quarterly", "ttm"] as const;
type PeriodKind = (typeof PERIOD_KINDS)[number];

export interface Period {
  kind: PeriodKind;
  start: string;
  end: string;
  currency: string;
  /** The first day of the fiscal year in which the period ends. */
  yearStart: string;
  endsYear: boolean;
  /** Such as `FY2025` or `Q3 FY2025`. */
  label: string;
}

/** Each list is newest first. */
export type Calendar = Record<PeriodKind, Period[]>;

interface Duration {
  start: string;
  end: string;
  days: number;
  facts: Fact[];
}

// Years of 52 or 53 weeks drift, and quarters run from 12 to 17 weeks, so only length tells them apart.
const isQuarter = (days: number): boolean => days >= 70 && days <= 120;
export const isYear = (days: number): boolean => days >= 330 && days <= 420;

function commonest<Value>(values: Value[]): Value | undefined {
  const alike = groupBy(values, (value) => value);
  return greatest(alike, (each) => each.length)?.[0];
}

/** The distinct stretches of time that the facts cover: newest first, then the most often reported. */
function durationsOf(facts: Fact[]): Duration[] {
  const durations = groupBy(facts, ({ start, end }) => start + end).flatMap((same) => {
    const [{ start, end }] = same;
    return start ? { start, end, days: daysBetween(start, end) + 1, facts: same } : [];
  });
  return durations.sort((a, b) => newestFirst(a.end, b.end) || b.facts.length - a.facts.length);
}

/** Of several with about the same end, keeps the one that most facts agree on. */
function distinct(durations: Duration[]): Duration[] {
  const kept: Duration[] = [];
  for (const next of durations.toSorted((a, b) => newestFirst(a.end, b.end))) {
    const last = kept.at(-1);
    if (!last || daysBetween(next.end, last.end) > 7) kept.push(next);
    else if (next.facts.length > last.facts.length) kept[kept.length - 1] = next;
  }
  return kept;
}

/** Quarters that are reported alone, and those that lie between two totals with the same start. */
function quartersOf(durations: Duration[]): Duration[] {
  const reported = durations.filter(({ days }) => isQuarter(days));
  const ends = new Set(reported.map(({ end }) => end));
  const implied = durations.flatMap((longer) => {
    if (ends.has(longer.end)) return [];
    const shorter = durations.find(
      ({ start, days }) => start === longer.start && isQuarter(longer.days - days),
    );
    return shorter ? [{ ...longer, start: addDays(shorter.end, 1), days: longer.days - shorter.days }] : [];
  });
  return distinct([...reported, ...implied]);
}

/** A year that ends in the first days of January belongs to the December before. */
const yearEnding = (end: string): number => Number(addDays(end, -7).slice(0, 4));

/**
 * Some companies name a year that ends in January after the year it began. Any one filing's `fy` can
 * be wrong, so the last three annual reports vote.
 */
function namingOffset(years: Duration[]): number {
  const votes = years.slice(0, 3).map(({ end, facts }) => {
    const own = facts.find((fact) => isAnnualForm(fact.form) && daysBetween(end, fact.filed) < 300);
    return own?.fy === yearEnding(end) - 1 && end.slice(5) < "04" ? -1 : 0;
  });
  return commonest(votes) ?? 0;
}

/** Works out a company's fiscal periods from the dates of lines that every report has. */
export function buildCalendar(facts: Fact[]): Calendar {
  const durations = durationsOf(facts);
  const years = distinct(
    durations.filter((each) => isYear(each.days) && each.facts.some((fact) => isAnnualForm(fact.form))),
  );
  const offset = namingOffset(years);
  // A translation into dollars covers only the latest year, so the real currency has the most facts.
  const newest = durations[0]?.facts[0]?.accn;
  const usual = commonest(facts.filter((fact) => fact.accn === newest).map((fact) => fact.unit));
  const currencyOf = (duration: Duration): string => {
    const units = duration.facts.map((fact) => fact.unit);
    return units.find((unit) => unit === usual) ?? commonest(units) ?? "";
  };

  function yearStartOf({ start, end }: Duration): string {
    const within = years.find((year) => year.start <= end && end <= year.end);
    if (within) return within.start;
    const before = years.find((year) => year.end < end);
    if (before && daysBetween(before.end, end) < 330) return addDays(before.end, 1);
    const toDate = durations.filter((each) => each.end === end && each.days < 330);
    return toDate.map((each) => each.start).sort()[0] ?? start;
  }

  const annual = years.map((year): Period => {
    const { start, end } = year;
    const [label, currency] = [`FY${yearEnding(end) + offset}`, currencyOf(year)];
    return { kind: "annual", start, end, currency, yearStart: start, endsYear: true, label };
  });
  const quarterly = quartersOf(durations).map((quarter): Period => {
    const { start, end } = quarter;
    const yearStart = yearStartOf(quarter);
    const number = Math.round(daysBetween(yearStart, end) / 91);
    const label = `Q${number} FY${yearEnding(addDays(yearStart, 364)) + offset}`;
    const endsYear = years.some((year) => year.end === end);
    return { kind: "quarterly", start, end, currency: currencyOf(quarter), yearStart, endsYear, label };
  });
  const trailing = quarterly.flatMap((quarter) => {
    const before = quarter.endsYear ? undefined : yearBefore(quarterly, quarter);
    return before ? [{ ...quarter, start: addDays(before.end, 1) }] : [];
  });
  const ttm = [...annual, ...trailing]
    .map((period): Period => ({ ...period, kind: "ttm", label: `TTM ${period.label}` }))
    .sort((a, b) => newestFirst(a.end, b.end));
  return { annual, quarterly, ttm };
}

/** The period among `periods` that ended a year before this one. */
export function yearBefore(periods: Period[], period: Period): Period | undefined {
  const earliest = addDays(period.end, -380);
  const latest = addDays(period.end, -350);
  return periods.find(({ end }) => end >= earliest && end <= latest);
}

/** The period among `periods` that ended just before `date`. */
export function endingBefore(periods: Period[], date: string): Period | undefined {
  const earliest = addDays(date, -4);
  return periods.find(({ end }) => end >= earliest && end <= date);
}
