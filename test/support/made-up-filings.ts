import type { Filer, Filing } from "./edgar-stand-in.ts";

/** Values by concept, then by `start/end` or, for a balance, by date. `Revenues@EUR` sets the unit. */
export type Figures = Record<string, Record<string, number>>;

export interface Report {
  form: string;
  filed: string;
  figures: Figures;
  fy?: number | null;
  documents?: Filing["documents"];
  items?: string;
}

const unitOf = (concept: string) => {
  if (/PerShare/.test(concept)) return "USD/shares";
  if (/Shares/.test(concept)) return "shares";
  return /Ratio/.test(concept) ? "pure" : "USD";
};

export const year = (number: number) => `${number}-01-01/${number}-12-31`;

export const report = (form: string, filed: string, figures: Figures, fy?: number | null): Report => ({
  form,
  filed,
  figures,
  fy,
});

/** A made-up company whose reports, oldest first, are served in EDGAR's own shape. */
export function filer(
  ticker: string,
  reports: Report[],
  { cik = 1234, name = `${ticker} Made-Up Corp`, taxonomy = "us-gaap" } = {},
): Filer {
  const concepts: Record<string, any> = {};
  // The prefix is a filing agent's, as it often is.
  const filings = reports.map((each, index) => ({
    ...each,
    accn: `0000950170-${each.filed.slice(2, 4)}-${String(index + 1).padStart(6, "0")}`,
  }));
  for (const { form, filed, accn, figures, fy = Number(filed.slice(0, 4)) } of filings) {
    for (const [key, values] of Object.entries(figures)) {
      const [concept = "", unit = unitOf(key)] = key.split("@");
      concepts[concept] ??= { label: concept, description: `Made-up values of ${concept}.`, units: {} };
      for (const [span, val] of Object.entries(values)) {
        const [end, start] = span.split("/").reverse();
        (concepts[concept].units[unit] ??= []).push({ start, end, val, accn, fy, fp: "FY", form, filed });
      }
    }
  }
  return {
    cik,
    name,
    tickers: [ticker],
    facts: { cik, entityName: name, facts: { [taxonomy]: concepts } },
    filings: filings
      .map(({ form, filed, accn, documents, items }) => ({ form, filed, accn, documents, items }))
      .reverse(),
  };
}

/** Two plain years, for tests that are not about statements. */
export const plainFiler = (ticker: string, cik: number, name?: string) =>
  filer(
    ticker,
    [
      report("10-K", "2025-02-10", {
        Revenues: { [year(2023)]: 800, [year(2024)]: 1000 },
        GrossProfit: { [year(2023)]: 300, [year(2024)]: 400 },
        NetIncomeLoss: { [year(2023)]: 90, [year(2024)]: 120 },
        EarningsPerShareDiluted: { [year(2023)]: 0.9, [year(2024)]: 1.2 },
      }),
    ],
    { cik, name },
  );
