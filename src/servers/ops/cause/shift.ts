/** Fewer points than this are no past to compare with. */
export const LEAST_HISTORY = 8;

/** However flat a series has been, it may move by 5% for no reason. */
const LEAST_NOISE = 0.05;

/** In standard deviations: the usual limit of a control chart. */
const UNUSUAL = 3;

/** Past sixteenfold, a larger change is no likelier to be the cause. */
const MOST_DOUBLINGS = 4;

/** A move to a new level that lasts to the end of a series. */
export interface Shift {
  /** The index of its first point. */
  onset: number;
  before: number;
  after: number;
  /** 1 and the number of doublings, times how sure it is that this is not chance. So a clear doubling is 2. */
  strength: number;
}

interface Options {
  /** Values well under this count as equal. */
  small: number;
  onlyRise: boolean;
  /** A level that has held for this many points is the new normal. */
  settled: number;
}

/** Compares the end of a series with its past, on a logarithmic scale, where a doubling is one step at any level. */
export function findShift(values: Float64Array, options: Options): Shift | undefined {
  const { small } = options;
  const indexes: number[] = [];
  const levels = new Float64Array(values.length);
  for (let index = 0; index < values.length; index++) {
    const value = values[index] ?? NaN;
    if (Number.isNaN(value)) continue;
    levels[indexes.length] = Math.sign(value) * Math.log(1 + Math.abs(value) / small);
    indexes.push(index);
  }
  const shift = latestShift(levels.subarray(0, indexes.length), options);
  if (!shift) return undefined;
  const valueOf = (level: number) => Math.sign(level) * Math.expm1(Math.abs(level)) * small;
  const onset = indexes[shift.onset] ?? 0;
  return { ...shift, onset, before: valueOf(shift.before), after: valueOf(shift.after) };
}

function latestShift(levels: Float64Array, options: Options): Shift | undefined {
  const split = bestSplit(levels);
  if (split === undefined) return undefined;
  const shift = shiftAt(levels, split, options);
  // An older step, such as a release that needs more memory, must not hide a newer one.
  const later = latestShift(levels.subarray(split), options);
  const isNews =
    later && (!shift || (later.onset >= options.settled && later.strength >= shift.strength / 2));
  return isNews ? { ...later, onset: split + later.onset } : shift;
}

/** The split into two levels that fits best, by least squares, if the two differ enough to matter. */
function bestSplit(levels: Float64Array): number | undefined {
  const { length } = levels;
  let [total, tail, best, bestFit, bestGap] = [0, 0, 0, 0, 0];
  for (let index = 0; index < length; index++) total += levels[index] ?? 0;
  for (let split = length - 1; split >= LEAST_HISTORY; split--) {
    tail += levels[split] ?? 0;
    const gap = tail / (length - split) - (total - tail) / split;
    const fit = gap * gap * split * (length - split);
    if (fit <= bestFit) continue;
    best = split;
    bestFit = fit;
    bestGap = gap;
  }
  return Math.abs(bestGap) > UNUSUAL * LEAST_NOISE ? best : undefined;
}

function shiftAt(levels: Float64Array, split: number, { onlyRise }: Options): Shift | undefined {
  const recent = levels.subarray(split);
  const [before, after] = [median(levels.subarray(0, split)), median(recent)];
  if (onlyRise && after <= before) return undefined;
  const [sign, distance] = [Math.sign(after - before), Math.abs(after - before)];
  const away = levels.map((level) => sign * (level - before));
  // The median deviation, scaled to a standard one. Spikes in the past do not move it.
  const limit = UNUSUAL * Math.max(LEAST_NOISE, 1.4826 * median(away.subarray(0, split).map(Math.abs)));
  if (distance <= limit) return undefined;

  // A slow climb began before the point that splits it best.
  let onset = split;
  while (onset > LEAST_HISTORY && (away[onset - 1] ?? 0) > limit) onset--;

  // One sample may be a blip, and three are a change. A query repeats a slow scrape's sample, so repeats count less.
  const samples = recent.filter((level, index) => level !== recent[index - 1]).length;
  const lasting = Math.min(1, Math.max(samples, recent.length / 4) / 3);
  const precedents = countPrecedents(away.subarray(0, onset), distance * 0.75, recent.length);
  const sure = ((1 - (limit / distance) ** 2) * lasting) / (1 + precedents);
  return { onset, before, after, strength: sure * (1 + Math.min(distance / Math.LN2, MOST_DOUBLINGS)) };
}

/** How many times `length` points the past spent over `level`. A series that often spikes says little by it. */
function countPrecedents(past: Float64Array, level: number, length: number): number {
  return past.filter((value) => value > level).length / length;
}

function median(values: Float64Array): number {
  const sorted = values.toSorted();
  return ((sorted[(sorted.length - 1) >> 1] ?? NaN) + (sorted[sorted.length >> 1] ?? NaN)) / 2;
}
