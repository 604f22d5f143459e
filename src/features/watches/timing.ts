import { Temporal } from "temporal-polyfill";
import { duration, listed } from "../../core/words.ts";
import type { WatchSettings } from "./config.ts";
import type { Trigger } from "./watch.ts";

const MARKET = { zone: "America/New_York", opens: { hour: 9, minute: 35 }, closesAt: 16 };

const inZone = (at: number, zone: string): Temporal.ZonedDateTime =>
  Temporal.Instant.fromEpochMilliseconds(at).toZonedDateTimeISO(zone);

const isWeekday = (time: Temporal.ZonedDateTime): boolean => time.dayOfWeek <= 5;

function nextWeekdayAt(time: { hour: number; minute: number }, zone: string, after: number): number {
  for (let day = inZone(after, zone); ; day = day.add({ days: 1 })) {
    const at = day.withPlainTime({ hour: time.hour, minute: time.minute }).epochMilliseconds;
    if (at > after && isWeekday(day)) return at;
  }
}

/** The date in New York, which is what trading days and filings go by. */
export const marketDay = (at: number): string => inZone(at, MARKET.zone).toPlainDate().toString();

export const daysAfter = (day: string, days: number): string =>
  Temporal.PlainDate.from(day).add({ days }).toString();

/** When to check next. The last check of a trading day falls after the close, and so sees the closing price. */
export function nextCheck(trigger: Trigger, settings: WatchSettings, now: number): number {
  if (trigger.kind === "digest") return nextWeekdayAt(trigger, settings.zone, now);
  if (trigger.kind === "filing") return now + settings.filings_every;
  const opening = nextWeekdayAt(MARKET.opens, MARKET.zone, now);
  const there = inZone(now, MARKET.zone);
  const isOpen = isWeekday(there) && there.hour < MARKET.closesAt && marketDay(opening) !== marketDay(now);
  return isOpen || !settings.market_hours_only ? now + settings.prices_every : opening;
}

/** What a watch is for, and how often it checks. */
export function describe(trigger: Trigger, settings: WatchSettings): string {
  if (trigger.kind === "filing") {
    const forms = trigger.forms ? listed(trigger.forms, "or") : "anything";
    return `${trigger.ticker} files ${forms} (checked every ${duration(settings.filings_every)})`;
  }
  if (trigger.kind === "move") {
    const hours = settings.market_hours_only ? " in US market hours" : "";
    return `${trigger.ticker} ${trigger.direction} ${trigger.percent}% in a day (checked every ${duration(settings.prices_every)}${hours})`;
  }
  const time = `${trigger.hour}:${String(trigger.minute).padStart(2, "0")}`;
  return `Digest of ${listed(trigger.tickers)} (weekdays at ${time}, ${settings.zone})`;
}
