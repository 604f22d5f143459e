import type { Claim } from "./claims.ts";
import { timeOfPhrase } from "./dating.ts";
import { FORMULAS } from "./glossary.ts";
import { isScore } from "./phrases.ts";
import { idsOf } from "./search.ts";
import type { Facts } from "./series.ts";
import { earlier, either, latest, previous, type Time } from "./time.ts";
import { isBracketedPeer } from "./timing.ts";
import { hasUnknownName, hasUnknownVerb, hasUnknownWords, isDescribed } from "./unknown-names.ts";

const MOVES_ON = /\b(?:then|before|after|again|until|subsequent\w*|eventually|next)\b/i;

/** The lines that a figure's sentence names, and some of those before it. */
const linesNear = ({ place }: Claim, count: number): string[] =>
  (["line", "whole"] as const).flatMap((each) => place.ids(each, place.near(count)));

/** The other lines that a figure may have where its own name for one is loose, or is one of several. */
function linesBeside(claim: Claim): string[] {
  const { place, phrase, lines } = claim;
  // A name that has a figure of its own is that figure's.
  const free = place.sentence
    .filter((each) => each === phrase || !each.figure)
    .flatMap(({ groups }) => groups);
  const names = free.flatMap(({ dimension, members }) => (dimension === "line" ? members : []));
  const isHint = place.find("line")?.members.every((each) => each.isHint) && lines.length > 1;
  const others = names.filter(({ ids }) => !ids.some((id) => lines.includes(id)));
  const isTangled =
    lines.length > 1 || others.some(({ start }) => start >= phrase.start && start < phrase.end);
  return [...(isTangled ? idsOf(others) : []), ...(isHint ? [...linesNear(claim, 2), "revenue"] : [])];
}

/** The lines that a figure may have where its own words name none. */
function linesAround(facts: Facts, claim: Claim): string[] {
  const { place, phrase, figure } = claim;
  const first = place.outline.placeOf(phrase.list[0] ?? phrase) ?? place;
  if (hasUnknownName(first) || (figure.isForeign && hasUnknownWords(phrase))) return facts.lines;
  const isNew =
    place.find("line")?.isSpent &&
    phrase.role !== "comparison" &&
    (hasUnknownWords(first.phrase) || phrase.opener === "which");
  const named = isNew ? [...linesNear(claim, 3), "revenue", "net_income"] : place.ids("line");
  const made = FORMULAS.filter(
    ([, a, operator, b]) => operator !== "/" && named.includes(a) && named.includes(b),
  );
  const last = place.before.findLast(({ matched }) => matched)?.matched?.line;
  return [...named, ...made.map(([line]) => line), ...(last ? [last] : [])];
}

/** The other times that a figure may have, if it carries one over. `isEmpty` says that the results have none such. */
function otherTime({ place, phrase, time }: Claim, isEmpty: boolean): Time | undefined {
  const source = place.find("period");
  if (source?.reach === "sentence" && source.isSpent && (phrase.isRange || MOVES_ON.test(phrase.shape)))
    return (series) => series;
  // In "it dipped to $4B before recovering to $5B", the period is that of the end.
  const next = place.sentence.slice(place.before.length + 1).find(({ figure }) => figure);
  if (next && !place.names("period") && /^\W*(?:and )?(?:before|then)\b|\binto #/.test(next.shape))
    return earlier(time);
  // A "which" may be about the whole statement before it, and not its last words.
  if (phrase.opener === "which" && source?.reach === "sentence")
    return either(...place.before.map((each) => timeOfPhrase(place, each)));
  if (source && (source.reach !== "context" || !isEmpty)) return undefined;
  const phrases = place
    .near(3)
    .flatMap(place.outline.phrasesIn)
    .filter(({ figure }) => isEmpty || !figure);
  return either(isEmpty && latest, ...phrases.map((each) => timeOfPhrase(place, each)));
}

/** Whether words that were not understood may name a segment. */
function maySegment({ place, phrase }: Claim): boolean {
  const source = place.find("segment");
  const clause = [...place.before.filter((each) => each.clause === phrase.clause), phrase];
  const isLeft = source?.isSpent && !clause.some(({ lead }) => /\bits?\b/i.test(lead));
  return !place.names("segment") && (!source || !!isLeft) && clause.some(hasUnknownWords);
}

/**
 * What else a figure may be where the reading is unsure: a name is loose or carried over, or words beside it were not
 * understood. A figure that fits one of these is neither warned of nor counted as matched.
 */
export function doubtfulReadings(facts: Facts, claim: Claim, isEmpty: boolean): Claim[] {
  const [{ place, phrase, figure, form }, time] = [claim, otherTime(claim, isEmpty)];
  const lines = place.names("line") ? linesBeside(claim) : linesAround(facts, claim);
  const isShare = figure.kind === "percent" && form !== "change" && !place.names("whole");
  // In "75% to 47%" the second may be that of a company that is not named.
  const isRival =
    /^(?:to|vs|versus|against)/.test(phrase.opener) &&
    (phrase.opener === "to" ? isScore(phrase) : !place.names("period"));
  const others: (Partial<Claim> | false | undefined)[] = [
    ...[...new Set(lines)].map((line) => ({ lines: [line] })),
    time && { time },
    isBracketedPeer(place) && !place.find("base") && { time: previous(claim.time) },
    isShare && { wholes: [...place.ids("line", place.near(1)), "revenue"] },
    maySegment(claim) && { segments: [] },
    (form === "change" ? isEmpty || !claim.way : hasUnknownVerb(phrase)) && { form: "either" },
    (isRival || isDescribed(place)) && !place.names("subject") && { subjects: [] },
  ];
  return others.flatMap((other) => (other ? { ...claim, ...other } : []));
}
