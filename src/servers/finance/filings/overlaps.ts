import { sum } from "d3-array";
import type { InlineFact } from "./inline-xbrl.ts";

/** Bounds the search, and with it the chance that some amounts add up by luck. */
const MAX_TRIES = 20_000;

/** The indexes of the fewest `values`, at least `fewest`, that add up to `target`. */
export function subsetAddingTo(
  values: number[],
  target: number,
  slack: number,
  fewest = 0,
): number[] | undefined {
  let tries = 0;
  function pick(count: number, from: number, left: number): number[] | undefined {
    if (count === 0) return Math.abs(left) <= slack ? [] : undefined;
    for (let index = from; index <= values.length - count && tries++ < MAX_TRIES; index++) {
      const rest = values[index] ? pick(count - 1, index + 1, left - (values[index] ?? 0)) : undefined;
      if (rest) return [index, ...rest];
    }
    return undefined;
  }
  for (let count = fewest; count <= values.length; count++) {
    const found = pick(count, 0, target);
    if (found) return found;
  }
  return undefined;
}

const precisionOf = (facts: InlineFact[]): number => Math.max(...facts.map(({ precision }) => precision));
const roundingOf = (facts: InlineFact[]): number => precisionOf(facts) * Math.ceil(facts.length / 2);

/** Whether printed amounts come to `total`, but for their rounding. */
export const addUpTo = (facts: InlineFact[], total: number): boolean =>
  Math.abs(sum(facts, ({ val }) => val) - total) <= roundingOf(facts);

/** The members to leave out so that the rest add up to `total`, or undefined if none do. */
export function overlapping(members: InlineFact[], total: number): number[] | undefined {
  if (addUpTo(members, total)) return [];
  const values = members.map(({ val }) => val);
  const [precision, rounding] = [precisionOf(members), roundingOf(members)];
  const excess = sum(values) - total;
  const exact = subsetAddingTo(values, excess, precision / 2);
  const rounded = exact ?? subsetAddingTo(values, excess, Math.min(rounding, 2 * precision));
  // Among many members, some would come close by luck.
  return exact ?? (rounded && rounded.length <= 3 ? rounded : undefined);
}
