import { SAMPLE_COMPANY } from "./sample-company.ts";

/** The link to a filing's index page, or to one of its documents. A made-up filing has none. */
export function filingUrl(cik: number, accession: string, document?: string): string | null {
  if (cik === SAMPLE_COMPANY.cik) return null;
  // The folder is the company's: an accession number may start with its filing agent's CIK.
  const folder = `https://www.sec.gov/Archives/edgar/data/${cik}/${accession.replaceAll("-", "")}`;
  return `${folder}/${document ? encodeURI(document) : `${accession}-index.htm`}`;
}
