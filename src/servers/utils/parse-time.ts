import { Temporal } from "temporal-polyfill";
import { messageOf } from "../tool-error.ts";

const DAYS_AHEAD = new Map([
  ["yesterday", -1],
  ["today", 0],
  ["tomorrow", 1],
]);
const DATE = /^(\d{4}-\d\d-\d\d|yesterday|today|tomorrow)?(?:t| at | )?(.*)$/;
const CLOCK = /^(\d\d?)(?::(\d\d)(?::(\d\d))?)? ?(?:([ap])\.?m\.?)?$/;
const WITH_OFFSET = /^\d{4}-\d\d-\d\d[t ][\d:.]+(?:z|[+-]\d\d(?::?\d\d)?)$/;

/** Reads a time in `zone`, unless it carries an offset of its own. */
export function parseTime(typed: string, zone: string): Temporal.ZonedDateTime {
  const text = typed.trim().toLowerCase().replace(/\s+/g, " ");
  const now = Temporal.Now.zonedDateTimeISO(zone);
  if (text === "now") return now;
  let local: Temporal.PlainDateTime;
  try {
    if (WITH_OFFSET.test(text)) return Temporal.Instant.from(text).toZonedDateTimeISO(zone);
    if (/^\d{10}(\d{3})?$/.test(text)) {
      return Temporal.Instant.fromEpochMilliseconds(Number(text.padEnd(13, "0"))).toZonedDateTimeISO(zone);
    }
    const [, date = "today", clock = ""] = DATE.exec(text) ?? [];
    const days = DAYS_AHEAD.get(date);
    const day = days === undefined ? Temporal.PlainDate.from(date) : now.toPlainDate().add({ days });
    if (clock === "") return day.toZonedDateTime(zone);
    local = day.toPlainDateTime(parseClock(clock));
  } catch (error) {
    throw new Error(
      `Cannot read "${typed}" as a time (${messageOf(error)}). Write it like 2027-03-14 15:30, tomorrow 3pm or now.`,
    );
  }
  return placeInZone(local, zone);
}

function parseClock(text: string): Temporal.PlainTime {
  const clock = text.replace("noon", "12:00").replace("midnight", "0:00");
  const [, hour, minute, second = "0", half] = CLOCK.exec(clock) ?? [];
  if (!hour || (!minute && !half)) throw new Error("not a known format");
  if (half && (Number(hour) < 1 || Number(hour) > 12)) throw new Error("am and pm take hours from 1 to 12");
  const hours = half ? (Number(hour) % 12) + (half === "p" ? 12 : 0) : Number(hour);
  return new Temporal.PlainTime(hours, Number(minute ?? 0), Number(second));
}

function placeInZone(local: Temporal.PlainDateTime, zone: string): Temporal.ZonedDateTime {
  const earlier = local.toZonedDateTime(zone, { disambiguation: "earlier" });
  const later = local.toZonedDateTime(zone, { disambiguation: "later" });
  if (earlier.equals(later)) return earlier;
  const time = local.toString();
  throw new Error(
    earlier.toPlainDateTime().equals(local)
      ? `${time} happens twice in ${zone}, as the clocks go back. Write ${time}${earlier.offset} or ${time}${later.offset}.`
      : `${time} does not exist in ${zone}: the clocks skip it. Choose another time.`,
  );
}
