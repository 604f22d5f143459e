import { group } from "d3-array";
import type { Measurement } from "./measure.ts";
import { findShift, LEAST_HISTORY, type Shift } from "./shift.ts";
import { hasEnded, type Survey, survey } from "./survey.ts";

/** Error budgets are about 1%, so moves well under that are no change. */
const FEW_ERRORS = 0.01;

/** It takes this many requests to measure a share of 1%, or a high percentile. */
const ENOUGH_REQUESTS = 100;

/** Changes this close began together: queries average over minutes, and scrapes are not in step. */
export const TOGETHER_SECONDS = 600;

export interface Change extends Shift {
  series: Measurement;
  /** When it has `stopped`, the series has no more points, and `after` is NaN. */
  direction: "up" | "down" | "stopped";
}

export interface Findings {
  /** The series that had enough points to compare. */
  compared: Measurement[];
  changes: Change[];
  /** Its usual requests a second, if they are measured. */
  traffic: number | undefined;
}

/** What a service's callers feel. */
export const isSymptom = ({ signal }: Measurement): boolean => signal === "latency" || signal === "errors";

export const isResource = ({ signal }: Measurement): boolean => signal === "cpu" || signal === "memory";

export const isTraffic = ({ signal }: Measurement): boolean => signal === "traffic";

/** Compares each series with its own past. A service with nothing to compare is left out. */
export function findChanges(all: Measurement[], step: number): Map<string, Findings> {
  const measured = all.map(survey).filter(({ count }) => count > 0);
  const services = group(measured, ({ series }) => series.service);
  const stops = new Map([...services].map(([service, surveys]) => [service, findStop(surveys)]));
  // When most services go silent together, it is the monitoring that has stopped.
  if ([...stops.values()].filter(Boolean).length > Math.max(2, services.size / 2)) stops.clear();

  const findings = new Map<string, Findings>();
  for (const [service, surveys] of services) {
    const since = surveys.reduce((least, { first }) => Math.min(least, first), Infinity);
    const stop = stops.get(service);
    const usable = surveys
      .map((surveyed) => withZeroErrors(surveyed, since))
      .filter((surveyed) => surveyed.count > LEAST_HISTORY && (stop ?? !hasEnded(surveyed)));
    if (usable.length === 0) continue;
    const traffic = trafficOf(usable);
    const changes = [stop, ...usable.map((surveyed) => shiftOf(surveyed, traffic, step))];
    findings.set(service, {
      compared: usable.map(({ series }) => series),
      changes: changes.filter((change) => change !== undefined),
      traffic,
    });
  }
  return findings;
}

/** A count of failures often has no series until the first failure. */
function withZeroErrors(surveyed: Survey, since: number): Survey {
  const { series, first } = surveyed;
  if (series.signal !== "errors" || first === since) return surveyed;
  return survey({ ...series, values: series.values.slice().fill(0, since, first) });
}

/** A service is gone if its containers report nothing any more, or, where they are not measured, if nothing does. */
function findStop(surveys: Survey[]): Change | undefined {
  const own = surveys.filter(({ series }) => !series.caller);
  if (own.some(({ series }) => isTraffic(series) && (series.values.at(-1) ?? 0) > 0)) return undefined;
  const containers = own.filter(({ series }) => isResource(series));
  const [last] = (containers.length > 0 ? containers : own).sort(
    (a, b) => a.silence - b.silence || a.longestGap - b.longestGap,
  );
  // A job that ran for a short while was not expected to go on.
  if (!last || !hasEnded(last) || last.count <= Math.max(LEAST_HISTORY, last.silence)) return undefined;
  const { series, silence, longestGap } = last;
  const onset = series.values.length - silence;
  // A service that only counts requests also goes silent when nobody calls it.
  const strength = (containers.length > 0 ? 5 : 3) / (1 + longestGap / silence);
  const before = series.values[onset - 1] ?? NaN;
  return { series, direction: "stopped", onset, before, after: NaN, strength };
}

function trafficOf(surveys: Survey[]): number | undefined {
  const all = surveys.filter(({ series }) => isTraffic(series));
  const own = all.filter(({ series }) => !series.caller);
  return (own.length > 0 ? own : all).reduce((sum, { usual }) => sum + usual, 0) || undefined;
}

function shiftOf({ series, usual }: Survey, traffic: number | undefined, step: number): Change | undefined {
  if (usual === 0) return undefined;
  const shift = findShift(series.values, {
    small: series.signal === "errors" ? FEW_ERRORS : usual / 10,
    onlyRise: isSymptom(series) || isResource(series),
    settled: (2 * TOGETHER_SECONDS) / step,
  });
  if (!shift) return undefined;
  const seconds = step * (series.values.length - shift.onset);
  // Chance moves a measure of few requests by the inverse of the root of their number.
  const sure =
    traffic && isSymptom(series) ? Math.min(1, Math.sqrt((traffic * seconds) / ENOUGH_REQUESTS)) : 1;
  const direction = shift.after > shift.before ? "up" : "down";
  return { ...shift, strength: shift.strength * sure, series, direction };
}
