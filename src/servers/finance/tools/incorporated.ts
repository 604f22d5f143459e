import { addDays } from "../dates.ts";
import type { Edgar } from "../edgar/edgar.ts";
import { type Filing, ofForms } from "../edgar/filing-list.ts";
import { filingUrl } from "../edgar/links.ts";
import { ANNUAL_REPORT, exhibitsOf } from "../filings/archive.ts";
import type { FilingDocument } from "../filings/document.ts";
import { type Item, itemsOf } from "../filings/items.ts";

/** An item that is no longer than this may only point elsewhere. */
const POINTER_CHARACTERS = 2500;
/** An item that says more than this in sentences that point nowhere has text of its own. */
const OWN_CHARACTERS = 400;
const BY_REFERENCE = /\bincorporated\b[^.]{0,60}\bby (this )?reference/i;
const DISCLAIMER = /\b(not|nor|nothing|none)\b.{0,200}\bdeemed|\bnot( be)? incorporated\b/i;
const PROXY = /proxy statement/i;
const POINTS =
  /\b(set forth|included|appears?|found|contained) (in|on|under)\b|\b(see|refer to|reference is made)\b/i;

const sentencesOf = (text: string): string[] => text.split(/(?<=\.[”"]?) (?=[A-Z])/);
const isIncorporating = (sentence: string): boolean =>
  BY_REFERENCE.test(sentence) && !DISCLAIMER.test(sentence);
const isOwn = (sentence: string): boolean =>
  ![BY_REFERENCE, POINTS, PROXY].some((words) => words.test(sentence));

/** The paragraphs that bring in another document. A table of exhibits says so of each exhibit, and not of the item. */
function incorporatingText({ title, blocks }: Item): string {
  return blocks
    .filter(({ table }) => table === undefined || !/^exhibit/i.test(title))
    .map(({ text }) => text)
    .filter((text) => sentencesOf(text).some(isIncorporating))
    .join(" ");
}

/** Where an item's text really is, if the item only points to it. */
export async function referenceOf(
  edgar: Edgar,
  filing: Filing,
  document: FilingDocument,
  item: Item,
): Promise<{ note: string; url: string | null } | undefined> {
  const text = item.blocks.map((block) => block.text).join(" ");
  const isShort = text.length < POINTER_CHARACTERS;
  const incorporates = incorporatingText(item);
  // A short item can name the document in one paragraph and incorporate it in the next.
  const naming = isShort ? text : incorporates;
  const isWhole = isShort && sentencesOf(text).filter(isOwn).join(" ").length < OWN_CHARACTERS;
  const [report] = exhibitsOf(filing, document, ANNUAL_REPORT);
  const lead = `${isWhole ? "This item" : "Part of this item"} is incorporated by reference`;
  if (incorporates && report && /annual report/i.test(naming)) {
    return {
      url: report.url,
      note: `${lead} to the annual report (${report.name}), which find_in_filings searches: ${report.url}`,
    };
  }
  if (PROXY.test(naming)) {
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
  if (!isShort) return undefined;
  const url = filingUrl(filing.cik, filing.accession);
  // The statements are Item 8 of a 10-K, and Item 18 of a 20-F.
  const later =
    /^1?8$/.test(item.numbers[0] ?? "") &&
    itemsOf(document.blocks, filing.form).find(
      ({ numbers, blocks }) =>
        Number(numbers[0]) >= 15 && blocks.some((block) => /^total assets/i.test(block.text)),
    );
  if (later)
    return { url, note: `The statements are printed under Item ${later.numbers[0]}. Ask for that section.` };
  if (!incorporates && !(text.length < 600 && POINTS.test(text))) return undefined;
  return {
    url,
    note: `${incorporates ? lead : "This item refers"} to the place that it names. Try find_in_filings, or open the filing: ${url}`,
  };
}
