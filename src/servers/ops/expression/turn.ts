import { knownPoints, type Series } from "../series.ts";

/** An alert that lets go for less than this many seconds is flapping, and is still the same trouble. */
const FLAP = 120;

/** How far from normal, as a share of the way to its value at the turn, a signal is clearly on the move. */
const UNDER_WAY = 0.25;

/** When the stretch began in which an expression held at `at`, or last before it. Times are in epoch seconds. */
export function turnOf(held: Series[], at: number, step: number): number | undefined {
  const times = held.flatMap(({ points }) => points.map(({ time }) => time)).sort((a, b) => a - b);
  const starts = times.filter((time, index) => time - (times[index - 1] ?? -Infinity) > Math.max(FLAP, step));
  return starts.findLast((time) => time <= at + step);
}

/**
 * When a signal left its normal range on the way to the turn. A rate over five minutes crosses its threshold minutes
 * after the trouble begins, and a deploy in between is innocent.
 */
export function departureOf({ points }: Series, turn: number): number {
  const known = knownPoints(points);
  const before = known.filter(({ time }) => time < turn);
  const reached = known[before.length]?.value;
  const normal = before.slice(0, Math.floor(before.length / 2)).map(({ value }) => value);
  if (reached === undefined || normal.length === 0) return turn;
  const [low, high] = [Math.min(...normal), Math.max(...normal)];
  const edge = reached > high ? high : low;
  if (reached >= low && reached <= high) return turn;
  const lastNormal = before.findLastIndex(({ value }) => (value - edge) / (reached - edge) < UNDER_WAY);
  return before[lastNormal + 1]?.time ?? turn;
}
