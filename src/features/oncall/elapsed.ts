import { count } from "../../core/words.ts";

const UNITS = { day: 86_400_000, hour: 3_600_000, minute: 60_000 };

/** A length of time, rounded to one unit. A unit is used from two of it up, so that 90 minutes stay 90 minutes. */
export function elapsed(ms: number): string {
  const [unit, size] = Object.entries(UNITS).find(([, each]) => ms >= 2 * each) ?? ["second", 1000];
  return count(Math.max(0, Math.round(ms / size)), unit);
}
