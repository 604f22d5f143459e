/** Fewer points than this are no past to compare with. */
export const LEAST_HISTORY = 8;

/** However flat a series has been, it may move by 5% for no reason. */
const LEAST_NOISE = 0.05;

/** In standard deviations: the usual limit of a control chart. */
const UNUSUAL = 3;

/** A move to a new level that lasts to the end of a series. */
export interface Shift {
  /** The index of its first point. */
  onset: number;
  before: number;
  after: number;
  /** 0 at the edge of the usual, and 1 more each time the distance from the usual doubles. */
  strength: number;
}

interface Points {
  indexes: number[];
  /** On a logarithmic scale, where a doubling is the same step at any level. */
  levels: Float64Array;
}

/**
 * Compares the end of a series with its past. Values well under `small` count as equal. `sign` is 1 to look
 * only for a rise.
 */
export function findShift(values: Float64Array, small: number, sign?: 1): Shift | undefined {
  const indexes: number[] = [];
  const all = new Float64Array(values.length);
  for (let index = 0; index < values.length; index++) {
    const value = values[index] ?? NaN;
    if (Number.isNaN(value)) continue;
    all[indexes.length] = Math.sign(value) * Math.log(1 + Math.abs(value) / small);
    indexes.push(index);
  }
  const shift = latestShift({ indexes, levels: all.subarray(0, indexes.length) }, sign);
  if (!shift) return undefined;
  const valueOf = (level: number) => Math.sign(level) * Math.expm1(Math.abs(level)) * small;
  return { ...shift, before: valueOf(shift.before), after: valueOf(shift.after) };
}

function latestShift({ indexes, levels }: Points, only?: 1): Shift | undefined {
  const split = bestSplit(levels);
  if (split === undefined) return undefined;
  // An older step, such as a release that needs more memory, must not hide a newer one.
  const later = latestShift({ indexes: indexes.slice(split), levels: levels.subarray(split) }, only);
  const shift = shiftAt(levels, split, only);
  if (later && (!shift || later.strength >= shift.strength / 2)) return later;
  return shift && { ...shift, onset: indexes[shift.onset] ?? 0 };
}

/** The split into two levels that fits best, by least squares, if the two differ enough to matter. */
function bestSplit(levels: Float64Array): number | undefined {
  const { length } = levels;
  let total = 0;
  for (const level of levels) total += level;
  let [best, bestFit, bestGap, tail] = [0, 0, 0, 0];
  for (let split = length - 1; split >= LEAST_HISTORY; split--) {
    tail += levels[split] ?? 0;
    const gap = tail / (length - split) - (total - tail) / split;
    const fit = gap * gap * split * (length - split);
    if (fit > bestFit) [best, bestFit, bestGap] = [split, fit, gap];
  }
  return Math.abs(bestGap) > UNUSUAL * LEAST_NOISE ? best : undefined;
}

function shiftAt(levels: Float64Array, split: number, only?: 1): Shift | undefined {
  const before = median(levels.subarray(0, split));
  const recent = levels.subarray(split);
  const after = median(recent);
  const [sign, distance] = [Math.sign(after - before), Math.abs(after - before)];
  if (only && sign !== only) return undefined;

  const away = levels.map((level) => sign * (level - before));
  const noise = Math.max(LEAST_NOISE, 1.4826 * median(away.subarray(0, split).map(Math.abs)));
  if (distance <= UNUSUAL * noise) return undefined;
  // A slow climb began before the point that splits it best.
  let onset = split;
  while (onset > LEAST_HISTORY && (away[onset - 1] ?? 0) > UNUSUAL * noise) onset--;

  // A query repeats a sample until the next one comes, and one sample alone may be a blip.
  const samples = recent.filter((level, index) => level !== recent[index - 1]).length;
  const lasting = Math.min(1, Math.max(samples, recent.length / 4) / 3);
  const habit = 1 + countEpisodes(away.subarray(0, onset), distance / 2, Math.ceil(recent.length / 2));
  return { onset, before, after, strength: (Math.log2(distance / noise / UNUSUAL) * lasting) / habit };
}

/** How often the past was over `level` for `length` points on end. A series that often spikes says little by it. */
function countEpisodes(past: Float64Array, level: number, length: number): number {
  let [episodes, run] = [0, 0];
  for (const value of past) {
    run = value > level ? run + 1 : 0;
    if (run === length) episodes++;
  }
  return episodes;
}

function median(values: Float64Array): number {
  const sorted = values.toSorted();
  return ((sorted[(sorted.length - 1) >> 1] ?? NaN) + (sorted[sorted.length >> 1] ?? NaN)) / 2;
}
