import { Decimal } from "decimal.js";

const grouped = (digits: string): string =>
  digits.replace(/^-?\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));

/** Exact, and short enough to read: 416161000000 is "416,161M". */
export function formatAmount(amount: Decimal.Value): string {
  const digits = new Decimal(amount).toFixed();
  const [, millions, thousands] = /^(-?\d+)(\d{3})000$/.exec(digits) ?? [];
  return millions ? `${grouped(millions)}${`.${thousands}`.replace(/\.?0+$/, "")}M` : grouped(digits);
}

export const formatFraction = (fraction: Decimal.Value): string =>
  `${Decimal.mul(fraction, 100).toFixed(2)}%`;
