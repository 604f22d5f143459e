import { z } from "zod";
import { section } from "../config-values.ts";
import { defineConfig, type SettingsOf } from "../feature-config.ts";

const SIZE = "Write a size with its unit, such as 500KB, 100MB or 2GB.";

const bytes = z.string(SIZE).transform((text, context) => {
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?)\s*([kmg])i?b$/.exec(text.trim().toLowerCase()) ?? [];
  const size = Number(amount) * 1024 ** ("kmg".indexOf(unit) + 1);
  if (!(size >= 1024)) context.addIssue(SIZE);
  return size;
});

export const auditConfig = defineConfig({
  top: {
    audit: section({
      archive_to: z.string("Name a folder.").trim().min(1, "Name a folder.").optional(),
      max_size: bytes.optional(),
    }).prefault({}),
  },
  agent: {},
});

export type AuditSettings = SettingsOf<typeof auditConfig>;
