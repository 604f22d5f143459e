import { orProblem, Problem } from "../../core/errors.ts";
import type { Filing, MarketData } from "./market-data.ts";
import { checkMove } from "./moves.ts";
import { describeQuote } from "./price-words.ts";
import type { Checked, Reported, Trigger } from "./watch.ts";

type Of<Kind> = Extract<Trigger, { kind: Kind }>;

/** A digest leaves out insiders' trades and prospectuses, which some companies file by the hundred. */
const DIGEST_FORMS = ["10-K", "10-Q", "8-K", "20-F", "40-F", "6-K", "10-K/A", "10-Q/A"];
const MOST_LISTED = 10;

function linked(filings: Filing[]): string {
  const links = filings
    .slice(-MOST_LISTED)
    .map(({ filing_type: form, filing_date: date, url }) => `${url ? `[${form}](${url})` : form} on ${date}`);
  return links.join(", ") + (filings.length > MOST_LISTED ? ", and more before those" : "");
}

async function checkFilings(
  { ticker, forms }: Of<"filing">,
  reported: Reported,
  market: MarketData,
): Promise<Checked> {
  const { fresh, filed } = await market.filings(ticker, forms, reported.filed?.[ticker]);
  const report = fresh.findLast((filing) => /^(?:10-[KQ]|[24]0-F)/.test(filing.filing_type));
  const period = report?.filing_type.startsWith("10-Q") ? "quarterly" : "annual";
  const command = `run ${market.toolset}.get_income_statements ticker=${ticker} period=${period}`;
  return {
    reported: { filed: { [ticker]: filed } },
    news: fresh.length > 0 ? `**${ticker}** filed: ${linked(fresh)}.` : undefined,
    offers: report && [{ label: "Show the figures", command }],
  };
}

/** If one part fails, the digest says so and still has the rest. */
async function checkDigest(
  { tickers }: Of<"digest">,
  reported: Reported,
  market: MarketData,
): Promise<Checked> {
  const filed = { ...reported.filed };
  const problems = new Set<string>();
  const failed = ({ message }: Problem, words: string): string => {
    problems.add(message);
    return words;
  };
  const lines = await Promise.all(
    tickers.map(async (ticker) => {
      const [quote, found] = await Promise.all([
        orProblem(market.quote(ticker)),
        orProblem(market.filings(ticker, DIGEST_FORMS, filed[ticker])),
      ]);
      const price = quote instanceof Problem ? failed(quote, "no price") : describeQuote(quote);
      if (found instanceof Problem)
        return `- **${ticker}**: ${price}. ${failed(found, "Filings were not checked.")}`;
      filed[ticker] = found.filed;
      return `- **${ticker}**: ${price}. ${found.fresh.length > 0 ? `Filed: ${linked(found.fresh)}.` : "No new reports."}`;
    }),
  );
  return { reported: { filed }, news: ["**Your digest**", lines.join("\n"), ...problems].join("\n\n") };
}

/** Checks once, and stores nothing. Throws a `Problem` if the data could not be read. */
export function check(trigger: Trigger, reported: Reported, market: MarketData): Promise<Checked> {
  if (trigger.kind === "filing") return checkFilings(trigger, reported, market);
  return trigger.kind === "move"
    ? checkMove(trigger, reported, market)
    : checkDigest(trigger, reported, market);
}

/** Proves that a trigger can be checked. Returns it with real tickers, and the existing filings, which must not be reported. */
export async function begin(
  trigger: Trigger,
  market: MarketData,
): Promise<{ trigger: Trigger; reported: Reported }> {
  if (trigger.kind === "move")
    return { trigger: { ...trigger, ticker: (await market.quote(trigger.ticker)).ticker }, reported: {} };
  const typed = trigger.kind === "filing" ? [trigger.ticker] : trigger.tickers;
  const tickers = [...new Set(await Promise.all(typed.map((each) => market.tickerOf(each))))];
  const forms = trigger.kind === "filing" ? trigger.forms : DIGEST_FORMS;
  const filed = await Promise.all(
    tickers.map(async (ticker) => [ticker, (await market.filings(ticker, forms)).filed] as const),
  );
  return {
    trigger:
      trigger.kind === "filing"
        ? { ...trigger, ticker: tickers[0] ?? trigger.ticker }
        : { ...trigger, tickers },
    reported: { filed: Object.fromEntries(filed) },
  };
}
