import type { Claim } from "./claims.ts";
import type { Evidence } from "./evidence.ts";
import type { Facts } from "./series.ts";
import { directionAgrees, signAgrees } from "./signs.ts";
import { roundsTo } from "./value.ts";
import { isTaken, unlessChance, type Verdict, verdict } from "./verdict.ts";

/** A wrong figure is seldom further than this factor from the right one, and a misread one often is. */
const MISREAD_FACTOR = 2;

/** Whether a figure's words allow nothing of about its size that is not taken. They were then likely misread. */
export function isAstray(claim: Claim, expected: Evidence[]): boolean {
  const isAlike = roundsTo(claim, MISREAD_FACTOR);
  return !expected.some((each) => isAlike(each) && !isTaken(claim, each));
}

/** Of the values that a claim could be, those that round to it, the simplest first. */
export function matching(facts: Facts, claim: Claim, candidates: Evidence[]): Verdict[] {
  const found = unlessChance(claim, candidates)
    .filter(roundsTo(claim))
    .sort((a, b) => Number(!!a.operands) - Number(!!b.operands));
  return found.map((each) => {
    const sign = signAgrees(claim, each);
    return verdict(each, { sign, direction: !sign || directionAgrees(claim, each, facts.seriesOf(each)[0]) });
  });
}
