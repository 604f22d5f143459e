import type { Measurement } from "./measure.ts";
import { findShift, LEAST_HISTORY, type Shift } from "./shift.ts";

/** For these only a rise is trouble. */
const RISING = ["latency", "errors", "cpu", "memory"];

/** Error budgets are about 1%, so moves well under that are no change. */
const FEW_ERRORS = 0.01;

export interface Change extends Shift {
  series: Measurement;
  /** When it has `stopped`, the series has no more points, and `after` is NaN. */
  direction: "up" | "down" | "stopped";
}

export interface Findings {
  /** The series that had enough points to compare. */
  compared: Measurement[];
  changes: Change[];
}

/** Compares each series with its own past, and groups what it finds by service. */
export function findChanges(all: Measurement[]): Map<string, Findings> {
  const services = new Map<string, Findings>();
  for (const series of all) {
    const { count, last, mean } = survey(series.values);
    if (count <= LEAST_HISTORY) continue;
    const findings = services.get(series.service) ?? { compared: [], changes: [] };
    services.set(series.service, findings);
    findings.compared.push(series);
    const change = stop(series, count, last) ?? shift(series, mean);
    if (change) findings.changes.push(change);
  }
  for (const findings of services.values()) {
    // A pod that another has replaced is no loss.
    const goesOn = ({ signal, caller }: Measurement) =>
      all.some(
        (other) =>
          other.service === findings.compared[0]?.service &&
          other.signal === signal &&
          other.caller === caller &&
          !Number.isNaN(other.values.at(-1)),
      );
    findings.changes = findings.changes.filter(
      ({ direction, series }) => direction !== "stopped" || !goesOn(series),
    );
  }
  return services;
}

function survey(values: Float64Array): { count: number; last: number; mean: number } {
  let [count, last, sum] = [0, -1, 0];
  for (let index = 0; index < values.length; index++) {
    if (Number.isNaN(values[index])) continue;
    count++;
    last = index;
    sum += Math.abs(values[index] ?? 0);
  }
  return { count, last, mean: sum / count };
}

function shift(series: Measurement, mean: number): Change | undefined {
  if (mean === 0) return undefined;
  const small = series.signal === "errors" ? FEW_ERRORS : mean / 10;
  const found = findShift(series.values, small, RISING.includes(series.signal) ? 1 : undefined);
  return found && { ...found, series, direction: found.after > found.before ? "up" : "down" };
}

/** A series has stopped if it has been silent for far longer than in any earlier gap. */
function stop(series: Measurement, count: number, last: number): Change | undefined {
  const { values } = series;
  const silence = values.length - 1 - last;
  if (silence === 0) return undefined;
  let [longest, gap] = [0, 0];
  for (const value of values.subarray(values.findIndex(Number.isFinite), last)) {
    gap = Number.isNaN(value) ? gap + 1 : 0;
    longest = Math.max(longest, gap);
  }
  // The newest point may just be late.
  if (silence <= 2 * longest + 1 || count <= silence) return undefined;
  const strength = Math.min(3, Math.log2(silence / (longest + 1)));
  return { series, direction: "stopped", onset: last + 1, before: values[last] ?? NaN, after: NaN, strength };
}
