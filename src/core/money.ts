import { z } from "zod";
import type { Exact } from "./decimal.ts";

/** What an amount is in: a currency's code, and whether it counts cents or the like. */
export const Unit = z.object({ currency: z.string(), minor: z.boolean() });
export type Unit = z.infer<typeof Unit>;

/** The currencies whose minor unit in ISO 4217 is not a hundredth. `Intl` has the digits in daily use, which differ. */
const MINOR_DIGITS: [number, string][] = [
  [0, "BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF"],
  [3, "BHD IQD JOD KWD LYD OMR TND"],
  [4, "CLF UYW"],
];

/** Such as `€999.00`. It is never rounded. */
export function formatMoney(amount: Exact, { currency, minor }: Unit): string {
  const [digits = 2] = MINOR_DIGITS.find(([, codes]) => codes.includes(currency)) ?? [];
  const format = new Intl.NumberFormat("en", {
    style: "currency",
    currency,
    minimumFractionDigits: digits,
    maximumFractionDigits: 20,
  });
  return format.format(amount.div(minor ? 10 ** digits : 1).toFixed() as `${number}`);
}
