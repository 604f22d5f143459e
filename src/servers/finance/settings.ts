import { z } from "zod";

export const settings = z.strictObject({
  /** The SEC allows ten in all, so processes that share an address each take a share. */
  requests_per_second: z.int().min(1).max(10).default(10),
  cache_companies: z.int().min(1).max(1000).default(50),
  cache_minutes: z.number().positive().max(1440).default(60),
  /** Counted by the size of the documents as filed. */
  cache_documents_mb: z.number().positive().max(4000).default(64),
  timeout_seconds: z.number().positive().max(300).default(20),
  sample_company: z.boolean().default(false),
  financial_datasets_url: z.url({ protocol: /^https?$/ }).default("https://api.financialdatasets.ai"),
});

export type Settings = z.infer<typeof settings>;

export const timeoutSignal = (given: Settings): AbortSignal =>
  AbortSignal.timeout(Math.ceil(given.timeout_seconds * 1000));
