import { Decimal } from "decimal.js";
import { annualize, multiply, returnOnInvestment } from "../analysis/investment.ts";
import { addDays, daysBetween, today } from "../dates.ts";
import { FinanceError } from "../errors.ts";
import { type Market, MARKET_CURRENCY } from "../market/market.ts";
import { divide, given, isFigure, type Reading } from "../statements/figure.ts";
import { amount, date, requireOrder, ticker } from "./inputs.ts";
import { symbolOr } from "./price-of.ts";
import { financeTool } from "./tool.ts";

/** Long enough to hold a trading day, whatever the holidays. */
const SEARCH_DAYS = 7;

interface Outcome {
  endValue: Reading;
  fields: Record<string, string | number | null>;
  notes?: string[];
}

/** Two short requests, since every page of the years between would be billed. */
async function holdStock(
  market: Market,
  cost: Decimal,
  { ticker, from, to }: { ticker?: string; from?: string; to: string },
): Promise<Outcome> {
  if (!ticker || !from)
    throw new FinanceError("The end value is unknown. Give end_value, or ticker and start_date.");
  const symbol = await symbolOr(market, ticker, "end_value");
  const earlier = (a: string, b: string): string => (a < b ? a : b);
  const [[bought], closing] = await Promise.all([
    market.bars(symbol, from, earlier(addDays(from, SEARCH_DAYS), to), "day"),
    market.bars(symbol, addDays(to, -Math.min(SEARCH_DAYS, daysBetween(from, to))), to, "day"),
  ]);
  const sold = closing.at(-1) ?? closing[0];
  const change = divide("end price / start price", given(sold.close), given(bought.close));
  return {
    endValue: isFigure(change) ? multiply("cost × end price / start price", given(cost), change) : change,
    fields: {
      ticker: symbol,
      currency: MARKET_CURRENCY,
      start_date: bought.time.slice(0, 10),
      end_date: sold.time.slice(0, 10),
      start_price: bought.close,
      end_price: sold.close,
    },
    notes: ["Uses closing prices as Financial Datasets gives them. Dividends count only if given as income."],
  };
}

export const investmentReturnTool = financeTool({
  name: "calculate_investment_return",
  description:
    "The gain, return and yearly rate of an investment. Give cost and end_value; " +
    "or cost, ticker and start_date to value it at closing prices.",
  input: {
    cost: amount.describe("What was paid in all"),
    end_value: amount.optional().describe("What it is worth, or was sold for"),
    income: amount.optional().describe("Dividends or interest received"),
    ticker: ticker.optional(),
    start_date: date.optional().describe("When it was bought (YYYY-MM-DD)"),
    end_date: date.optional().describe("When it was sold (YYYY-MM-DD). Default: today"),
  },
  async run({ cost, end_value, income, ticker, start_date: from, end_date }, { market }) {
    const to = end_date ?? today();
    requireOrder(from, to);
    if (cost.isZero()) throw new FinanceError("A return on nothing is not meaningful. Give a cost above 0.");
    const outcome: Outcome = end_value
      ? { endValue: given(end_value), fields: from ? { start_date: from, end_date: to } : {} }
      : await holdStock(market, cost, { ticker, from, to });
    const received = income && given(income);
    const result = returnOnInvestment(given(cost), outcome.endValue, received);
    // Dividing by 365 keeps a calendar year from falling just short of one.
    const yearly = from && annualize(result.total_return, Decimal.div(daysBetween(from, to), 365));
    const figures = {
      cost: given(cost),
      end_value: outcome.endValue,
      ...(received && { income: received }),
      ...result,
      ...(yearly && { annualized_return: yearly }),
    };
    return {
      rows: [{ name: "investment", fields: outcome.fields, figures }],
      notes: outcome.notes,
      display: {
        title: "Return on investment",
        columns: [
          { key: "ticker", label: "Stock" },
          { key: "start_date", label: "From" },
          { key: "end_date", label: "To" },
          { key: "start_price", label: "Start price", format: "price" },
          { key: "end_price", label: "End price", format: "price" },
          { key: "cost", label: "Cost", format: "price" },
          { key: "end_value", label: "End value", aliases: ["worth"], format: "price" },
          { key: "income", label: "Income", aliases: ["dividends"], format: "price" },
          { key: "gain", label: "Gain", aliases: ["profit", "loss"], format: "price" },
          { key: "total_return", label: "Return", aliases: ["ROI", "gain", "loss"], format: "fraction" },
          {
            key: "annualized_return",
            label: "Yearly rate",
            aliases: ["annualized", "CAGR", "year"],
            format: "fraction",
          },
        ],
        subject: ["ticker"],
        period: ["end_date", "start_date"],
        transpose: true,
      },
    };
  },
});
