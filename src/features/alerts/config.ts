import { z } from "zod";
import { channel, duration, listOf, name, rate, section } from "../config-values.ts";
import { defineConfig, type SettingsOf } from "../feature-config.ts";

const APP = "Write a bot id such as B0ALERTS, or an app id such as A0ALERTS. Any app can take any name.";

const app = z
  .string(APP)
  .trim()
  .toUpperCase()
  .regex(/^[AB]\d[A-Z\d]+$/, APP);

const triage = section({
  /** Left out, every app's posts are read. */
  apps: listOf(app).optional(),
  resolved_words: listOf(z.string().trim().min(1)).default([]),
  fold_for: duration.prefault("6h"),
  recheck: duration.prefault("1m"),
  /** How long after a fix its alert may go on firing before the thread is told. */
  recover_within: duration.prefault("10m"),
  // How many investigations the agent starts.
  // An alert makes about three posts, and Slack takes about one a second in a channel.
  limit: section(rate).prefault({ max: 2, per: "6s" }),
});

export type TriageSettings = z.output<typeof triage>;

const webhook = section({
  token: z.string("Give the token that the sender must show.").trim().min(16, "Use 16 characters or more."),
  channel,
});

export const alertsConfig = defineConfig({
  top: { alert_webhooks: z.record(name, webhook).default({}) },
  agent: { alerts: listOf(channel).default([]), triage: triage.prefault({}) },
  channels: ({ agents, alert_webhooks: webhooks }) => [
    ...Object.values(agents).flatMap(({ alerts }) => alerts),
    ...Object.values(webhooks).map((each) => each.channel),
  ],
});

export type AlertSettings = SettingsOf<typeof alertsConfig>;
