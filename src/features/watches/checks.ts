import { Problem } from "../../core/errors.ts";
import type { Offer } from "../../core/thread.ts";
import { attempt, type Filing, type Lookout, type Quote } from "./lookout.ts";
import { marketDay } from "./timing.ts";
import type { Memory, Wish } from "./watch.ts";

export interface Checked {
  memory: Memory;
  /** Markdown, if there is something to tell. */
  news?: string;
  offers?: Offer[];
}

type Of<Kind> = Extract<Wish, { kind: Kind }>;

/** A digest leaves out insiders' trades and prospectuses, which some companies file by the hundred. */
const DIGEST_FORMS = ["10-K", "10-Q", "8-K", "20-F", "40-F", "6-K", "10-K/A", "10-Q/A"];
const MOST_LISTED = 10;
const REMEMBERED_MOVES = 6;

const DOLLARS = new Intl.NumberFormat("en-US", {
  style: "currency",
  currency: "USD",
  maximumFractionDigits: 4,
});

function quoted({ price, day_change_percent: change, time }: Quote): string {
  const move =
    change === null ? "" : `, ${change < 0 ? "down" : "up"} ${Math.abs(change).toFixed(2)}% on the day`;
  return `${DOLLARS.format(price)}${move}, as of ${time}`;
}

function linked(filings: Filing[]): string {
  const links = filings
    .slice(-MOST_LISTED)
    .map(({ filing_type: form, filing_date: date, url }) => `${url ? `[${form}](${url})` : form} on ${date}`);
  return links.join(", ") + (filings.length > MOST_LISTED ? ", and more before those" : "");
}

async function checkFilings(
  { ticker, forms }: Of<"filing">,
  memory: Memory,
  lookout: Lookout,
): Promise<Checked> {
  const { fresh, filed } = await lookout.filings(ticker, forms, memory.filed?.[ticker]);
  const report = fresh.findLast((filing) => /^(?:10-[KQ]|[24]0-F)/.test(filing.filing_type));
  const period = report?.filing_type.startsWith("10-Q") ? "quarterly" : "annual";
  const command = `run ${lookout.toolset}.get_income_statements ticker=${ticker} period=${period}`;
  return {
    memory: { filed: { [ticker]: filed } },
    news: fresh.length > 0 ? `**${ticker}** filed: ${linked(fresh)}.` : undefined,
    offers: report && [{ label: "Show the figures", command }],
  };
}

async function checkMove(
  { ticker, percent, direction }: Of<"move">,
  memory: Memory,
  lookout: Lookout,
): Promise<Checked> {
  const quote = await lookout.quote(ticker);
  const change = quote.day_change_percent;
  if (change === null)
    throw new Problem("no_change", `The price of ${ticker} came without the day's change.`);
  const way = change < 0 ? "falls" : "rises";
  // The quote's own day, since on a holiday the last one is served again.
  const move = `${marketDay(Date.parse(quote.time) || Date.now())} ${way}`;
  const { moves = [] } = memory;
  if (Math.abs(change) < percent || ![way, "moves"].includes(direction) || moves.includes(move))
    return { memory };
  return {
    memory: { moves: [...moves, move].slice(-REMEMBERED_MOVES) },
    news: `**${ticker}** is at ${quoted(quote)}.`,
  };
}

/** A part that fails is said to have, and the rest still arrives. */
async function checkDigest({ tickers }: Of<"digest">, memory: Memory, lookout: Lookout): Promise<Checked> {
  const filed = { ...memory.filed };
  const problems = new Set<string>();
  const failed = ({ message }: Problem, words: string): string => {
    problems.add(message);
    return words;
  };
  const lines = await Promise.all(
    tickers.map(async (ticker) => {
      const [quote, found] = await Promise.all([
        attempt(lookout.quote(ticker)),
        attempt(lookout.filings(ticker, DIGEST_FORMS, filed[ticker])),
      ]);
      const price = quote instanceof Problem ? failed(quote, "no price") : quoted(quote);
      if (found instanceof Problem)
        return `- **${ticker}**: ${price}. ${failed(found, "Filings were not checked.")}`;
      filed[ticker] = found.filed;
      return `- **${ticker}**: ${price}. ${found.fresh.length > 0 ? `Filed: ${linked(found.fresh)}.` : "No new reports."}`;
    }),
  );
  return { memory: { filed }, news: ["**Your digest**", lines.join("\n"), ...problems].join("\n\n") };
}

/** Looks once, and changes nothing. Throws a `Problem` if it could not look. */
export function check(wish: Wish, memory: Memory, lookout: Lookout): Promise<Checked> {
  if (wish.kind === "filing") return checkFilings(wish, memory, lookout);
  return wish.kind === "move" ? checkMove(wish, memory, lookout) : checkDigest(wish, memory, lookout);
}

/** Proves that a wish can be watched. Returns it with real tickers, and what is already old news. */
export async function begin(wish: Wish, lookout: Lookout): Promise<{ wish: Wish; memory: Memory }> {
  if (wish.kind === "move")
    return { wish: { ...wish, ticker: (await lookout.quote(wish.ticker)).ticker }, memory: {} };
  const typed = wish.kind === "filing" ? [wish.ticker] : wish.tickers;
  const tickers = [...new Set(await Promise.all(typed.map((each) => lookout.tickerOf(each))))];
  const forms = wish.kind === "filing" ? wish.forms : DIGEST_FORMS;
  const filed = await Promise.all(
    tickers.map(async (ticker) => [ticker, (await lookout.filings(ticker, forms)).filed] as const),
  );
  return {
    wish: wish.kind === "filing" ? { ...wish, ticker: tickers[0] ?? wish.ticker } : { ...wish, tickers },
    memory: { filed: Object.fromEntries(filed) },
  };
}
