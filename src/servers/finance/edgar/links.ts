import { SAMPLE_COMPANY } from "./sample-company.ts";

/** The path of a filing's index page, or of one of its documents. */
export function filingPath(cik: number, accession: string, document?: string): string {
  // The folder is the company's: an accession number may start with its filing agent's CIK.
  const folder = `/Archives/edgar/data/${cik}/${accession.replaceAll("-", "")}`;
  return `${folder}/${document ? encodeURI(document) : `${accession}-index.htm`}`;
}

/** A made-up filing has no link. */
export const filingUrl = (cik: number, accession: string, document?: string): string | null =>
  cik === SAMPLE_COMPANY.cik ? null : `https://www.sec.gov${filingPath(cik, accession, document)}`;
