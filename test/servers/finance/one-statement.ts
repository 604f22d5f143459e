import { expect, onTestFinished } from "vitest";
import { startFinance } from "../../support/finance-client.ts";
import { inlineDocument } from "../../support/made-up-documents.ts";
import { type Figures, filer, year } from "../../support/made-up-filings.ts";

export type Row = [label: string, concept: string, value: number, ...on: string[]];
/** A value with no warning, or a value and words of its warning. */
export type Expected = Record<string, number | null | [number, string]>;

/** Serves one statement, and a note's figures that are not on it. `A+B` tags one row twice. */
export async function check(tool: string, span: string, rows: Row[], expected: Expected, inNotes = {}) {
  const { table, page } = inlineDocument();
  const document = page(
    table(
      rows.map(([label, concept, value, ...on]) => [
        label,
        ...concept.split("+").map((each) => ({ concept: each, span, value, on })),
      ]),
    ),
  );
  const figures: Figures = { NetIncomeLoss: { [year(2024)]: 70 } };
  for (const [concept, value, on] of [...rows.map(([, ...tag]) => tag), ...Object.entries<number>(inNotes)])
    if (!on && !concept.includes(":")) figures[concept.split("+")[0]!] = { [span]: value };
  const filing = { form: "10-K", filed: "2025-02-01", figures, documents: { "report.htm": document } };
  const finance = await startFinance({ filers: [filer("ACME", [filing])] });
  onTestFinished(finance.close);
  const { rows: found, provenance } = await finance.call(tool, { ticker: "ACME" });
  for (const [key, wanted] of Object.entries(expected)) {
    const [value, warning] = Array.isArray(wanted) ? wanted : [wanted];
    expect(found[0][key], key).toBe(value);
    expect(provenance[0][key].notes?.join() ?? "", key).toMatch(warning ?? /^$/);
  }
}
