import { z } from "zod";
import { listOf } from "../config-values.ts";
import { defineConfig, type SettingsOf } from "../feature-config.ts";

export const runbooksConfig = defineConfig({
  top: { runbooks: listOf(z.string("Give the path of a runbook's file.")).default([]) },
  agent: {},
});

export type RunbookSettings = SettingsOf<typeof runbooksConfig>;
