import { z } from "zod";
import { normalizeTicker } from "../edgar/directory.ts";
import type { Edgar } from "../edgar/edgar.ts";
import { SAMPLE_COMPANY } from "../edgar/sample-company.ts";
import { Ambiguous, FinanceError } from "../errors.ts";
import type { MarketClient } from "./client.ts";

/** The vendor covers listings in the United States, and its replies name no currency. */
export const MARKET_CURRENCY = "USD";
export const INTERVALS = ["day", "week", "month", "year"] as const;

const optional = <Shape extends z.ZodType>(shape: Shape) => shape.nullable().default(null);

const quote = z.object({
  price: z.number(),
  day_change: optional(z.number()),
  day_change_percent: optional(z.number()),
  time: z.string(),
});
const bar = z.object({
  time: z.string(),
  open: optional(z.number()),
  high: optional(z.number()),
  low: optional(z.number()),
  close: z.number(),
  volume: optional(z.number()),
});
const article = z.object({
  date: z.string(),
  title: z.string(),
  source: optional(z.string()),
  url: optional(z.string()),
});

type Quote = z.infer<typeof quote>;
type Bar = z.infer<typeof bar>;
type Article = z.infer<typeof article>;

/** Prices and news. All methods but `symbol` take a ticker that it returned. */
export class Market {
  readonly #client: MarketClient;
  readonly #edgar: Edgar;

  constructor(client: MarketClient, edgar: Edgar) {
    this.#client = client;
    this.#edgar = edgar;
  }

  /** The ticker for what someone typed. Funds are missing from the SEC's list, which may also be down. */
  async symbol(typed: string): Promise<string> {
    this.#client.requireKey();
    const ticker = await this.#edgar.resolve(typed).then(
      (company) => company.ticker,
      (error: unknown) => {
        // A word that could mean two companies must not be priced as either.
        if (error instanceof Ambiguous) throw error;
        if (/^[A-Z]{1,5}(-[A-Z]{1,2})?$/.test(normalizeTicker(typed))) return normalizeTicker(typed);
        throw error;
      },
    );
    if (ticker !== SAMPLE_COMPANY.ticker) return ticker;
    throw new FinanceError(`${ticker} is a made-up company, with no prices or news. Ask for its statements.`);
  }

  async quote(ticker: string): Promise<Quote> {
    const shape = z.object({ snapshot: quote.or(z.strictObject({}).transform(() => null)).nullable() });
    for await (const { snapshot } of this.#client.pages("/prices/snapshot", vendorQuery(ticker), shape)) {
      if (snapshot) return snapshot;
    }
    throw new FinanceError(`Financial Datasets has no price for ${ticker}. Check the ticker.`);
  }

  /** Oldest first, and never empty. */
  async bars(
    ticker: string,
    start_date: string,
    end_date: string,
    interval: string,
  ): Promise<[Bar, ...Bar[]]> {
    const query = { ...vendorQuery(ticker), interval, start_date, end_date };
    const byTime = new Map<string, Bar>();
    for await (const { prices } of this.#client.pages("/prices", query, z.object({ prices: z.array(bar) }))) {
      for (const each of prices) byTime.set(each.time, each);
    }
    const [first, ...rest] = [...byTime.values()].sort((a, b) => a.time.localeCompare(b.time));
    if (first) return [first, ...rest];
    throw new FinanceError(
      `There are no prices for ${ticker} from ${start_date} to ${end_date}. Choose dates that include a trading day.`,
    );
  }

  async news(ticker: string, limit: number): Promise<Article[]> {
    const query = { ...vendorQuery(ticker), limit: String(limit) };
    const articles: Article[] = [];
    for await (const { news } of this.#client.pages("/news", query, z.object({ news: z.array(article) }))) {
      if (articles.push(...news) >= limit) break;
    }
    return articles.slice(0, limit);
  }
}

/** The SEC writes a share class with a dash, and exchanges with a dot. */
const vendorQuery = (ticker: string): { ticker: string } => ({ ticker: ticker.replace("-", ".") });
