import { Decimal } from "decimal.js";
import type { Json } from "./json.ts";

/** Decimal arithmetic with enough digits that no sum of amounts is rounded. */
export const Exact = Decimal.clone({ precision: 100 });
export type Exact = Decimal;

/** A number, or text that is plainly one: many payment APIs take amounts as "12.50". */
export function decimalOf(value: Json | undefined): Exact | undefined {
  if (typeof value === "number") return new Exact(value);
  const text = typeof value === "string" ? value.trim() : "";
  return /^[+-]?\d{1,40}(?:\.\d{1,40})?$/.test(text) ? new Exact(text) : undefined;
}

/** With thousands separators, and never rounded. */
export function formatDecimal(value: Exact): string {
  return value.toFixed().replace(/\d+/, (whole) => BigInt(whole).toLocaleString("en"));
}
