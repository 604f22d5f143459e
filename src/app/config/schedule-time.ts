import { CronExpressionParser } from "cron-parser";
import { z } from "zod";
import { messageOf } from "../../core/errors.ts";
import type { Schedule } from "../../core/scheduler.ts";
import { timeZoneSchema } from "../../servers/time-zone.ts";
import { duration } from "./values.ts";

const CRON = 'Write five fields, from minute to day of the week, such as "0 9 * * mon-fri".';

const cron = z
  .string(CRON)
  .transform((text) => text.trim().split(/\s+/).join(" "))
  .superRefine((pattern, context) => {
    // The parser fills in missing fields from the left, so "0 9" would not mean nine o'clock.
    if (!/^(?:@\w+|\S+(?: \S+){4,5})$/.test(pattern)) return context.addIssue(CRON);
    try {
      CronExpressionParser.parse(pattern).next();
    } catch (error) {
      context.addIssue(`${messageOf(error)}. ${CRON}`);
    }
  });

/** The keys that say when something recurs. Spread them into a section, and transform it with `withTime`. */
export const timeKeys = {
  cron: cron.optional(),
  zone: timeZoneSchema.optional(),
  every: duration.refine((ms) => ms >= 100, "Write 100ms or more.").optional(),
};

type TimeKeys = z.output<z.ZodObject<typeof timeKeys>>;

/** Replaces `cron` and `zone`, or `every`, with the `time` that a scheduler takes. */
export function withTime<Given extends TimeKeys>(
  { cron: pattern, zone, every, ...rest }: Given,
  context: z.RefinementCtx,
): Omit<Given, keyof TimeKeys> & { time: Schedule["when"] } {
  if (pattern && !every) {
    // The library that fires schedules spells an offset with UTC before it.
    return { ...rest, time: { cron: pattern, zone: (zone ?? "UTC").replace(/^[+-]/, "UTC$&") } };
  }
  if (every && !pattern && !zone) return { ...rest, time: { every } };
  context.addIssue("Give either `cron`, with a `zone` if it is not UTC, or `every`.");
  return z.NEVER;
}
