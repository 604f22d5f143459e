import { Problem } from "../../core/errors.ts";
import type { JsonObject } from "../../core/json.ts";
import { marketDay } from "./timing.ts";
import type { Filed, Watch, WatchDeps } from "./watch.ts";

export type Filing = {
  accession_number: string;
  filing_type: string;
  filing_date: string;
  url: string | null;
};
export type Quote = { ticker: string; price: number; day_change_percent: number | null; time: string };
export type Bar = { time: string; high: number | null; low: number | null; close: number };

export const DAY_MS = 86_400_000;
const TIMEOUT_MS = 60_000;
const MOST_FILINGS = 100;
/** A filing can be listed some days after the date that it bears. */
const LATE_MS = 7 * DAY_MS;

/** A watch's reads. Each passes the gate as its owner's, so the rules for that person and channel hold. */
export class MarketData {
  readonly #deps: WatchDeps;
  readonly #watch: Pick<Watch, "owner" | "agent" | "place">;
  readonly #thread: string;

  /** `thread` is what the audit files the reads under. */
  constructor(deps: WatchDeps, watch: Pick<Watch, "owner" | "agent" | "place">, thread: string) {
    this.#deps = deps;
    this.#watch = watch;
    this.#thread = thread;
  }

  get toolset(): string {
    const toolset = this.#deps.financeOf.get(this.#watch.agent);
    if (toolset) return toolset;
    throw new Problem(
      "no_finance",
      `Watches need the finance toolset, and the agent \`${this.#watch.agent}\` has none.`,
    );
  }

  /** The ticker for what someone typed. */
  async tickerOf(typed: string): Promise<string> {
    const [latest] = await this.#read<{ ticker: string }>("get_sec_filings", { ticker: typed, limit: 1 });
    // A company that has filed nothing yet has no row to name it.
    const [company] = latest
      ? [latest]
      : await this.#read<{ ticker: string }>("find_company", { query: typed, limit: 1 });
    return company?.ticker ?? typed.toUpperCase();
  }

  async quote(ticker: string): Promise<Quote> {
    const [quote] = await this.#readPaid<Quote>("get_current_stock_price", { ticker });
    if (!quote) throw new Problem("no_price", `There is no price for ${ticker}.`);
    return quote;
  }

  /** One for each trading day, oldest first. */
  async bars(ticker: string, start_date: string, end_date: string): Promise<Bar[]> {
    const bars = await this.#readPaid<Bar>("get_historical_stock_prices", { ticker, start_date, end_date });
    return bars.map((bar) => ({ ...bar, time: bar.time.slice(0, 10) }));
  }

  /** The filings that `before` does not know, oldest first. With no `before`, none is new. */
  async filings(
    ticker: string,
    forms: string[] | undefined,
    before?: Filed,
  ): Promise<{ fresh: Filing[]; filed: Filed }> {
    const since = marketDay(Date.now() - LATE_MS);
    const filings = await this.#read<Filing>("get_sec_filings", {
      ticker,
      ...(forms && { filing_type: forms }),
      filing_date_gte: before?.since ?? since,
      limit: MOST_FILINGS,
    });
    const known = [
      ...Object.entries(before?.seen ?? {}),
      ...filings.map((filing) => [filing.accession_number, filing.filing_date] as const),
    ];
    return {
      fresh: before ? filings.filter((filing) => !(filing.accession_number in before.seen)).reverse() : [],
      filed: { since, seen: Object.fromEntries(known.filter(([, date]) => date >= since)) },
    };
  }

  async #readPaid<Row>(tool: string, args: JsonObject): Promise<Row[]> {
    const { engine, settings } = this.#deps;
    const spent = await engine.spend("watches", { max: settings.daily_cap, per: DAY_MS });
    if (spent)
      throw new Problem(
        "daily_cap",
        `Watches have used their cap on paid price checks, ${spent}. They go on as it frees up, or an admin can raise \`watches.daily_cap\`.`,
      );
    return this.#read(tool, args);
  }

  async #read<Row>(tool: string, args: JsonObject): Promise<Row[]> {
    const { owner, agent, place } = this.#watch;
    const { status, text, data } = await this.#deps.engine.look({
      tool: `${this.toolset}.${tool}`,
      args,
      agent,
      channel: place.channel,
      requester: { kind: "person", id: owner },
      basis: "watch",
      thread: this.#thread,
      timeout: TIMEOUT_MS,
    });
    if (status !== "done") throw new Problem("watch_failed", text);
    return (data as { rows: Row[] }).rows;
  }
}
