import type { FilingColumns } from "./replies.ts";

export interface Filing {
  cik: number;
  accession: string;
  form: string;
  filed: string;
  acceptedAt: string | null;
  reportDate: string | null;
  /** The file name of its primary document. */
  document: string | undefined;
  /** For an 8-K, the numbers of its items, if the list gives them. */
  items: string[] | undefined;
}

export interface FilingQuery {
  from?: string | undefined;
  to?: string | undefined;
  limit: number;
  where: (filing: Filing) => boolean;
}

/** Filings are listed about a thousand to a page, and a large bank has over a hundred pages. */
const MAX_PAGES = 10;

/** `10q`, `10-Q` and `Form 10–Q` are one form. */
const formKey = (form: string): string => form.toUpperCase().replace(/^\s*FORM\b|[^A-Z0-9/]/g, "");

export const describeFiling = ({ form, filed }: Pick<Filing, "form" | "filed">): string =>
  `${form} filed ${filed}`;

export const isCurrentReport = ({ form }: Filing): boolean => /^[68]-K/.test(form);

export function ofForms(forms: string[] | undefined): (filing: Filing) => boolean {
  const keys = forms?.map(formKey);
  return ({ form }) => !keys || keys.includes(formKey(form));
}

/** The newest filings that match. `stoppedAt` is set if the search gave up before the end of the list. */
export async function searchFilings(
  cik: number,
  pages: AsyncIterable<FilingColumns> | FilingColumns[],
  { from = "", to = "9999", limit, where }: FilingQuery,
): Promise<{ filings: Filing[]; stoppedAt?: string | undefined }> {
  const filings: Filing[] = [];
  let read = 0;
  for await (const page of pages) {
    for (const [index, accession] of page.accessionNumber.entries()) {
      const filing = {
        cik,
        accession,
        form: page.form[index] ?? "",
        filed: page.filingDate[index] ?? "",
        acceptedAt: page.acceptanceDateTime?.[index] || null,
        reportDate: page.reportDate[index] || null,
        document: page.primaryDocument[index] || undefined,
        items: page.items?.[index] ? page.items[index].split(",") : undefined,
      };
      if (filing.filed < from || filing.filed > to || !where(filing)) continue;
      if (filings.push(filing) === limit) return { filings };
    }
    if (++read === MAX_PAGES) return { filings, stoppedAt: page.filingDate.at(-1) };
  }
  return { filings };
}
