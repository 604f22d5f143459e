import { addDays } from "../dates.ts";
import type { Edgar } from "../edgar/edgar.ts";
import { type Filing, ofForms } from "../edgar/filing-list.ts";
import { filingUrl } from "../edgar/links.ts";
import { ANNUAL_REPORT, exhibitsOf } from "../filings/archive.ts";
import type { FilingDocument } from "../filings/document.ts";
import { type Item, itemsOf } from "../filings/items.ts";

/** An item that is no longer than this, and points elsewhere, has no text of its own. */
const POINTER_CHARACTERS = 2500;
const BY_REFERENCE = /(?<!not be deemed |not )incorporated\b[^.]{0,60}\bby (this )?reference/i;
const POINTS =
  /\b(set forth|included|appears?|found|contained) (in|on|under)\b|\b(see|refer to|reference is made)\b/i;

/** Where an item's text really is, if the item only points to it. */
export async function referenceOf(
  edgar: Edgar,
  filing: Filing,
  document: FilingDocument,
  item: Item,
): Promise<{ note: string; url: string | null } | undefined> {
  const text = item.blocks.map((block) => block.text).join(" ");
  const isShort = text.length < POINTER_CHARACTERS;
  const incorporates = BY_REFERENCE.test(text);
  const [report] = exhibitsOf(filing, document, ANNUAL_REPORT);
  const lead = `${isShort ? "This item" : "Part of this item"} is incorporated by reference`;
  if (incorporates && report && /annual report/i.test(text)) {
    return {
      url: report.url,
      note: `${lead} to the annual report (${report.name}), which find_in_filings searches: ${report.url}`,
    };
  }
  if ((incorporates || isShort) && /proxy statement/i.test(text)) {
    const query = {
      from: filing.filed,
      to: addDays(filing.filed, 150),
      limit: 1,
      where: ofForms(["DEF 14A"]),
    };
    const [proxy] = (await edgar.filings(filing, query)).filings;
    const url = proxy
      ? filingUrl(proxy.cik, proxy.accession, proxy.document)
      : `https://www.sec.gov/cgi-bin/browse-edgar?action=getcompany&CIK=${filing.cik}&type=DEF+14A`;
    return {
      url,
      note: `${lead} to the proxy statement${proxy ? "" : ", which is not listed yet. It will appear at"}: ${url}`,
    };
  }
  if (!isShort || !(incorporates || (text.length < 600 && POINTS.test(text)))) return undefined;
  const url = filingUrl(filing.cik, filing.accession);
  const later =
    item.numbers.includes("8") &&
    itemsOf(document.blocks, filing.form).find(
      ({ numbers, blocks }) =>
        Number(numbers[0]) >= 15 && blocks.some((block) => /^total assets/i.test(block.text)),
    );
  if (later)
    return { url, note: `The statements are printed under Item ${later.numbers[0]}. Ask for that section.` };
  return {
    url,
    note: `${incorporates ? lead : "This item refers"} to the place that it names. Try find_in_filings, or open the filing: ${url}`,
  };
}
