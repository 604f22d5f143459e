import { areTwins } from "./aliases.ts";
import type { Claim } from "./claims.ts";
import { startOf } from "./dating.ts";
import type { Evidence } from "./evidence.ts";
import { isKnownLine } from "./glossary.ts";
import { linesMeant } from "./lines.ts";
import { isScore } from "./phrases.ts";
import { type Facts, subjectOf, valueOf } from "./series.ts";
import { previous } from "./time.ts";
import { pointerIn } from "./timing.ts";
import { isCalled, isDescribed } from "./unknown-names.ts";
import { GAP, suggestsChange } from "./wording.ts";

/** A figure counts as matched only if its words would not have passed another value in its place. */

/** Values further apart than these factors would not be taken for each other: two of one kind, and a level and a change. */
const CONFUSABLE = { values: 4, forms: 2 };
const TOGETHER = /together|combined/i;

function isWithin(factor: number, a: Evidence, b: Evidence): boolean {
  const ratio = Math.abs(valueOf(a) / valueOf(b));
  return ratio < factor && ratio > 1 / factor;
}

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
  if (!isOpen || !isOfOne || facts.peersOf(own.operands?.[0] ?? own).length < 2) return false;
  // An answer that names no company is about the one in the question.
  return subjects.length > 0 || String(place.outline.askedOf()) !== subjectOf(own);
}

function hasOpenSegment({ place, segments, figure }: Claim, own: Evidence, others: Evidence[]): boolean {
  const isCarried = place.find("segment")?.reach === "context";
  // "International" may be a business or a region, unless one is called just what the words say.
  const [name, more] = place.find("segment")?.members ?? [];
  const isLoose = !more && !!name && place.outline.wordsIn(name).toLowerCase() !== own.segment?.toLowerCase();
  const rivals = others.flatMap(({ segment }) => (segment && segment !== own.segment ? segment : []));
  if (segments.some((each) => areTwins(each, own.segment))) return true;
  if (isLoose && rivals.some((each) => segments.includes(each))) return true;
  return isCarried && (figure.isForeign || (!!own.segment && rivals.length > 0));
}

function hasOpenLine(claim: Claim, { line = "", change, operands }: Evidence, others: Evidence[]): boolean {
  const { place, form } = claim;
  const { reach = "context", members = [] } = place.find("line") ?? {};
  const isCalledOther = !place.names("line") && !change && isCalled(claim.phrase);
  // After "research and overheads together", a figure is of both.
  const isOnlyPart = !operands && members.length > 1 && TOGETHER.test(place.words);
  // "$5B of profit, more than its capex" is no gap between the two.
  const isUnaskedGap =
    change === "gap" &&
    form !== "change" &&
    place.find("line")?.reach !== "context" &&
    !GAP.test(place.words);
  if (!linesMeant(claim).includes(line) || isCalledOther || isOnlyPart || isUnaskedGap) return true;
  // A profit is per share only where the words say so, and EPS is diluted unless they say otherwise.
  if (line.endsWith("eps")) return others.some((each) => each.line === "net_income");
  return reach === "context" && others.some((each) => each.line !== line);
}

function hasOpenPeriod({ place, phrase }: Claim, own: Evidence, others: Evidence[]): boolean {
  const { reach, isSpent, members = [], periods = [] } = place.find("period") ?? {};
  const rivals = others.filter(
    ({ line, when }) => line === own.line && when.span === own.when.span && when.order !== own.when.order,
  );
  const only = periods.length === 1 ? periods[0] : undefined;
  const isPicked = !!pointerIn(place) || phrase.list.length > 2;
  // A year's balance is that at its end, and "last quarter" is the latest unless the writer is still in that one.
  const isYearEnd = only?.span === "year" && own.when.span === "quarter" && !isPicked && !phrase.isRange;
  if (isYearEnd || periods[0]?.relative === "last")
    return rivals.some(({ when }) => Number(when.order) > Number(own.when.order));
  const isOfAnyYear = !!only?.month && !only.year && !only.day;
  if (phrase.isRange || (reach !== "context" && periods[0]?.relative !== "same" && !isOfAnyYear))
    return false;
  // After "Pear (FY2024) and Plum (FY2025)", each company keeps a year of its own.
  const before = members[0] && place.outline.placeOf(members[0]);
  const years = new Set(before?.named("period").flatMap(({ period }) => period?.year ?? []));
  const isEachOwn = years.size > 1 && (before?.ids("subject").length ?? 0) > 1 && members.length > 1;
  const isUnderHeading = reach === "context" && !isSpent && !isPicked;
  return (!!isSpent && isEachOwn) || (rivals.length > 0 && !isUnderHeading);
}

/** A change that is not measured from where the words before it said. */
function hasOpenBase(
  facts: Facts,
  { place }: Claim,
  { change, operands: [to, from] = [] }: Evidence,
): boolean {
  if (change !== "yearly" || !to || !from) return false;
  const series: Evidence[] = facts.seriesOf(to)[0] ?? [];
  const end = (): Evidence[] => [to];
  const stated = (place.find("base")?.members ?? []).flatMap((each) => startOf(place, each, end)(series));
  // "The latest year's rise" is that on the year before.
  const isDated = (place.names("period") || place.find("period")?.isSpent === false) && !place.headings;
  const meant = stated.length === 0 && isDated ? previous(end)(series) : stated;
  return series.includes(from) && meant.length > 0 && !meant.includes(from);
}

/** A change where the words allow a level too, and that is of about the same size. */
function hasOpenForm({ form }: Claim, own: Evidence, expected: Evidence[]): boolean {
  const isLevel = ({ change, operands, line, kind }: Evidence): boolean =>
    !change && !operands && line === own.line && kind === own.kind;
  return (
    form === "either" &&
    !!own.change &&
    expected.some((each) => isLevel(each) && isWithin(CONFUSABLE.forms, each, own))
  );
}

/** A share of another line than the one that the words name. */
function hasOpenWhole({ wholes }: Claim, { operands: [part, whole] = [] }: Evidence): boolean {
  const divisor = whole?.line ?? "";
  return (
    wholes.some(isKnownLine) && isKnownLine(divisor) && divisor !== part?.line && !wholes.includes(divisor)
  );
}

/** Whether a figure's company, segment, line and period are all settled. `expected` is all that its words allow. */
export function isCertain(facts: Facts, claim: Claim, own: Evidence, expected: Evidence[]): boolean {
  const others = expected.filter(
    (each) =>
      each.change === own.change &&
      Math.abs(valueOf(each)) !== Math.abs(valueOf(own)) &&
      isWithin(CONFUSABLE.values, each, own),
  );
  return !(
    hasOpenForm(claim, own, expected) ||
    hasOpenWhole(claim, own) ||
    hasOpenSubject(facts, claim, own) ||
    hasOpenSegment(claim, own, others) ||
    hasOpenLine(claim, own, others) ||
    hasOpenPeriod(claim, own, others) ||
    hasOpenBase(facts, claim, own)
  );
}
