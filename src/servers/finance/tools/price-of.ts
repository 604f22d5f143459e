import type { Decimal } from "decimal.js";
import { FinanceError } from "../errors.ts";
import type { Market } from "../market/market.ts";
import { type Figure, given } from "../statements/figure.ts";

/** Adds a hint to the error for a missing API key: the caller can give the price instead. */
export async function symbolOr(market: Market, typed: string, alternative: string): Promise<string> {
  try {
    return await market.symbol(typed);
  } catch (error) {
    if (!(error instanceof FinanceError) || error.code !== "not_configured") throw error;
    throw new FinanceError(error.code, `${error.message} Or give ${alternative} yourself.`);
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

export function requireOneCompany({
  price,
  tickers,
}: {
  price?: Decimal | undefined;
  tickers: string[];
}): void {
  if (!price || tickers.length === 1) return;
  throw new FinanceError(
    "bad_input",
    "A price belongs to one company. Give one ticker, or leave the price out.",
  );
}
