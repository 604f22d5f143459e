import { areTwins } from "./aliases.ts";
import type { Claim } from "./claims.ts";
import type { Evidence } from "./evidence.ts";
import { isKnownLine } from "./glossary.ts";
import { isScore } from "./phrases.ts";
import { type Facts, subjectOf, valueOf } from "./series.ts";
import { pointerIn } from "./timing.ts";
import { isDescribed } from "./unknown-names.ts";
import { GAP, suggestsChange } from "./wording.ts";

/** A figure counts as matched only if its words would not have passed another value in its place. */

/** Values further apart than this factor would not be taken for each other. */
const ALIKE = 4;

function hasOpenSubject(facts: Facts, { place, phrase, subjects }: Claim, own: Evidence): boolean {
  const isOfOne = isKnownLine(own.line ?? "") && new Set(own.operands?.map(subjectOf)).size < 2;
  // "Pear wins, $9B to $2B" may be two companies or two years.
  const isUntold =
    isScore(phrase) &&
    phrase.list[1]?.opener === "to" &&
    !suggestsChange(place.context) &&
    !place.find("base") &&
    place.named("subject").length < 2;
  const isOpen = subjects.length === 0 || isUntold || (isDescribed(place) && !place.names("subject"));
  if (!isOpen || !isOfOne || facts.peersOf(own).length < 2) return false;
  // An answer that names no company is about the one in the question.
  return subjects.length > 0 || String(place.outline.askedOf()) !== subjectOf(own);
}

function hasOpenSegment({ place, segments }: Claim, own: Evidence, others: Evidence[]): boolean {
  const isCarried = place.find("segment")?.reach === "context";
  return (
    segments.some((each) => areTwins(each, own.segment)) ||
    (isCarried && others.some(({ segment }) => segment && own.segment && segment !== own.segment))
  );
}

function hasOpenLine({ place, form }: Claim, { line = "", change }: Evidence, others: Evidence[]): boolean {
  // "$5B of profit, more than its capex" is no gap between the two.
  if (change === "gap" && form !== "change" && place.names("line") && !GAP.test(place.words)) return true;
  // A profit is per share only where the words say so, and EPS is diluted unless they say otherwise.
  if (line.endsWith("eps")) return others.some((each) => each.line === "net_income");
  return (place.find("line")?.reach ?? "context") === "context" && others.some((each) => each.line !== line);
}

function hasOpenPeriod({ place, phrase }: Claim, own: Evidence, others: Evidence[]): boolean {
  const { reach, isSpent, members = [], periods = [] } = place.find("period") ?? {};
  const rivals = others.filter(
    ({ line, when }) => line === own.line && when.span === own.when.span && when.order !== own.when.order,
  );
  // "Last quarter" is the latest, unless the writer is still in that one.
  if (periods[0]?.relative === "last")
    return rivals.some(({ when }) => Number(when.order) > Number(own.when.order));
  if (phrase.isRange || (reach !== "context" && periods[0]?.relative !== "same")) return false;
  // After "Pear (FY2024) and Plum (FY2025)", each company keeps a year of its own.
  const before = members[0] && place.outline.placeOf(members[0]);
  const years = new Set(before?.named("period").flatMap(({ period }) => period?.year ?? []));
  const isEachOwn = years.size > 1 && (before?.ids("subject").length ?? 0) > 1 && members.length > 1;
  const isUnderHeading = reach === "context" && !isSpent && !pointerIn(place) && phrase.list.length < 3;
  return (!!isSpent && isEachOwn) || (rivals.length > 0 && !isUnderHeading);
}

/** Whether a figure's company, segment, line and period are all settled. `expected` is all that its words allow. */
export function isCertain(facts: Facts, claim: Claim, own: Evidence, expected: Evidence[]): boolean {
  const others = expected.filter((each) => {
    const factor = Math.abs(valueOf(each) / valueOf(own));
    return each.change === own.change && factor !== 1 && factor < ALIKE && factor > 1 / ALIKE;
  });
  return !(
    hasOpenSubject(facts, claim, own) ||
    hasOpenSegment(claim, own, others) ||
    hasOpenLine(claim, own, others) ||
    hasOpenPeriod(claim, own, others)
  );
}
