import { z } from "zod";
import { describeCompany } from "../edgar/directory.ts";
import { filingUrl } from "../edgar/links.ts";
import type { Row } from "../report/report.ts";
import { date, limit, listOf, requireOrder, ticker } from "./inputs.ts";
import { defineTool } from "./tool.ts";

/** Filings are listed about a thousand to a page, and a large bank has over a hundred pages. */
const MAX_PAGES = 10;

/** `10q`, `10-Q` and `Form 10–Q` are one form. */
const formKey = (form: string): string => form.toUpperCase().replace(/^\s*FORM\b|[^A-Z0-9/]/g, "");

export const findCompanyTool = defineTool({
  name: "find_company",
  description: "Finds companies that file with the SEC, by name, ticker or CIK. The best match is first.",
  input: { query: ticker, limit: limit(5, 25) },
  async run(input, { edgar }) {
    const companies = (await edgar.search(input.query)).slice(0, input.limit);
    return {
      rows: companies.map(({ ticker, name, cik }) => ({
        name: ticker,
        cik,
        fields: { ticker, company: name, cik: String(cik) },
      })),
      notes:
        companies.length > 0 ? [] : ["Nothing matches. Try the legal name, such as Alphabet for Google."],
      display: {
        title: `Companies matching "${input.query}"`,
        columns: [
          { key: "ticker", label: "Ticker" },
          { key: "company", label: "Company" },
          { key: "cik", label: "CIK" },
        ],
      },
    };
  },
});

export const filingsTool = defineTool({
  name: "get_sec_filings",
  description:
    "A company's SEC filings with links, newest first. A filing's accession_number never changes, " +
    "so it tells a new filing from one already seen.",
  input: {
    ticker,
    filing_type: listOf(z.string().max(30), 10)
      .optional()
      .describe(
        "Only these forms, such as 10-K, 10-Q or 8-K. An amendment is a form of its own, such as 10-K/A.",
      ),
    limit: limit(10, 100),
    filing_date_gte: date.optional().describe("Only those filed on or after this date (YYYY-MM-DD)"),
    filing_date_lte: date.optional().describe("Only those filed on or before this date (YYYY-MM-DD)"),
  },
  async run(input, { edgar }) {
    const { filing_date_gte: from, filing_date_lte: to } = input;
    requireOrder(from, to);
    const company = await edgar.resolve(input.ticker);
    const forms = input.filing_type?.map(formKey);
    const rows: Row[] = [];
    const notes: string[] = [];
    let pages = 0;
    for await (const page of edgar.filings(company, from, to)) {
      page.accessionNumber.forEach((accession, index) => {
        const [form = "", filed = ""] = [page.form[index], page.filingDate[index]];
        if ((forms && !forms.includes(formKey(form))) || (from && filed < from) || (to && filed > to)) return;
        const fields = {
          ticker: company.ticker,
          company: company.name,
          accession_number: accession,
          filing_type: form,
          filing_date: filed,
          accepted_at: page.acceptanceDateTime?.[index] || null,
          report_date: page.reportDate[index] || null,
          url: filingUrl(company.cik, accession, page.primaryDocument[index] ?? undefined),
          filing_url: filingUrl(company.cik, accession),
        };
        rows.push({ name: accession, cik: company.cik, fields });
      });
      if (rows.length >= input.limit) break;
      if (++pages < MAX_PAGES) continue;
      notes.push(
        `The search stopped at ${page.filingDate.at(-1)}. Set filing_date_lte to look further back.`,
      );
      break;
    }
    return {
      rows: rows.slice(0, input.limit),
      notes: rows.length > 0 ? notes : ["No filing matches.", ...notes],
      display: {
        title: `${describeCompany(company)}: SEC filings`,
        columns: [
          { key: "filing_type", label: "Form" },
          { key: "filing_date", label: "Filed" },
          { key: "report_date", label: "For" },
          { key: "url", label: "Document" },
        ],
        link: "filing_url",
      },
    };
  },
});
