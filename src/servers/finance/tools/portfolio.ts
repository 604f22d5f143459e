import { z } from "zod";
import { multiply, returnOnInvestment } from "../analysis/investment.ts";
import { normalizeTicker } from "../edgar/directory.ts";
import { MARKET_CURRENCY } from "../market/market.ts";
import type { Row } from "../report/report.ts";
import { divide, given, NOT_REPORTED, type Reading, sum } from "../statements/figure.ts";
import { amount, ticker } from "./inputs.ts";
import { priceOf, symbolOr } from "./price-of.ts";
import { financeTool } from "./tool.ts";

const MAX_HOLDINGS = 25;

const holding = z.strictObject({
  ticker,
  shares: amount,
  price: amount.optional().describe("A price in USD to use in place of the latest quote"),
  cost: amount.optional().describe("What was paid for the whole holding"),
});

export const portfolioTool = financeTool({
  name: "calculate_portfolio",
  description: "A portfolio's total value, and each holding's value, weight and, given its cost, gain.",
  input: {
    holdings: z.array(holding).min(1).max(MAX_HOLDINGS),
    cash: amount.optional().describe("Cash in USD"),
  },
  async run({ holdings, cash }, { market }) {
    // Quotes are billed, so every name is checked first, and two lots of one stock share a quote.
    const named = await Promise.all(
      holdings.map(async (each) => ({
        ...each,
        ticker: each.price ? normalizeTicker(each.ticker) : await symbolOr(market, each.ticker, "each price"),
      })),
    );
    const quotes = new Map<string, ReturnType<typeof priceOf>>();
    const positions = await Promise.all(
      named.map(async ({ ticker, shares, price: own, cost }) => {
        const id = `${ticker} ${own?.toFixed()}`;
        const quote = quotes.get(id) ?? priceOf(market, ticker, own);
        quotes.set(id, quote);
        const { price, time } = await quote;
        const fields = { shares: shares.toNumber(), price: price.value.toNumber(), price_time: time };
        const value = multiply("shares × price", given(shares), price);
        return { ticker, fields, value, cost: cost ? given(cost) : NOT_REPORTED };
      }),
    );
    const parts = cash
      ? [...positions, { ticker: "Cash", fields: {}, value: given(cash), cost: given(cash) }]
      : positions;
    const totalOf = (key: "value" | "cost"): Reading =>
      sum(
        `sum of ${key}s`,
        parts.map((part) => part[key]),
      );
    // The total is passed on as a plain number, to keep the whole sum out of every weight's arithmetic.
    const total = totalOf("value");
    const whole = given(total.value ?? 0);
    const withCosts = holdings.some(({ cost }) => cost);
    const row = (name: string, fields: Row["fields"], value: Reading, cost: Reading): Row => ({
      name,
      fields: { ticker: name, currency: MARKET_CURRENCY, ...fields },
      figures: {
        value,
        weight: divide("value / total value", given(value.value ?? 0), whole),
        ...(withCosts && { cost, ...returnOnInvestment(cost, value) }),
      },
    });
    return {
      rows: [
        ...parts.map(({ ticker, fields, value, cost }) => row(ticker, fields, value, cost)),
        row("Total", {}, total, totalOf("cost")),
      ],
      display: {
        title: `Portfolio, in ${MARKET_CURRENCY}`,
        columns: [
          { key: "ticker", label: "Holding" },
          { key: "shares", label: "Shares", format: "number" },
          { key: "price", label: "Price", format: "price" },
          { key: "price_time", label: "Price as of" },
          { key: "value", label: "Value", aliases: ["worth", "position", "portfolio"], format: "price" },
          { key: "weight", label: "Weight", aliases: ["portfolio", "allocation"], format: "fraction" },
          { key: "cost", label: "Cost", format: "price" },
          { key: "gain", label: "Gain", aliases: ["profit", "loss"], format: "price" },
          { key: "total_return", label: "Return", aliases: ["gain", "loss", "change"], format: "fraction" },
        ],
        subject: ["ticker"],
        period: ["price_time"],
      },
    };
  },
});
