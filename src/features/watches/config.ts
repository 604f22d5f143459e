import type { z } from "zod";
import { timeZoneSchema } from "../../servers/time-zone.ts";
import { duration, flag, section, wholeNumber } from "../config-values.ts";
import { defineConfig } from "../feature-config.ts";

const watches = section({
  filings_every: duration.prefault("10m"),
  prices_every: duration.prefault("15m"),
  market_hours_only: flag.default(true),
  daily_cap: wholeNumber.default(200),
  per_person: wholeNumber.default(20),
  zone: timeZoneSchema.default("America/New_York"),
});

export const watchesConfig = defineConfig({ top: { watches: watches.prefault({}) }, agent: {} });

export type WatchSettings = z.output<typeof watches>;
