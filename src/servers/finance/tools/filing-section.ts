import { z } from "zod";
import { describeCompany } from "../edgar/directory.ts";
import type { Edgar } from "../edgar/edgar.ts";
import { describeFiling, type Filing, isCurrentReport, ofForms } from "../edgar/filing-list.ts";
import { filingUrl } from "../edgar/links.ts";
import { FinanceError } from "../errors.ts";
import { exhibitsOf, PRESS_RELEASE } from "../filings/archive.ts";
import type { Block } from "../filings/blocks.ts";
import type { FilingDocument } from "../filings/document.ts";
import { eventNumber, findByTitle, findItems } from "../filings/find-item.ts";
import { findByIndex } from "../filings/indexed-item.ts";
import { type Item, itemsOf, nameOf } from "../filings/items.ts";
import { withoutPageFurniture } from "../filings/page-furniture.ts";
import { paginate } from "../filings/pages.ts";
import { ANNUAL_FORMS, filingFields, orNote, requireFilings } from "./filings.ts";
import { referenceOf } from "./incorporated.ts";
import { date, filingDates, ticker } from "./inputs.ts";
import { financeTool } from "./tool.ts";

const PAGE_CHARACTERS = 12_000;
const MAX_RELEASES = 3;

function chooseItem(
  filing: Filing,
  { blocks }: FilingDocument,
  typed: string | undefined,
  notes: string[],
): Item {
  const items = itemsOf(blocks, filing.form);
  const isWhole = !typed || /^(all|(press|earnings) release|(exhibit |ex-?)?99(\.\d)?)$/i.test(typed);
  if (isWhole && (isCurrentReport(filing) || items.length === 0)) {
    const body = items.length > 0 ? items.flatMap((item) => item.blocks) : withoutPageFurniture(blocks);
    return { numbers: [], title: "Whole report", blocks: body };
  }
  const [item, ...others] = typed ? findItems(items, typed) : [];
  if (others.length > 0) notes.push(`"${typed}" could also mean: ${others.map(nameOf).join("; ")}.`);
  if (item) return item;
  const titled = typed && findByTitle(blocks, typed, filing.form);
  const unnumbered = titled || (typed && findByIndex(blocks, typed, filing.form));
  if (unnumbered) {
    const by = titled ? "its title" : "the pages that the report's index lists";
    notes.push(`This section has no numbered heading, so it was found by ${by}, and may end early or late.`);
    return unnumbered;
  }
  const choices =
    items.length > 0
      ? `Use find_in_filings for a topic or a note, or choose from: ${items.map((each) => nameOf(each).replace(/(?<=^.{60,}?) .*/, "…")).join("; ")}.`
      : "Search it with find_in_filings.";
  const problem = typed ? `has no section "${typed}"` : "is read one section at a time";
  throw new FinanceError(`The ${describeFiling(filing)} ${problem}. ${choices}`);
}

/** An exhibit's text, which opens with its `marker`. */
interface Release {
  file: string;
  marker: string;
  blocks: Block[];
}

async function releasesOf(
  edgar: Edgar,
  filing: Filing,
  document: FilingDocument,
  notes: string[],
): Promise<Release[]> {
  const exhibits = exhibitsOf(filing, document, PRESS_RELEASE);
  if (exhibits.length === 0 && document.blocks.some(({ text }) => /exhibit 99/i.test(text))) {
    notes.push(
      `The report does not link to its exhibit. Open it from ${filingUrl(filing.cik, filing.accession)}`,
    );
  }
  notes.push(...exhibits.map(({ name, url }) => `${name}: ${url}`));
  const releases = exhibits.slice(0, MAX_RELEASES).map(async ({ name, file }) => {
    const release = await orNote(edgar.archive.document(filing, file), name, notes);
    const marker = `[${name}]`;
    return release
      ? [{ file, marker, blocks: [{ text: marker }, ...withoutPageFurniture(release.blocks)] }]
      : [];
  });
  return (await Promise.all(releases)).flat();
}

export const filingSectionTool = financeTool({
  name: "get_filing_section",
  description:
    "The text of one item of a company's newest filing of a type, with its tables, a page at a time. " +
    "An 8-K comes with its earnings release. To look for a topic, use find_in_filings.",
  input: {
    ticker,
    filing_type: z
      .string()
      .trim()
      .max(30)
      .optional()
      .describe("Such as 10-Q or 8-K. The default is the annual report."),
    section: z
      .union([z.string().trim().max(200), z.number().transform(String)])
      .optional()
      .describe(
        'An item\'s number or name, such as 1A, "risk factors", "MD&A", "Part II Item 1" or "earnings release". An 8-K needs none.',
      ),
    filing_date: date
      .optional()
      .describe("Read the newest that was filed on or before this date (YYYY-MM-DD)"),
    ...filingDates,
    page: z.int().min(1).default(1),
  },
  async run(input, { edgar }) {
    const company = await edgar.resolve(input.ticker);
    const event = input.section && eventNumber(input.section);
    const forms = input.filing_type ? [input.filing_type] : event ? ["8-K"] : ANNUAL_FORMS;
    const isOfForm = ofForms(forms);
    const what = `${forms.join(" or ")}${event ? ` with item ${event}` : ""}`;
    const [filing] = await requireFilings(edgar, company, what, {
      from: input.filing_date_gte,
      to: input.filing_date ?? input.filing_date_lte,
      limit: 1,
      where: (each) => isOfForm(each) && (!event || !each.items || each.items.includes(event)),
    });
    const document = await edgar.archive.document(filing);
    const notes: string[] = [];
    const item = chooseItem(filing, document, input.section, notes);
    const releases = isCurrentReport(filing) ? await releasesOf(edgar, filing, document, notes) : [];
    const reference = isCurrentReport(filing) ? undefined : await referenceOf(edgar, filing, document, item);
    const pages = paginate([...item.blocks, ...releases.flatMap(({ blocks }) => blocks)], PAGE_CHARACTERS);
    const { page } = input;
    const [text, section] = [pages[page - 1], nameOf(item)];
    if (text === undefined)
      throw new FinanceError(`There is no page ${page}: ${section} has ${pages.length}.`);
    if (reference) notes.unshift(reference.note);
    if (page < pages.length)
      notes.push(`This is page ${page} of ${pages.length}. Ask for page ${page + 1} to read on.`);
    // A figure from a release must link to the release, and not to the 8-K that only announces it.
    const firstHalf = pages.slice(0, page - 1).join("") + text.slice(0, text.length / 2);
    const release = releases.findLast(({ marker }) => firstHalf.includes(marker));
    // The result has one link, so that a figure from it cites the document and not the filing's index.
    const { filing_url: _index, ...source } = filingFields(company, filing, release?.file);
    return {
      title: `${describeCompany(company)}, ${describeFiling(filing)}: ${section}`,
      fields: {
        ...source,
        section,
        page,
        pages: pages.length,
        incorporated_from: reference?.url ?? null,
      },
      text,
      notes,
    };
  },
});
