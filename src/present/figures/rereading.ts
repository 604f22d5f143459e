import { candidatesFor } from "./candidates.ts";
import { type Claim, otherReadings } from "./claims.ts";
import { doubtfulReadings } from "./doubts.ts";
import type { Evidence } from "./evidence.ts";
import { isAstray, matching } from "./matching.ts";
import type { Facts } from "./series.ts";
import { roundsTo } from "./value.ts";
import { isTaken, passes, unlessChance } from "./verdict.ts";
import { isWhatIf } from "./wording.ts";
import { fromNames, fromNeighbours, fromSomeParts, isPrecise } from "./workings.ts";

/** Finds what a figure is if it was misread. `expected` is what its words allow, and `hits` are the reported values that round to it. */
export type Reading = { claim: Claim; expected: Evidence[]; hits: Evidence[] };

/** Words that suggest arithmetic which a sentence does not spell out. */
const LEFT_OVER = /spare|left|remain/;
const SUBTRACTED = /¶ (?:less|minus) ¶/;
const ADJUSTED =
  /\bwould\b|\btreat|\b(?:net of|including|excluding|without) (?:it|them|that|those)\b|\b(?:counting|adding)\b|\bless \W?\d/i;

function foundUnder(facts: Facts, { claim, hits }: Reading, other: Claim): Evidence[] {
  const found = matching(facts, other, candidatesFor(facts, other, hits)).filter(passes);
  return found.map(({ evidence }) => evidence).filter((each) => !isTaken(claim, each));
}

/** A reading that gives nothing, or what an earlier figure was said to be, may have carried over the wrong name. */
export function reread(facts: Facts, reading: Reading): Evidence | undefined {
  const { claim, expected } = reading;
  const isRepeat = expected.some((each) => isTaken(claim, each)) || isWhatIf(claim.phrase.lead);
  if (!isPrecise(claim) || (expected.length > 0 && !isRepeat)) return undefined;
  return otherReadings(claim)
    .flatMap((other) => foundUnder(facts, reading, other))
    .find(({ operands }) => isRepeat || operands);
}

/** "Excluding it", "$2B to spare" and "profit less capex" work on what is named nearby. */
const isAdjusted = ({ place, phrase }: Claim): boolean =>
  ADJUSTED.test(place.words) ||
  /spare|left/.test(phrase.tail) ||
  place.sentence.some(({ shape }) => SUBTRACTED.test(shape));

/** The last tries before a warning. `isMistaken` says that the results have the number, with only one thing wrong. */
export function doubted(facts: Facts, reading: Reading, isMistaken: boolean): Evidence | undefined {
  const { claim, expected } = reading;
  const doubt = { isEmpty: expected.length === 0, isAstray: isAstray(claim, expected) };
  for (const other of doubtfulReadings(facts, claim, doubt)) {
    // These must leave work over for the figures to come.
    if (facts.isHalfSpent) return undefined;
    const found = foundUnder(facts, reading, other).find(({ change }) => change !== "gap");
    if (found) return found;
  }
  const mayFollow = !isMistaken || doubt.isAstray || LEFT_OVER.test(claim.place.words);
  const worked = [mayFollow ? fromNeighbours(claim) : [], fromSomeParts(facts, claim)];
  const named = (doubt.isAstray && !isMistaken) || isAdjusted(claim) ? fromNames(facts, claim) : [];
  return (
    worked.flatMap((each) => matching(facts, claim, each)).find(passes)?.evidence ??
    unlessChance(claim, named).find(roundsTo(claim))
  );
}
