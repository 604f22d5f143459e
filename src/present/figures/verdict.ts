import type { Claim } from "./claims.ts";
import type { Evidence } from "./evidence.ts";

/** What can be wrong with a number that is in the results. */
export type Fault = "subject" | "segment" | "line" | "period" | "sign" | "direction";

/** The evidence that a figure is, or with `faults` the evidence that it was mistaken for. A guess is one of several readings. */
export type Verdict = { evidence: Evidence; faults: Fault[]; isGuess?: boolean };

const MOST = { alike: 10, chance: 0.1 };

export const passes = ({ faults }: Verdict): boolean => faults.length === 0;

export const keyOf = ({ subjects, segment, line, change, kind, when, operands }: Evidence): string =>
  [subjects[0], segment, line, change, kind === "percent", when.order, when.span, operands?.[1]?.line].join();

/** Whether an earlier figure was said to be this. No other can be that too. */
export const isTaken = ({ place }: Claim, evidence: Evidence): boolean =>
  place.recent.some(({ claimed }) => claimed?.has(keyOf(evidence)));

export function verdict(evidence: Evidence, checks: Partial<Record<Fault, boolean>> = {}): Verdict {
  return { evidence, faults: (Object.keys(checks) as Fault[]).filter((fault) => !checks[fault]) };
}

/** Among many values of about the same size, some would round to any figure. Only reported ones count then. */
export function unlessChance({ figure: { size, step } }: Claim, candidates: Evidence[]): Evidence[] {
  const alike = new Set(
    candidates.map(({ match }) => Math.abs(match.value)).filter((each) => Math.abs(each - size) < size / 4),
  );
  const isChance = alike.size > MOST.alike && (alike.size * step) / (size / 2) > MOST.chance;
  return isChance ? candidates.filter(({ operands }) => !operands) : candidates;
}
