import { z } from "zod";
import { timeKeys, withTime } from "./schedule-time.ts";
import { channel, duration, listOf, name, section, text, userId, wholeNumber } from "./values.ts";

const APP = "Write a bot id such as B0ALERTS, or an app id such as A0ALERTS. Any app can take any name.";

const app = z
  .string(APP)
  .trim()
  .toUpperCase()
  .regex(/^[AB]\d[A-Z\d]+$/, APP);

const triage = section({
  apps: listOf(app).optional(),
  resolved_words: listOf(z.string().trim().min(1)).default([]),
  fold_for: duration.prefault("6h"),
  recheck: duration.prefault("1m"),
  // An alert makes about three posts, and Slack takes about one a second in a channel.
  limit: section({ max: wholeNumber, per: duration }).prefault({ max: 2, per: "6s" }),
});

const webhook = section({
  token: z.string("Give the token that the sender must show.").trim().min(16, "Use 16 characters or more."),
  channel,
});

const schedule = section({
  ...timeKeys,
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
  .transform(withTime);

export const onCallKeys = {
  top: {
    runbooks: listOf(z.string("Give the path of a runbook's file.")).default([]),
    alert_webhooks: z.record(name, webhook).default({}),
    incidents: section({ channel: channel.optional() }).optional(),
    schedules: z.record(name, schedule).default({}),
  },
  agent: { alerts: listOf(channel).default([]), triage: triage.prefault({}) },
};
