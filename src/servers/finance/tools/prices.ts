import { Decimal } from "decimal.js";
import { addDays, daysBetween, today } from "../dates.ts";
import { FinanceError } from "../errors.ts";
import { formatFraction } from "../format.ts";
import { INTERVALS, MARKET_CURRENCY } from "../market/market.ts";
import { date, limit, oneOf, requireOrder, ticker } from "./inputs.ts";
import { financeTool } from "./tool.ts";

const MAX_DAILY_YEARS = 5;
const SOURCE = `From Financial Datasets, in ${MARKET_CURRENCY}.`;

export const currentPriceTool = financeTool({
  name: "get_current_stock_price",
  description: "A stock's latest price, its change since the previous close, and the time of the quote.",
  input: { ticker },
  async run(input, { market }) {
    const symbol = await market.symbol(input.ticker);
    const quote = await market.quote(symbol);
    return {
      rows: [{ fields: { ticker: symbol, currency: MARKET_CURRENCY, ...quote } }],
      notes: [SOURCE],
      display: {
        title: `${symbol}: latest price`,
        columns: [
          {
            key: "price",
            label: "Price",
            aliases: ["trading", "trades", "stock", "shares", "closed"],
            format: "price",
          },
          { key: "day_change", label: "Day's change", aliases: ["change"], format: "price" },
          {
            key: "day_change_percent",
            label: "Day's change in percent",
            aliases: ["change"],
            format: "percent",
          },
          { key: "time", label: "As of" },
        ],
        subject: ["ticker"],
        period: ["time"],
      },
    };
  },
});

export const historicalPricesTool = financeTool({
  name: "get_historical_stock_prices",
  description: "A stock's open, high, low, close and volume over a range of dates, oldest first.",
  input: {
    ticker,
    start_date: date.optional().describe("YYYY-MM-DD. Default: 30 days before end_date"),
    end_date: date.optional().describe("YYYY-MM-DD. Default: today"),
    interval: oneOf(INTERVALS)
      .default("day")
      .describe(`day (default, up to ${MAX_DAILY_YEARS} years), week, month or year`),
  },
  async run(input, { market }) {
    const to = input.end_date ?? today();
    const from = input.start_date ?? addDays(to, -30);
    requireOrder(from, to);
    if (input.interval === "day" && daysBetween(from, to) > MAX_DAILY_YEARS * 366) {
      throw new FinanceError(`Daily prices cover ${MAX_DAILY_YEARS} years at most. Use the interval "week".`);
    }
    const symbol = await market.symbol(input.ticker);
    const bars = await market.bars(symbol, from, to, input.interval);
    const closes = bars.map(({ close }) => close);
    const change = formatFraction(Decimal.div(closes.at(-1) ?? bars[0].close, bars[0].close).minus(1));
    return {
      rows: bars.map((bar) => ({ fields: { ticker: symbol, currency: MARKET_CURRENCY, ...bar } })),
      notes: [
        SOURCE,
        `The change from the first close to the last is ${change}, without dividends. ` +
          `The lowest close is $${Math.min(...closes)} and the highest $${Math.max(...closes)}.`,
      ],
      display: {
        title: `${symbol}: prices by ${input.interval}, ${from} to ${to}`,
        columns: [
          { key: "time", label: "Date" },
          { key: "open", label: "Open", aliases: ["opened"], format: "price" },
          { key: "high", label: "High", aliases: ["highest", "peak"], format: "price" },
          { key: "low", label: "Low", aliases: ["lowest"], format: "price" },
          {
            key: "close",
            label: "Close",
            aliases: ["closed", "closing", "price", "stock", "shares"],
            format: "price",
          },
          { key: "volume", label: "Volume", aliases: ["shares"], format: "number" },
        ],
        subject: ["ticker"],
        period: ["time"],
        chart: { type: "line", x: "time", y: ["close"] },
      },
    };
  },
});

export const newsTool = financeTool({
  name: "get_company_news",
  description: "Recent headlines about a company, each with its time, publisher and link.",
  input: { ticker, limit: limit(5, 10) },
  async run(input, { market }) {
    const symbol = await market.symbol(input.ticker);
    const articles = await market.news(symbol, input.limit);
    return {
      rows: articles.map((article) => ({ fields: { ticker: symbol, ...article } })),
      notes: articles.length > 0 ? [] : ["Financial Datasets has no recent news for this ticker."],
      display: {
        title: `${symbol}: news`,
        columns: [
          { key: "date", label: "Published" },
          { key: "title", label: "Headline" },
          { key: "source", label: "Publisher" },
          { key: "url", label: "Link" },
        ],
        subject: ["ticker"],
        period: ["date"],
        link: "url",
      },
    };
  },
});
