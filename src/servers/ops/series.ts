import type { Labels } from "./settings.ts";

/** In seconds, and since the epoch. */
export type Range = { start: number; end: number; step: number };

export interface Series {
  labels: Labels;
  /** Times are in epoch seconds. NaN and infinities are null. */
  points: { time: number; value: number | null }[];
}

export const isoTime = (seconds: number): string => new Date(seconds * 1000).toISOString();

export const knownPoints = (points: Series["points"]): { time: number; value: number }[] =>
  points.flatMap(({ time, value }) => (value === null ? [] : [{ time, value }]));
