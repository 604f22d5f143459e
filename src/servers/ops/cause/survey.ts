import type { Measurement } from "./measure.ts";

/** Where a series has points, and how large they are. */
export interface Survey {
  series: Measurement;
  count: number;
  /** The mean size of its older half, which a fault at its end does not move. If that is 0, of all of it. */
  usual: number;
  first: number;
  /** The steps since its last point, and the most that it had missed on end before. */
  silence: number;
  longestGap: number;
}

export function survey(series: Measurement): Survey {
  const { values } = series;
  const first = values.findIndex(Number.isFinite);
  const middle = (first + values.length) >> 1;
  let [count, sum, usual, silence, longestGap] = [0, 0, 0, 0, 0];
  for (let index = first; index < values.length; index++) {
    if (index === middle) usual = sum / count;
    const value = values[index] ?? NaN;
    if (Number.isNaN(value)) {
      silence++;
      continue;
    }
    longestGap = Math.max(longestGap, silence);
    silence = 0;
    sum += Math.abs(value);
    count++;
  }
  return { series, count, usual: usual || sum / count, first, silence, longestGap };
}

/** Silent for far longer than in any earlier gap. The newest point may just be late. */
export function hasEnded({ silence, longestGap }: Survey): boolean {
  return silence > 2 * longestGap + 1;
}
