import { z } from "zod";
import { uniqueBy } from "../../lists.ts";
import { type Company, describeCompany } from "../edgar/directory.ts";
import type { Edgar } from "../edgar/edgar.ts";
import { describeFiling, type Filing, isCurrentReport, ofForms } from "../edgar/filing-list.ts";
import { FinanceError } from "../errors.ts";
import { ANNUAL_REPORT, exhibitsOf, PRESS_RELEASE } from "../filings/archive.ts";
import { searchPassages } from "../filings/passages.ts";
import type { Row } from "../report/report.ts";
import { ANNUAL_FORMS, filingFields, orNote, requireFilings } from "./filings.ts";
import { filingDates, limit, listOf, ticker } from "./inputs.ts";
import { financeTool } from "./tool.ts";

const MAX_EXHIBITS = 3;

/** The kinds of filing that are searched unless others are asked for. */
const USUAL = [
  ofForms(ANNUAL_FORMS),
  ofForms(["10-Q"]),
  ({ form, items }: Filing) => form === "8-K" && (items?.includes("2.02") ?? true),
];

async function search(
  edgar: Edgar,
  company: Company,
  filing: Filing,
  query: string,
  notes: string[],
): Promise<(Row & { score: number })[]> {
  const primary = await edgar.archive.document(filing);
  const exhibits = exhibitsOf(filing, primary, isCurrentReport(filing) ? PRESS_RELEASE : ANNUAL_REPORT);
  const found = [undefined, ...exhibits.slice(0, MAX_EXHIBITS)].map(async (exhibit) => {
    const document = exhibit
      ? await orNote(edgar.archive.document(filing, exhibit.file), exhibit.name, notes)
      : primary;
    if (!document) return [];
    const hits = await searchPassages(document.blocks, exhibit ? undefined : filing.form, query);
    const fields = filingFields(company, filing, exhibit?.file);
    return hits.map(({ score, section, text }) => ({
      score,
      cik: company.cik,
      fields: { ...fields, section: exhibit?.name ?? section, passage: text },
    }));
  });
  return (await Promise.all(found)).flat();
}

export const findInFilingsTool = financeTool({
  name: "find_in_filings",
  description:
    "The passages of a company's filings that best match some words, each with its link. It searches the newest " +
    "annual report, 10-Q and earnings release, unless told otherwise. Quote passages word for word.",
  input: {
    ticker,
    query: z
      .string()
      .trim()
      .min(2)
      .max(300)
      .describe("Words that the filing would use, such as: export controls China"),
    filing_type: listOf(z.string().max(30), 4).optional().describe("Only these forms, such as 10-K or 8-K"),
    filings_per_type: limit(1, 4).describe("How many filings of each form to search, newest first"),
    ...filingDates,
    limit: limit(5, 15).describe("How many passages"),
  },
  async run(input, { edgar }) {
    const company = await edgar.resolve(input.ticker);
    const kinds = input.filing_type?.map((form) => ofForms([form])) ?? USUAL;
    const dates = { from: input.filing_date_gte, to: input.filing_date_lte };
    const what = input.filing_type?.join(" or ") ?? "report";
    await requireFilings(edgar, company, what, {
      ...dates,
      limit: 1,
      where: (each) => kinds.some((kind) => kind(each)),
    });
    const lists = await Promise.all(
      kinds.map((where) => edgar.filings(company, { ...dates, where, limit: input.filings_per_type })),
    );
    const filings = lists.flatMap((list) => list.filings);
    const notes: string[] = [];
    const results = await Promise.all(
      filings.map((filing) =>
        orNote(search(edgar, company, filing, input.query, notes), `The ${describeFiling(filing)}`, notes),
      ),
    );
    const searched = filings.filter((_, index) => results[index]);
    if (searched.length === 0) throw new FinanceError(notes.join("\n"));
    const hits = results.flatMap((each) => each ?? []).sort((a, b) => b.score - a.score);
    // Reports repeat their wording, and the best-placed copy stands for the rest.
    const rows = uniqueBy(hits, ({ fields }) => fields.passage).slice(0, input.limit);
    return {
      rows,
      notes: [
        ...(rows.length > 0 ? [] : ["No passage has these words."]),
        `Searched: ${searched.map(describeFiling).join(", ")}.`,
        ...notes,
      ],
      display: {
        title: `${describeCompany(company)}: passages about "${input.query}"`,
        columns: [
          { key: "filing_type", label: "Form" },
          { key: "filing_date", label: "Filed" },
          { key: "section", label: "Section" },
          { key: "passage", label: "Passage", format: "text" },
          { key: "url", label: "Document" },
        ],
        subject: ["ticker", "company"],
        link: "url",
      },
    };
  },
});
