import type { Decimal } from "decimal.js";
import { FinanceError, NoApiKey } from "../errors.ts";
import type { Market } from "../market/market.ts";
import { type Figure, given } from "../statements/figure.ts";

/** Adds a hint to the error for a missing API key: the caller can give the price instead. */
export async function symbolOr(market: Market, typed: string, alternative: string): Promise<string> {
  try {
    return await market.symbol(typed);
  } catch (error) {
    throw error instanceof NoApiKey
      ? new NoApiKey(`${error.message} Or give ${alternative} yourself.`)
      : error;
  }
}

/** The price that the caller gave, or else the latest quote. */
export async function priceOf(
  market: Market,
  ticker: string,
  own: Decimal | undefined,
): Promise<{ price: Figure; time: string }> {
  if (own) return { price: given(own), time: "as given" };
  const { price, time } = await market.quote(await symbolOr(market, ticker, "the price"));
  return { price: given(price), time };
}

export function requireOneCompany(tickers: string[], price: Decimal | undefined): void {
  if (!price || tickers.length === 1) return;
  throw new FinanceError("A price belongs to one company. Give one ticker, or leave the price out.");
}
