import type { Claim } from "./claims.ts";
import { otherTime } from "./doubtful-times.ts";
import { FORMULAS } from "./formulas.ts";
import { contains } from "./layout.ts";
import type { Dimension, Mention } from "./names.ts";
import { isScore } from "./phrases.ts";
import type { Place } from "./place.ts";
import { idsOf } from "./search.ts";
import type { Facts } from "./series.ts";
import { either, highest, latest, lowest, previous, reported } from "./time.ts";
import { isBracketedPeer } from "./timing.ts";
import {
  hasUnknownHeading,
  hasUnknownName,
  hasUnknownVerb,
  hasUnknownWords,
  isDescribed,
} from "./unknown-names.ts";

/** Why a reading is in doubt: the results have nothing that it could be, or nothing of about the figure's size. */
export type Doubt = { isEmpty: boolean; isAstray: boolean };

/** The lines that a figure's sentence names, and some of those before it. */
const linesNear = ({ place }: Claim, count: number): string[] =>
  (["line", "whole"] as const).flatMap((each) => place.ids(each, place.near(count)));

/** The other lines that a figure may have where its own name for one is loose, or is one of several. */
function linesBeside(claim: Claim): string[] {
  const { place, phrase, lines } = claim;
  const names = unspent(place, "line");
  const isHint = place.find("line")?.members.every((each) => each.isHint) && lines.length > 1;
  const others = names.filter(({ ids }) => !ids.some((id) => lines.includes(id)));
  const isTangled = lines.length > 1 || others.some((each) => contains(phrase, each));
  return [...(isTangled ? idsOf(others) : []), ...(isHint ? [...linesNear(claim, 2), "revenue"] : [])];
}

/** The lines that a figure may have where its own words name none. */
function linesAround(facts: Facts, claim: Claim, { isAstray }: Doubt): string[] {
  const { place, phrase, figure } = claim;
  const first = place.outline.placeOf(phrase.list[0] ?? phrase) ?? place;
  const isCalledOther = hasUnknownName(first) || (figure.isForeign && hasUnknownWords(phrase));
  if (hasUnknownHeading(place) || (isAstray && isCalledOther)) return facts.lines;
  const isNew =
    isAstray ||
    (place.find("line")?.isSpent &&
      phrase.role !== "comparison" &&
      (hasUnknownWords(first.phrase) || phrase.opener === "which"));
  const named = isNew ? [...linesNear(claim, 3), "revenue", "net_income"] : place.ids("line");
  const made = FORMULAS.filter(
    ([, a, operator, b]) => operator !== "/" && named.includes(a) && named.includes(b),
  );
  const last = place.before.findLast(({ matched }) => matched)?.matched?.line;
  return [...named, ...made.map(([line]) => line), ...(last ? [last] : [])];
}

/** The names in a figure's sentence and some before, but for those that have another figure of their own. */
function unspent({ outline, near, phrase }: Place, dimension: Dimension, before = 0): Mention[] {
  const phrases = near(before).flatMap(outline.phrasesIn);
  const groups = phrases.flatMap((each) => (each === phrase || !each.figure ? each.groups : []));
  return groups.flatMap((group) => (group.dimension === dimension ? group.members : []));
}

/** "It" is taken for the company that the text was about, but may be the last that was named. */
function lastNamed(place: Place): string[] {
  const named = place.named("subject", place.near(1).reverse());
  return named.findLast(({ start }) => start < place.phrase.start)?.ids ?? [""];
}

/** Whether words that were not understood may name a segment. */
function maySegment({ place, phrase }: Claim): boolean {
  const source = place.find("segment");
  const clause = [...place.before.filter((each) => each.clause === phrase.clause), phrase];
  const isLeft = source?.isSpent && !clause.some(({ lead }) => /\bits?\b/i.test(lead));
  return !place.names("segment") && (!source || !!isLeft) && clause.some(hasUnknownWords);
}

/** Names to try in place of a claim's own. False or undefined where there is no doubt. */
type Change = Partial<Claim> | false | undefined;

/** Whether a figure is set against another. In "75% to 47%" the second may be that of a company that is not named. */
const isRival = ({ place, phrase }: Claim): boolean =>
  phrase.opener === "to"
    ? isScore(phrase)
    : /^(?:to|vs|versus|against)/.test(phrase.opener) && !place.names("period");

function otherLines(facts: Facts, claim: Claim, doubt: Doubt): Change[] {
  const { place, time } = claim;
  const lines = place.names("line") ? linesBeside(claim) : linesAround(facts, claim, doubt);
  const mayBeLatest = doubt.isEmpty && !place.names("period");
  return [...new Set(lines)].map((line) => ({
    lines: [line],
    time: mayBeLatest ? either(time, latest) : time,
  }));
}

function otherTimes(facts: Facts, claim: Claim, doubt: Doubt): Change[] {
  const { place } = claim;
  const time = otherTime(facts, claim, doubt);
  return [time && { time }, isBracketedPeer(place) && !place.find("base") && { time: previous(claim.time) }];
}

function otherWholes({ place, phrase, figure, form }: Claim, { isAstray }: Doubt): Change[] {
  const isShare = figure.kind === "percent" && form !== "change" && !place.names("whole");
  const wholes = [
    ...place.ids("line", place.near(isAstray ? 2 : 1)),
    ...place.ids("whole", place.near(1)),
    "revenue",
    ...(place.words.includes("of the total") ? ["assets"] : []),
  ];
  // "20% to 22% of sales" may be a range.
  const mayBeRange = isScore(phrase) && phrase.list[1]?.opener === "to";
  return [
    isShare && { wholes },
    mayBeRange && { time: either(highest(reported), lowest(reported)), wholes: place.ids("whole") },
  ];
}

function otherSegments(claim: Claim, { isAstray }: Doubt): Change[] {
  const { place, segments } = claim;
  const unused = unspent(place, "segment", 1).filter(
    (each) => !place.find("segment")?.members.includes(each),
  );
  return [
    maySegment(claim) && { segments: [] },
    isAstray && { segments: [...segments, ...idsOf(unused)] },
    isRival(claim) &&
      !place.names("segment") && { segments: [...segments, ...place.ids("segment", place.near(1))] },
  ];
}

function otherSubjects(claim: Claim, { isAstray }: Doubt): Change[] {
  const { place, phrase } = claim;
  if (place.names("subject")) return [];
  const near = phrase.role === "comparison" ? ["", ...place.ids("subject", place.near(1))] : lastNamed(place);
  const mayBeAny = isRival(claim) || isDescribed(place) || (phrase.list[1]?.opener === "to" && isAstray);
  return [isAstray && { subjects: near }, mayBeAny && { subjects: [] }];
}

/**
 * What else a figure may be where the reading is unsure: a name is loose or carried over, or words beside it were not
 * understood. A figure that fits one of these is neither warned of nor counted as matched.
 */
export function doubtfulReadings(facts: Facts, claim: Claim, doubt: Doubt): Claim[] {
  const isFormOpen = doubt.isAstray || (claim.form === "change" ? !claim.way : hasUnknownVerb(claim.phrase));
  const changes: Change[] = [
    ...otherLines(facts, claim, doubt),
    ...otherTimes(facts, claim, doubt),
    ...otherWholes(claim, doubt),
    ...otherSegments(claim, doubt),
    ...otherSubjects(claim, doubt),
    isFormOpen && { form: "either" },
  ];
  return changes.flatMap((change) => (change ? { ...claim, ...change } : []));
}
