import { z } from "zod";
import { isObject } from "../../core/json.ts";
import type { During, Period } from "../../core/policy.ts";
import { either, oneOrMore, section } from "../../features/config-values.ts";
import { timeZoneSchema } from "../../servers/time-zone.ts";

const DAY_MS = 86_400_000;
const DAYS = ["sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"];
const THROUGH = /\s*[-–—]\s*|\s+to\s+/i;

/** Text that `read` makes sense of. */
function readAs<T>(fix: string, read: (text: string) => T | undefined): z.ZodType<T> {
  return z.string(fix).transform((text, context) => {
    const value = read(text.trim());
    if (value === undefined) context.addIssue(fix);
    return value as T;
  });
}

/** A date alone stands for the start of its day, plus `dateAlone`. */
function moment(dateAlone: number): z.ZodType<number> {
  return readAs(
    "Write a date such as 2027-12-20, or 2027-12-20 18:00. Give its zone under `zone`.",
    (text) => {
      const [, date = "", time] = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d)?))?$/i.exec(text) ?? [];
      const at = Date.parse(`${date}T${time ?? "00:00"}Z`);
      // `Date.parse` takes 30 February for a day in March.
      if (Number.isNaN(at) || !new Date(at).toISOString().startsWith(date)) return undefined;
      return at + (time ? 0 : dateAlone);
    },
  );
}

const days = readAs("Write days such as mon-fri, or [sat, sun].", (text) => {
  const spans = text.split(/\s*,\s*/).map((span) =>
    span
      .toLowerCase()
      .split(THROUGH)
      .map((name) => DAYS.findIndex((day) => name.length >= 3 && day.startsWith(name))),
  );
  if (spans.some((ends) => ends.length > 2 || ends.includes(-1))) return undefined;
  return spans.flatMap(([first = 0, last = first]) =>
    Array.from({ length: ((last - first + 7) % 7) + 1 }, (_, index) => (first + index) % 7),
  );
});

const hours = readAs("Write hours on the 24-hour clock, such as 09:00-17:30.", (text) => {
  const ends = text.split(THROUGH).map((time) => {
    const [, hour, minute = 0] = /^(\d\d?)(?::([0-5]\d))?$/.exec(time) ?? [];
    return Number(hour) * 60 + Number(minute);
  });
  const [from = NaN, to = NaN] = ends;
  // "9-5" is far more often meant as office hours than as twenty hours.
  const isUnclear = from > to && from <= 720 && !text.includes(":");
  if (ends.length > 2 || !(from < 1440 && to <= 1440) || from === to || isUnclear) return undefined;
  return { from, to: to > from ? to : to + 1440 };
});

const period: z.ZodType<Period> = section({
  from: moment(0).optional(),
  to: moment(DAY_MS).optional(),
  days: oneOrMore(days)
    .transform((spans) => spans.flat())
    .optional(),
  hours: oneOrMore(hours).optional(),
  zone: timeZoneSchema.default("UTC"),
})
  .refine((given) => Object.keys(given).length > 1, "Write from, to, days or hours.")
  .refine(({ from = -Infinity, to = Infinity }) => from < to, "This ends before it begins.");

const periods = oneOrMore(period);

export const during: z.ZodType<During> = either(
  (value) => isObject(value) && "not" in value,
  periods.transform((only) => ({ only })),
  section({ not: periods }).transform(({ not }) => ({ except: not })),
);
