import { daysBetween } from "../dates.ts";
import { describeFiling } from "../edgar/filing-list.ts";
import { type Calendar, endingBefore, isYear, type Period, yearBefore } from "./calendar.ts";
import type { Fact, Facts } from "./facts.ts";
import { fromFact, isFigure, NOT_REPORTED, orElse, type Reading, sum } from "./figure.ts";
import { best, differs, fromSameForm, onePerFiling } from "./reported.ts";

/**
 * A total can be restated, or move to a wider concept, while its first part never is. Subtracting one
 * from the other would put the whole change into the last quarter, so the matching total is used.
 */
function totalOnBasisOf(parts: Fact[], allTotals: Fact[]): Reading {
  const totals = fromSameForm(allTotals);
  const [part, ...olderParts] = onePerFiling(fromSameForm(parts));
  if (!part || !totals[0]) return best(totals);
  const alike = totals.filter(({ concept }) => concept === part.concept);
  const candidates = alike.length > 0 ? alike : onePerFiling(totals);
  const matching = olderParts.some(({ val }) => differs(val, part.val))
    ? candidates[0]
    : (candidates.find(({ filed }) => filed <= part.filed) ?? candidates.at(-1));
  if (!matching || !differs(matching.val, totals[0].val)) return best(totals);

  return fromFact(matching, [
    `uses the total in the ${describeFiling(matching)}, which is on the earlier quarters' basis`,
  ]);
}

/** Reads an amount that builds up over time, such as revenue, for periods that no filing reports alone. */
export function readFlow(
  facts: Facts,
  calendar: Calendar,
  names: readonly string[],
  period: Period,
): Reading {
  const versions = (start: string, end: string): Fact[] =>
    facts.versions(names, { start, end }, period.currency, isYear(daysBetween(start, end)));
  const previous = (quarter: Period): Period | undefined =>
    quarter.start > quarter.yearStart ? endingBefore(calendar.quarterly, quarter.start) : undefined;

  function yearToDate(quarter: Period | undefined): Reading {
    if (!quarter) return NOT_REPORTED;
    return orElse(best(versions(quarter.yearStart, quarter.end)), () =>
      sum("sum of quarters", [yearToDate(previous(quarter)), best(versions(quarter.start, quarter.end))]),
    );
  }

  function quarterByDifference(): Reading {
    const earlier = yearToDate(previous(period));
    if (!isFigure(earlier)) return earlier;
    const formula = period.endsYear
      ? "year − nine months"
      : "year to date − the quarter before's year to date";
    const [part] = earlier.facts;
    const parts = part?.start ? versions(part.start, part.end) : [];
    return sum(formula, [totalOnBasisOf(parts, versions(period.yearStart, period.end))], [earlier]);
  }

  function trailingYear(): Reading {
    const quarter = calendar.quarterly.find(({ end }) => end === period.end);
    const lastYear = endingBefore(calendar.annual, period.yearStart);
    if (!quarter || !lastYear) return NOT_REPORTED;
    return sum(
      "last year + year to date − last year's year to date",
      [best(versions(lastYear.start, lastYear.end)), yearToDate(quarter)],
      [yearToDate(yearBefore(calendar.quarterly, quarter))],
    );
  }

  return orElse(best(versions(period.start, period.end)), () => {
    if (period.kind === "quarterly") return quarterByDifference();
    return period.endsYear ? NOT_REPORTED : trailingYear();
  });
}
