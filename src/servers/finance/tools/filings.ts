import { type Company, describeCompany } from "../edgar/directory.ts";
import type { Edgar } from "../edgar/edgar.ts";
import type { Filing, FilingQuery } from "../edgar/filing-list.ts";
import { filingUrl } from "../edgar/links.ts";
import { FinanceError } from "../errors.ts";
import type { Row } from "../report/report.ts";
import { requireOrder } from "./inputs.ts";

export const ANNUAL_FORMS = ["10-K", "20-F", "40-F"];

/** The newest filings that match. Never empty. */
export async function requireFilings(
  edgar: Edgar,
  company: Company,
  what: string,
  query: FilingQuery,
): Promise<[Filing, ...Filing[]]> {
  requireOrder(query.from, query.to);
  const [first, ...rest] = (await edgar.filings(company, query)).filings;
  if (first) return [first, ...rest];
  const when = query.from || query.to ? " in those dates" : "";
  throw new FinanceError(
    `SEC EDGAR lists no ${what} for ${describeCompany(company)}${when}. See what it has with get_sec_filings.`,
  );
}

/** The fields that say which filing a row is from. */
export const filingFields = (
  company: Company,
  filing: Filing,
  document = filing.document,
): Row["fields"] => ({
  ticker: company.ticker,
  company: company.name,
  accession_number: filing.accession,
  filing_type: filing.form,
  filing_date: filing.filed,
  accepted_at: filing.acceptedAt,
  report_date: filing.reportDate,
  url: filingUrl(filing.cik, filing.accession, document),
  filing_url: filingUrl(filing.cik, filing.accession),
});

/** Leaves out a document that the SEC does not have, or cannot send, and says so in `notes`. */
export async function orNote<Value>(
  loading: Promise<Value>,
  what: string,
  notes: string[],
): Promise<Value | undefined> {
  try {
    return await loading;
  } catch (error) {
    if (!(error instanceof FinanceError)) throw error;
    notes.push(`${what} could not be read. ${error.message}`);
    return undefined;
  }
}
