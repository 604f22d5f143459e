import type { Quote } from "./market-data.ts";

const DOLLARS = new Intl.NumberFormat("en-US", {
  style: "currency",
  currency: "USD",
  maximumFractionDigits: 4,
});

export const dollars = (price: number): string => DOLLARS.format(price);

export const dayMove = (change: number): string =>
  `${change < 0 ? "down" : "up"} ${Math.abs(change).toFixed(2)}% on the day`;

export function describeQuote({ price, day_change_percent: change, time }: Quote): string {
  return `${dollars(price)}${change === null ? "" : `, ${dayMove(change)}`}, as of ${time}`;
}
