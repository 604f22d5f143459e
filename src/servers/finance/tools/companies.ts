import { z } from "zod";
import { describeCompany } from "../edgar/directory.ts";
import { ofForms } from "../edgar/filing-list.ts";
import { filingFields } from "./filings.ts";
import { filingDates, limit, listOf, requireOrder, ticker } from "./inputs.ts";
import { financeTool } from "./tool.ts";

export const findCompanyTool = financeTool({
  name: "find_company",
  description: "Finds companies that file with the SEC, by name, ticker or CIK. The best match is first.",
  input: { query: ticker.meta({ ...ticker.meta(), examples: ["Apple"] }), limit: limit(5, 25) },
  async run(input, { edgar }) {
    const companies = (await edgar.search(input.query)).slice(0, input.limit);
    return {
      rows: companies.map(({ ticker, name, cik }) => ({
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

export const filingsTool = financeTool({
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
    ...filingDates,
  },
  async run(input, { edgar }) {
    const { filing_date_gte: from, filing_date_lte: to } = input;
    requireOrder(from, to);
    const company = await edgar.resolve(input.ticker);
    const query = { from, to, limit: input.limit, where: ofForms(input.filing_type) };
    const { filings, stoppedAt } = await edgar.filings(company, query);
    const rows = filings.map((filing) => ({ cik: company.cik, fields: filingFields(company, filing) }));
    const notes = stoppedAt
      ? [`The search stopped at ${stoppedAt}. Set filing_date_lte to look further back.`]
      : [];
    return {
      rows,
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
