import { z } from "zod";

export const tickerList = z.record(
  z.string(),
  z.object({ cik_str: z.number(), ticker: z.string(), title: z.string() }),
);

/** The SEC sends filings as parallel arrays, newest first. */
export const filingColumns = z.object({
  accessionNumber: z.array(z.string()),
  form: z.array(z.string()),
  filingDate: z.array(z.string()),
  reportDate: z.array(z.string().nullable()),
  primaryDocument: z.array(z.string().nullable()),
  items: z.array(z.string().nullable()).optional(),
  acceptanceDateTime: z.array(z.string().nullable()).optional(),
});
export type FilingColumns = z.infer<typeof filingColumns>;

export const submissions = z.object({
  filings: z.object({
    recent: filingColumns,
    files: z
      .array(
        z.object({ name: z.string().regex(/^\w[\w.-]*$/), filingFrom: z.string(), filingTo: z.string() }),
      )
      .default([]),
  }),
});
export type Submissions = z.infer<typeof submissions>;

export interface RawFact {
  start?: string;
  end: string;
  val: number;
  accn: string;
  fy?: number | null;
  form: string;
  filed: string;
}

export type Taxonomy = Record<string, { units: Record<string, RawFact[]> } | undefined>;

/** Only the outline is checked: the body runs to megabytes, most of which is never read. */
export const companyFacts = z.object({
  facts: z.record(
    z.string(),
    z.custom<Taxonomy>((value) => typeof value === "object" && value !== null),
  ),
});
export type CompanyFacts = z.infer<typeof companyFacts>;
