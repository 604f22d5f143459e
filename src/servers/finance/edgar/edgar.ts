import { LRUCache } from "lru-cache";
import type { z } from "zod";
import { newestFirst } from "../dates.ts";
import { FinanceError, NotFound } from "../errors.ts";
import type { Settings } from "../settings.ts";
import { Archive } from "../filings/archive.ts";
import { Filer } from "../statements/filer.ts";
import { Financials } from "../statements/financials.ts";
import type { EdgarClient } from "./client.ts";
import { type Company, Directory } from "./directory.ts";
import { type Filing, type FilingQuery, searchFilings } from "./filing-list.ts";
import * as replies from "./replies.ts";
import { SAMPLE_COMPANY, sampleFacts, sampleFilings } from "./sample-company.ts";

const MINUTE_MS = 60_000;
const sampleDirectory = new Directory([SAMPLE_COMPANY]);
const padded = (cik: number): string => `CIK${String(cik).padStart(10, "0")}`;

/** Remembers what `load` gave for a while. Callers who ask at the same time share one load. */
function cached<Key extends {}, Value extends {}>(
  max: number,
  ttl: number,
  load: (key: Key) => Promise<Value>,
) {
  // An entry can be evicted while it loads, and its callers still want the answer.
  return new LRUCache<Key, Value>({ max, ttl: Math.ceil(ttl), fetchMethod: load, ignoreFetchAbort: true });
}

/** What the SEC knows, behind bounded caches. */
export class Edgar {
  readonly archive: Archive;
  readonly #client: EdgarClient;
  readonly #withSample: boolean;
  readonly #directory;
  readonly #filers;
  readonly #submissions;
  readonly #citedSubmissions;
  readonly #olderFilings;
  /** By ticker, as each class of a filer's shares has its own figures for each share. */
  readonly #financials = new WeakMap<Filer, Map<string, Financials>>();
  /** The newest report seen in each company's list of filings. */
  readonly #newestReport: LRUCache<number, string>;

  constructor(client: EdgarClient, settings: Settings) {
    const max = settings.cache_companies;
    const ttl = settings.cache_minutes * MINUTE_MS;
    this.#client = client;
    this.archive = new Archive(client, settings.cache_documents_mb);
    this.#withSample = settings.sample_company;
    this.#newestReport = new LRUCache({ max });
    this.#directory = cached(1, 24 * 60 * MINUTE_MS, async (path: string) => {
      const list = await this.#get("www", path, replies.tickerList, "list of tickers. Check EDGAR_BASE_URL");
      return new Directory(
        Object.values(list).map(({ cik_str, ticker, title }) => ({ cik: cik_str, ticker, name: title })),
      );
    });
    this.#filers = cached(max, ttl, async (cik: number) => new Filer(await this.#facts(cik)));
    const submissions = (cik: number): Promise<replies.Submissions> =>
      this.#get("data", `/submissions/${padded(cik)}.json`, replies.submissions, `filings for CIK ${cik}`);
    // Watches poll this list, so it is kept for a minute at most. To look up what statements cite, it lasts as long as they do.
    this.#submissions = cached(max, Math.min(ttl, MINUTE_MS), submissions);
    this.#citedSubmissions = cached(max, ttl, submissions);
    this.#olderFilings = cached(max, ttl, (name: string) =>
      this.#get("data", `/submissions/${name}`, replies.filingColumns, `page of filings named ${name}`),
    );
  }

  async resolve(typed: string): Promise<Company> {
    return this.#sampleFor(typed) ?? (await this.#listed()).resolve(typed);
  }

  async search(typed: string): Promise<Company[]> {
    const sample = this.#sampleFor(typed);
    return sample ? [sample] : (await this.#listed()).search(typed);
  }

  async financials(company: Company): Promise<Financials> {
    const filer = await this.#filers.forceFetch(company.cik);
    const byTicker = this.#financials.get(filer) ?? new Map<string, Financials>();
    const financials = byTicker.get(company.ticker) ?? new Financials(filer, company);
    this.#financials.set(filer, byTicker.set(company.ticker, financials));
    return financials;
  }

  async filings({ cik }: Pick<Company, "cik">, query: FilingQuery): ReturnType<typeof searchFilings> {
    if (cik === SAMPLE_COMPANY.cik) return searchFilings(cik, [sampleFilings()], query);
    const list = await this.#submissions.forceFetch(cik);
    this.#noticeNewReport(cik, list.filings.recent);
    return searchFilings(cik, this.#pages(list, query), query);
  }

  /** The filing that a fact is from. */
  async filingOf({ cik }: Company, { accn, filed }: replies.RawFact): Promise<Filing | undefined> {
    if (cik === SAMPLE_COMPANY.cik) return undefined;
    const query: FilingQuery = { from: filed, to: filed, limit: 1, where: (each) => each.accession === accn };
    const pages = this.#pages(await this.#citedSubmissions.forceFetch(cik), query);
    return (await searchFilings(cik, pages, query)).filings[0];
  }

  async #facts(cik: number): Promise<replies.CompanyFacts> {
    if (cik === SAMPLE_COMPANY.cik) return sampleFacts();
    this.#citedSubmissions.delete(cik);
    const missing =
      `financial statements for CIK ${cik}. Funds and some foreign companies file none. ` +
      `If the company was reorganised, ask with its former CIK as the ticker`;
    return this.#get("data", `/api/xbrl/companyfacts/${padded(cik)}.json`, replies.companyFacts, missing);
  }

  /** Pages of filings, newest first. An older page is fetched only if it is read and overlaps the dates. */
  async *#pages(
    { filings: { recent, files } }: replies.Submissions,
    { from = "", to = "9999" }: FilingQuery,
  ): AsyncGenerator<replies.FilingColumns> {
    yield recent;
    for (const page of files.toSorted((a, b) => newestFirst(a.filingTo, b.filingTo))) {
      if (page.filingTo >= from && page.filingFrom <= to) yield this.#olderFilings.forceFetch(page.name);
    }
  }

  /** A new report clears the cached figures, because its figures are usually asked for next. */
  #noticeNewReport(cik: number, recent: replies.FilingColumns): void {
    const newest = recent.accessionNumber[recent.form.findIndex((form) => /^(10-[KQ]|[24]0-F)/.test(form))];
    if (newest !== this.#newestReport.get(cik)) this.#filers.delete(cik);
    this.#newestReport.set(cik, newest);
  }

  #listed(): Promise<Directory> {
    return this.#directory.forceFetch("/files/company_tickers.json");
  }

  #sampleFor(typed: string): Company | undefined {
    return this.#withSample && /sample/i.test(typed) ? sampleDirectory.search(typed)[0] : undefined;
  }

  async #get<Reply>(
    host: "www" | "data",
    path: string,
    shape: z.ZodType<Reply>,
    missing: string,
  ): Promise<Reply> {
    const body = await this.#client(host, path, (response) => response.json()).catch((error: unknown) => {
      if (!this.#withSample || !(error instanceof FinanceError)) throw error;
      const offer = `Meanwhile, the ticker ${SAMPLE_COMPANY.ticker} works with no network: it is a made-up company.`;
      throw new FinanceError(`${error.message} ${offer}`);
    });
    if (body === undefined) throw new NotFound(`SEC EDGAR has no ${missing}.`);
    const reply = shape.safeParse(body);
    if (reply.success) return reply.data;
    throw new FinanceError(`SEC EDGAR sent ${path} in an unknown form. Check EDGAR_BASE_URL.`);
  }
}
