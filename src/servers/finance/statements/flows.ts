import { daysBetween } from "../dates.ts";
import { describeFiling } from "../edgar/filing-list.ts";
import { type Calendar, endingBefore, isYear, type Period, yearBefore } from "./calendar.ts";
import { near } from "./checks.ts";
import type { Fact, Facts } from "./facts.ts";
import { fromFact, isFigure, NOT_REPORTED, orElse, type Reading, sum, withNote } from "./figure.ts";
import { best, differs, fromSameForm, onePerFiling, RECAST, withHistory } from "./reported.ts";

/**
 * A total can be restated, or move to a wider concept, while its first part never is. Subtracting one
 * from the other would put the whole change into the last quarter, so the matching total is used.
 */
function totalOnBasisOf(parts: Fact[], allTotals: Fact[], slack: number): Reading {
  const totals = fromSameForm(allTotals);
  const [part, ...olderParts] = onePerFiling(fromSameForm(parts));
  if (!part || !totals[0]) return best(totals);
  const alike = totals.filter(({ concept }) => concept === part.concept);
  const candidates = alike.length > 0 ? alike : onePerFiling(totals);
  const matching = olderParts.some(({ val }) => differs(val, part.val))
    ? (candidates.findLast(({ filed }) => filed >= part.filed) ?? candidates[0])
    : (candidates.find(({ filed }) => filed <= part.filed) ?? candidates.at(-1));
  if ((withHistory(part, parts).facts[0]?.recast ?? "") > totals[0].filed)
    return withNote(
      best(totals),
      "may mix two bases, as an earlier part of the total has since been restated",
    );
  if (!matching || !differs(matching.val, totals[0].val) || near(matching.val, totals[0].val, slack))
    return best(totals);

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
  // Most concepts that a rule asks for are ones that the filer never uses.
  if (!facts.has(names)) return NOT_REPORTED;
  const versions = (start: string, end: string): Fact[] =>
    facts.versions(names, { start, end }, period.currency, isYear(daysBetween(start, end)));
  const previous = (quarter: Period): Period | undefined =>
    quarter.start > quarter.yearStart ? endingBefore(calendar.quarterly, quarter.start) : undefined;

  function yearToDate(quarter: Period | undefined, choose = best): Reading {
    if (!quarter) return NOT_REPORTED;
    return orElse(choose(versions(quarter.yearStart, quarter.end)), () =>
      sum("sum of quarters", [
        yearToDate(previous(quarter), choose),
        choose(versions(quarter.start, quarter.end)),
      ]),
    );
  }

  /** Chooses among versions the one that `earlier` can be taken from. */
  function onBasisOf(earlier: Reading, slack = 0): typeof best {
    const part = isFigure(earlier) ? earlier.facts[0] : undefined;
    return (totals) => totalOnBasisOf(part?.start ? versions(part.start, part.end) : [], totals, slack);
  }

  function quarterByDifference(): Reading {
    const earlier = yearToDate(previous(period));
    if (!isFigure(earlier)) return earlier;
    const formula = period.endsYear
      ? "year − nine months"
      : "year to date − the quarter before's year to date";
    return sum(formula, [onBasisOf(earlier)(versions(period.yearStart, period.end))], [earlier]);
  }

  function trailingYear(): Reading {
    const quarter = calendar.quarterly.find(({ end }) => end === period.end);
    const lastYear = endingBefore(calendar.annual, period.yearStart);
    if (!quarter || !lastYear) return NOT_REPORTED;
    const earlier = yearToDate(yearBefore(calendar.quarterly, quarter));
    // Over twelve months a small correction matters less than using the corrected figures.
    const choose = onBasisOf(earlier, RECAST);
    return sum(
      "last year + year to date − last year's year to date",
      [choose(versions(lastYear.start, lastYear.end)), yearToDate(quarter, choose)],
      [earlier],
    );
  }

  return orElse(best(versions(period.start, period.end)), () => {
    if (period.kind === "quarterly") return quarterByDifference();
    return period.endsYear ? NOT_REPORTED : trailingYear();
  });
}
