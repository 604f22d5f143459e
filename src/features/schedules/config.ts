import { CronExpressionParser } from "cron-parser";
import { z } from "zod";
import { messageOf } from "../../core/errors.ts";
import { timeZoneSchema } from "../../servers/time-zone.ts";
import { channel, duration, name, section, text, userId } from "../config-values.ts";
import { defineConfig, type SettingsOf } from "../feature-config.ts";

const CRON = 'Write five fields, from minute to day of the week, such as "0 9 * * mon-fri".';

const cron = z
  .string(CRON)
  .transform((given) => given.trim().split(/\s+/).join(" "))
  .superRefine((pattern, context) => {
    // The parser fills in missing fields from the left, so "0 9" would not mean nine o'clock.
    if (!/^(?:@\w+|\S+(?: \S+){4,5})$/.test(pattern)) return context.addIssue(CRON);
    try {
      CronExpressionParser.parse(pattern).next();
    } catch (error) {
      context.addIssue(`${messageOf(error)}. ${CRON}`);
    }
  });

const schedule = section({
  cron: cron.optional(),
  zone: timeZoneSchema.optional(),
  every: duration.refine((ms) => ms >= 100, "Write 100ms or more.").optional(),
  channel,
  agent: z.string().optional(),
  owner: userId.optional(),
  prompt: z.string().trim().min(1).optional(),
  runbook: z.string().trim().toLowerCase().optional(),
  labels: z.record(z.string(), text).optional(),
})
  .refine(({ prompt, runbook }) => !prompt !== !runbook, "Give either a `prompt` or a `runbook`.")
  .refine(({ labels, runbook }) => !labels || runbook, {
    path: ["labels"],
    error: "This goes only with `runbook`.",
  })
  .transform(({ cron: pattern, zone, every, ...rest }, context) => {
    // The library that fires schedules spells an offset with UTC before it.
    if (pattern && !every)
      return { ...rest, time: { cron: pattern, zone: (zone ?? "UTC").replace(/^[+-]/, "UTC$&") } };
    if (every && !pattern && !zone) return { ...rest, time: { every } };
    context.addIssue("Give either `cron`, with a `zone` if it is not UTC, or `every`.");
    return z.NEVER;
  });

export const schedulesConfig = defineConfig({
  top: { schedules: z.record(name, schedule).default({}) },
  agent: {},
  channels: ({ schedules }) => Object.values(schedules).map((each) => each.channel),
  people: ({ schedules }) => Object.values(schedules).map(({ owner }) => owner),
});

export type ScheduleSettings = SettingsOf<typeof schedulesConfig>;
