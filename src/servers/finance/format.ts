import { Decimal } from "decimal.js";

const grouped = (digits: string): string =>
  digits.replace(/^-?\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));

/** Exact, and short enough to read: 416161000000 is "416,161M". */
export function formatAmount(amount: Decimal.Value): string {
  const value = new Decimal(amount);
  const inMillions = value.abs().gte(1e6) && value.toFixed().endsWith("000");
  return inMillions ? `${grouped(value.div(1e6).toFixed())}M` : grouped(value.toFixed());
}

export const formatFraction = (fraction: Decimal.Value): string =>
  `${Decimal.mul(fraction, 100).toFixed(2)}%`;
