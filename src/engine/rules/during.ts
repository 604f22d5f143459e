import { getOrInsert } from "../../core/maps.ts";
import type { During, Period } from "../../core/policy.ts";

const [MINUTE_MS, DAY_MS] = [60_000, 86_400_000];

export function isDuring({ only, except = [] }: During, at: number): boolean {
  const includes = (period: Period): boolean => isInPeriod(period, at);
  return (only?.some(includes) ?? true) && !except.some(includes);
}

export function hasEnded({ to = Infinity, zone }: Period, at: number): boolean {
  return wallClock(at, zone) >= to;
}

function isInPeriod({ from = -Infinity, to = Infinity, days, hours, zone }: Period, at: number): boolean {
  const now = wallClock(at, zone);
  if (now < from || now >= to) return false;
  const minute = (now % DAY_MS) / MINUTE_MS;
  // Hours that pass midnight belong to the day on which they begin.
  return (hours ?? [{ from: 0, to: 1440 }]).some((span) =>
    [0, 1].some((daysAgo) => {
      const since = minute + daysAgo * 1440;
      const day = new Date(now - daysAgo * DAY_MS).getUTCDay();
      return since >= span.from && since < span.to && (days?.includes(day) ?? true);
    }),
  );
}

const formats = new Map<string, Intl.DateTimeFormat>();

/** What a clock in the zone shows, as if that were UTC. */
function wallClock(at: number, zone: string): number {
  // Node 20 does not take an offset as a zone.
  const named = /^[+-]/.test(zone) ? zone : formatFor(zone).format(at);
  const [, sign = "+", hours = 0, minutes = 0] = /([+-])(\d\d):(\d\d)$/.exec(named) ?? [];
  return at + Number(`${sign}1`) * (Number(hours) * 60 + Number(minutes)) * MINUTE_MS;
}

function formatFor(timeZone: string): Intl.DateTimeFormat {
  return getOrInsert(
    formats,
    timeZone,
    () => new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" }),
  );
}
