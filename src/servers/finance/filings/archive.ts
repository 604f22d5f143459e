import { LRUCache } from "lru-cache";
import type { EdgarClient } from "../edgar/client.ts";
import { describeFiling, type Filing } from "../edgar/filing-list.ts";
import { filingPath, filingUrl } from "../edgar/links.ts";
import { NotFound } from "../errors.ts";
import type { Block } from "./blocks.ts";
import { type FilingDocument, parseDocument } from "./document.ts";
import type { InlineFact } from "./inline-xbrl.ts";

/** A filing's tagged numbers, with the rows that they stand in. */
export interface TaggedReport {
  filing: Filing;
  blocks: Block[];
  facts: InlineFact[];
  fiscalYear: number | undefined;
  securities: FilingDocument["xbrl"]["securities"];
}

interface Exhibit {
  name: string;
  file: string;
  url: string | null;
}

/** The part of a 10-K that some companies file apart, as their annual report to shareholders. */
export const ANNUAL_REPORT = /^(?:exhibit\s*)?\(?(13(?:\.\d+)?)\b/i;
export const PRESS_RELEASE = /^(?:exhibit\s*)?\(?(99(?:\.\d+)?)\b/i;

/** The exhibits whose `number` begins a line that links to a file of this same filing. */
export function exhibitsOf(filing: Filing, { blocks }: FilingDocument, number: RegExp): Exhibit[] {
  const folder = `/${filing.accession.replaceAll("-", "")}/`;
  const found = blocks.flatMap(({ text, href }) => {
    const name = href && number.exec(text)?.[1];
    const file = name && /^(?:\.\/)?(\w[\w.-]*\.html?)(?:#.*)?$/i.exec(href.split(folder).at(-1) ?? "")?.[1];
    return file
      ? [{ name: `Exhibit ${name}`, file, url: filingUrl(filing.cik, filing.accession, file) }]
      : [];
  });
  return [...new Map(found.map((exhibit) => [exhibit.file, exhibit])).values()];
}

/** The documents of filings. They never change, so each is parsed once and kept while there is room. */
export class Archive {
  readonly #documents: LRUCache<string, FilingDocument>;

  constructor(client: EdgarClient, megabytes: number) {
    this.#documents = new LRUCache({
      maxSize: Math.ceil(megabytes * 1e6),
      sizeCalculation: ({ bytes }) => bytes + 1,
      ignoreFetchAbort: true,
      async fetchMethod(path) {
        const document = await client("www", path, ({ body }) => parseDocument(body));
        if (!document) throw new NotFound(`SEC EDGAR has no document at ${path}.`);
        return document;
      },
    });
  }

  async document(filing: Filing, file = filing.document): Promise<FilingDocument> {
    if (file && /^\w[\w.-]*\.html?$/i.test(file)) {
      return this.#documents.forceFetch(filingPath(filing.cik, filing.accession, file));
    }
    const url = filingUrl(filing.cik, filing.accession);
    const why = url
      ? `is not a web page. Open it at ${url}`
      : "is made up, and has no document. Ask about a real company.";
    throw new NotFound(`The ${describeFiling(filing)} ${why}`);
  }

  /** The numbers of the wanted concepts: from the primary document, or from the annual report if the statements are there. */
  async tagged(
    filing: Filing,
    isWanted: (name: string) => boolean = () => true,
    rowsAbove = 0,
  ): Promise<TaggedReport> {
    const primary = await this.document(filing);
    const { securities, fiscalYear } = primary.xbrl;
    const hasStatements = ({ xbrl }: FilingDocument): boolean =>
      xbrl.facts(primary.xbrl, (name) => name === "Assets").length > 0;
    const [exhibit] = hasStatements(primary) ? [] : exhibitsOf(filing, primary, ANNUAL_REPORT);
    const annual = exhibit && (await this.document(filing, exhibit.file));
    const { blocks, xbrl } = annual && hasStatements(annual) ? annual : primary;
    return { filing, blocks, facts: xbrl.facts(primary.xbrl, isWanted, rowsAbove), securities, fiscalYear };
  }
}
