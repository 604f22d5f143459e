import parse from "parse-duration";
import { z } from "zod";

export const MINUTE = 60_000;

// parse-duration skips what it cannot read, so "1h or so" and "5 parsecs" need refusing first.
const DURATION = /^(\d+(\.\d+)? ?(ms|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?) ?)+$/i;

/** Text such as "90s" or "2 hours", as milliseconds within limits. */
export function duration(least: string, most: string) {
  return z
    .string("Write a duration with its unit, such as 5m")
    .trim()
    .max(40)
    .transform((text, context) => {
      const ms = DURATION.test(text) ? Number(parse(text)) : NaN;
      if (ms >= Number(parse(least)) && ms <= Number(parse(most))) return Math.round(ms);
      context.addIssue(`"${text}" is not a duration from ${least} to ${most}. Write it like ${most}`);
      return z.NEVER;
    });
}

export function formatDuration(ms: number): string {
  const seconds = Math.round(ms / 1000);
  if (seconds % 3600 === 0) return `${seconds / 3600}h`;
  return seconds % 60 === 0 ? `${seconds / 60}m` : `${seconds}s`;
}

export function ageInMinutes(time: string): number {
  return Math.max(0, Math.floor((Date.now() - Date.parse(time)) / 6000) / 10);
}

/** For a sentence. The exact age stays in the data. */
export function formatAge(minutes: number): string {
  if (minutes < 120) return `${minutes} min`;
  return minutes < 2 * 1440 ? `${Math.floor(minutes / 60)} hours` : `${Math.floor(minutes / 1440)} days`;
}
