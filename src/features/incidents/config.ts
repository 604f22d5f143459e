import { channel, section } from "../config-values.ts";
import { defineConfig, type SettingsOf } from "../feature-config.ts";

export const incidentsConfig = defineConfig({
  top: { incidents: section({ channel: channel.optional() }).optional() },
  agent: {},
  channels: ({ incidents }) => [incidents?.channel],
});

export type IncidentSettings = SettingsOf<typeof incidentsConfig>;
