import { orProblem, Problem } from "../../core/errors.ts";
import type { Bar, MarketData } from "./market-data.ts";
import { dayMove, dollars, describeQuote } from "./price-words.ts";
import { daysAfter, marketDay } from "./timing.ts";
import type { Checked, Reported, Trigger } from "./watch.ts";

type Move = Extract<Trigger, { kind: "move" }>;

interface Found {
  /** A trading day and a direction. */
  key: string;
  news: string;
}

const REMEMBERED_MOVES = 20;
/** Reaches the previous close across any weekend and holidays. */
const DAYS_TO_LAST_CLOSE = 7;

const wayOf = (change: number): string => (change < 0 ? "falls" : "rises");

const isWanted = ({ percent, direction }: Move, change: number): boolean =>
  Math.abs(change) >= percent && [wayOf(change), "moves"].includes(direction);

export async function checkMove(move: Move, reported: Reported, market: MarketData): Promise<Checked> {
  const { ticker } = move;
  const quote = await market.quote(ticker);
  const change = quote.day_change_percent;
  if (change === null)
    throw new Problem("no_change", `The price of ${ticker} came without the day's change.`);
  // The quote's own day, since on a holiday the last one is served again.
  const day = marketDay(Date.parse(quote.time) || Date.now());
  const { moves = [], days = { latest: day, unread: day } } = reported;

  // A quote has no high or low. The vendor has those only for a day that has ended.
  const [from, to] = [daysAfter(days.unread, -DAYS_TO_LAST_CLOSE), daysAfter(day, -1)];
  const read = day > days.latest ? await orProblem(market.bars(ticker, from, to)) : [];
  const bars = read instanceof Problem ? [] : read;
  const found = [
    ...bars.flatMap((bar, index) =>
      bar.time >= days.unread ? movesIn(move, bar, bars[index - 1], bar.time === days.latest) : [],
    ),
    ...(isWanted(move, change)
      ? [{ key: `${day} ${wayOf(change)}`, news: `**${ticker}** is at ${describeQuote(quote)}.` }]
      : []),
  ].filter(({ key }) => !moves.includes(key));

  const lines = found.map(({ news }) => news);
  if (read instanceof Problem)
    lines.push(
      `The highs and lows of **${ticker}** since ${days.unread} could not be read, so a brief move may have gone unseen. I will try again on the next trading day. ${read.message}`,
    );
  const last = bars.at(-1)?.time ?? "";
  return {
    reported: {
      moves: [...moves, ...found.map(({ key }) => key)].slice(-REMEMBERED_MOVES),
      days: { latest: day, unread: last >= days.unread ? daysAfter(last, 1) : days.unread },
    },
    news: lines.join("\n") || undefined,
  };
}

/** The moves that a day's low and high show. */
function movesIn(move: Move, bar: Bar, before: Bar | undefined, wasQuoted: boolean): Found[] {
  if (!before) return [];
  const changeTo = (price: number): number => Number(((price / before.close - 1) * 100).toFixed(2));
  const [low, high] = [bar.low ?? bar.close, bar.high ?? bar.close];
  // A move that lasted all day was in the quotes too, unless it is a split.
  if (wasQuoted && (changeTo(high) <= -move.percent || changeTo(low) >= move.percent)) return [];
  return [Math.min(low, before.close), Math.max(high, before.close)]
    .filter((price) => isWanted(move, changeTo(price)))
    .map((price) => ({
      key: `${bar.time} ${wayOf(changeTo(price))}`,
      news: `**${move.ticker}** touched ${dollars(price)} on ${bar.time}, ${dayMove(changeTo(price))}, and closed at ${dollars(bar.close)}.`,
    }));
}
