import { Decimal } from "decimal.js";
import { daysBetween } from "../dates.ts";
import { type Period, yearBefore } from "../statements/calendar.ts";
import { derive, divide, gap, isFigure, type Reading, sum } from "../statements/figure.ts";
import type { Financials } from "../statements/financials.ts";

export type Measure = (financials: Financials, period: Period) => Reading;

/** A measure for an earlier period, unless the company has changed its currency or its make-up between the two. */
export function comparable(
  financials: Financials,
  measure: Measure,
  period: Period,
  other: Period | undefined,
): Reading {
  if (!other) return gap("the period a year before is not reported");
  if (other.currency !== period.currency) return gap("not meaningful: the reporting currency changed");
  const earlier = measure(financials, other);
  if (!isFigure(earlier)) return earlier;
  const isRecast = (reading: Reading): boolean =>
    isFigure(reading) &&
    reading.facts.some(({ recast = "" }) => earlier.facts.every(({ filed }) => filed < recast));
  const periods = financials.calendar[period.kind];
  for (
    let each: Period | undefined = period;
    each && each.end > other.end;
    each = yearBefore(periods, each)
  ) {
    // Revenue tells a change of business from the correction of one line.
    if (isRecast(measure(financials, each)) && isRecast(financials.read("revenue", each)))
      return gap(`not comparable: ${each.label} was recast, and ${other.label} was not`);
  }
  return earlier;
}

/** The same period a year before, so that seasons cancel out. */
const lastYears = (financials: Financials, measure: Measure, period: Period): Reading =>
  comparable(financials, measure, period, yearBefore(financials.calendar[period.kind], period));

export const change =
  (measure: Measure): Measure =>
  (financials, period) =>
    sum(
      "this period − a year before",
      [measure(financials, period)],
      [lastYears(financials, measure, period)],
    );

export const growth =
  (measure: Measure): Measure =>
  (financials, period) => {
    const times = divide(
      "this period / a year before",
      measure(financials, period),
      lastYears(financials, measure, period),
    );
    if (!isFigure(times)) return times;
    const arithmetic = `${times.derived?.arithmetic} − 1`;
    return derive("this period / a year before − 1", arithmetic, times.value.minus(1), [times]);
  };

export const compoundGrowth =
  (measure: Measure, years: number): Measure =>
  (financials, period) => {
    const start = financials.calendar[period.kind].find(
      ({ end }) => Math.abs(daysBetween(end, period.end) - years * 365.25) < 15,
    );
    if (!start) return gap(`the period ${years} years before is not reported`);
    const ratio = `this period / ${years} years before`;
    const times = divide(ratio, measure(financials, period), comparable(financials, measure, period, start));
    if (!isFigure(times)) return times;
    if (times.value.isNegative()) return gap("not meaningful: the amount turned negative");
    const rate = times.value.pow(Decimal.div(1, years)).minus(1);
    return derive(
      `(${ratio}) ^ (1 / ${years}) − 1`,
      `(${times.derived?.arithmetic}) ^ (1 / ${years}) − 1`,
      rate,
      [times],
    );
  };
