import { flag } from "../config-values.ts";
import { defineConfig, type SettingsOf } from "../feature-config.ts";

export const resultsConfig = defineConfig({
  top: {},
  agent: { tables: flag.default(true), figure_check: flag.optional(), cross_check: flag.default(true) },
});

export type ResultSettings = SettingsOf<typeof resultsConfig>;
