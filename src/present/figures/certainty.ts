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
  if (!isOpen || !isOfOne || facts.peersOf(own.operands?.[0] ?? own).length < 2) return false;
  // An answer that names no company is about the one in the question.
  return subjects.length > 0 || String(place.outline.askedOf()) !== subjectOf(own);
}

function hasOpenSegment({ place, segments, figure }: Claim, own: Evidence, others: Evidence[]): boolean {
  const isCarried = place.find("segment")?.reach === "context";
  // "International" may be a business or a region, unless one is called just what the words say.
  const [name, more] = place.find("segment")?.members ?? [];
  const isShared =
    !more && !!name && place.outline.wordsIn(name).toLowerCase() !== own.segment?.toLowerCase();
  return (
    segments.some((each) => areTwins(each, own.segment)) ||
    (isShared &&
      others.some(({ segment }) => segment && segment !== own.segment && segments.includes(segment))) ||
    (isCarried &&
      (figure.isForeign || others.some(({ segment }) => segment && own.segment && segment !== own.segment)))
  );
}

function hasOpenLine(claim: Claim, { line = "", change, operands }: Evidence, others: Evidence[]): boolean {
  const { place, form } = claim;
  if (!linesMeant(claim).includes(line) || (!place.names("line") && !change && isCalled(claim.phrase)))
    return true;
  // After "research and overheads together", a figure is of both.
  if (!operands && (place.find("line")?.members.length ?? 0) > 1 && /together|combined/i.test(place.words))
    return true;
  // "$5B of profit, more than its capex" is no gap between the two.
  if (
    change === "gap" &&
    form !== "change" &&
    place.find("line")?.reach !== "context" &&
    !GAP.test(place.words)
  )
    return true;
  // A profit is per share only where the words say so, and EPS is diluted unless they say otherwise.
  if (line.endsWith("eps")) return others.some((each) => each.line === "net_income");
  return (place.find("line")?.reach ?? "context") === "context" && others.some((each) => each.line !== line);
}

function hasOpenPeriod({ place, phrase }: Claim, own: Evidence, others: Evidence[]): boolean {
  const { reach, isSpent, members = [], periods = [] } = place.find("period") ?? {};
  const rivals = others.filter(
    ({ line, when }) => line === own.line && when.span === own.when.span && when.order !== own.when.order,
  );
  // A year's balance is that at its end.
  if (
    periods.length === 1 &&
    periods[0]?.span === "year" &&
    own.when.span === "quarter" &&
    !pointerIn(place) &&
    phrase.list.length < 3 &&
    !phrase.isRange
  )
    return rivals.some(({ when }) => Number(when.order) > Number(own.when.order));
  // "Last quarter" is the latest, unless the writer is still in that one.
  if (periods[0]?.relative === "last")
    return rivals.some(({ when }) => Number(when.order) > Number(own.when.order));
  const isOfAnyYear = periods.length === 1 && !!periods[0]?.month && !periods[0].year && !periods[0].day;
  if (phrase.isRange || (reach !== "context" && periods[0]?.relative !== "same" && !isOfAnyYear))
    return false;
  // After "Pear (FY2024) and Plum (FY2025)", each company keeps a year of its own.
  const before = members[0] && place.outline.placeOf(members[0]);
  const years = new Set(before?.named("period").flatMap(({ period }) => period?.year ?? []));
  const isEachOwn = years.size > 1 && (before?.ids("subject").length ?? 0) > 1 && members.length > 1;
  const isUnderHeading = reach === "context" && !isSpent && !pointerIn(place) && phrase.list.length < 3;
  return (!!isSpent && isEachOwn) || (rivals.length > 0 && !isUnderHeading);
}

/** A change that is not measured from where the words before it said. */
function hasOpenBase(
  facts: Facts,
  { place }: Claim,
  { change, operands: [to, from] = [] }: Evidence,
): boolean {
  const bases = change === "yearly" && to && from ? (place.find("base")?.members ?? []) : [];
  const series: Evidence[] = (to && facts.seriesOf(to)[0]) ?? [];
  const stated = bases.flatMap((each) => startOf(place, each, () => (to ? [to] : []))(series));
  // "The latest year's rise" is that on the year before.
  const meant =
    stated.length === 0 &&
    (place.names("period") || place.find("period")?.isSpent === false) &&
    !place.headings &&
    to
      ? previous(() => [to])(series)
      : stated;
  return change === "yearly" && !!from && series.includes(from) && meant.length > 0 && !meant.includes(from);
}

/** Whether a figure's company, segment, line and period are all settled. `expected` is all that its words allow. */
export function isCertain(facts: Facts, claim: Claim, own: Evidence, expected: Evidence[]): boolean {
  const others = expected.filter((each) => {
    const factor = Math.abs(valueOf(each) / valueOf(own));
    return each.change === own.change && factor !== 1 && factor < ALIKE && factor > 1 / ALIKE;
  });
  // A level and a change of about one size would be taken for each other.
  const isOfEither =
    claim.form === "either" &&
    !!own.change &&
    expected.some(
      (each) =>
        !each.change &&
        !each.operands &&
        each.line === own.line &&
        each.kind === own.kind &&
        Math.abs(Math.log(Math.abs(valueOf(each) / valueOf(own)))) < Math.LN2,
    );
  const divisor = own.operands?.[1]?.line ?? "";
  const isOfOtherWhole =
    claim.wholes.some(isKnownLine) &&
    isKnownLine(divisor) &&
    divisor !== own.operands?.[0]?.line &&
    !claim.wholes.includes(divisor);
  return !(
    isOfEither ||
    isOfOtherWhole ||
    hasOpenSubject(facts, claim, own) ||
    hasOpenSegment(claim, own, others) ||
    hasOpenLine(claim, own, others) ||
    hasOpenPeriod(claim, own, others) ||
    hasOpenBase(facts, claim, own)
  );
}
