import { LRUCache } from "lru-cache";
import { z } from "zod";
import { ColumnFormat } from "./hints.ts";

export const NumberStyle = z
  .object({ format: ColumnFormat, unit: z.string(), currency: z.string() })
  .partial();
export type NumberStyle = z.infer<typeof NumberStyle>;

// Making a formatter costs about fifty times as much as using one.
const formatters = new LRUCache<string, Intl.NumberFormat>({ max: 100 });

function write(value: number, options: Intl.NumberFormatOptions): string {
  const key = JSON.stringify(options);
  const formatter = formatters.get(key) ?? new Intl.NumberFormat("en-US", options);
  formatters.set(key, formatter);
  return formatter.format(value);
}

/** Two decimals, or for a small value enough to show three digits. */
function decimals(value: number, atLeast: number): Intl.NumberFormatOptions {
  const needed = value === 0 ? 0 : 2 - Math.floor(Math.log10(Math.abs(value)));
  return { minimumFractionDigits: atLeast, maximumFractionDigits: Math.min(Math.max(2, needed), 12) };
}

function optionsFor(value: number, { format, currency }: NumberStyle): Intl.NumberFormatOptions {
  const money: Intl.NumberFormatOptions = currency ? { style: "currency", currency } : {};
  const twoDecimals = { minimumFractionDigits: 2, maximumFractionDigits: 2 };
  switch (format) {
    case "money":
      if (Math.abs(value) >= 1e6) return { ...money, ...twoDecimals, notation: "compact" };
      return { ...money, ...decimals(value, Number.isInteger(value) ? 0 : 2) };
    case "price":
      return { ...money, ...decimals(value, 2) };
    case "fraction":
      return { ...twoDecimals, style: "percent" };
    case "percent":
      return { ...twoDecimals, style: "unit", unit: "percent" };
    default:
      return decimals(value, 0);
  }
}

const withUnit = (text: string, { unit }: NumberStyle): string => (unit ? `${text} ${unit}` : text);

export const formatNumber = (value: number, style: NumberStyle): string =>
  withUnit(write(value, optionsFor(value, style)), style);

/** For a round number on an axis: `$100B`, `45%`. */
export function formatTick(value: number, style: NumberStyle): string {
  const notation = Math.abs(value) >= 1e4 ? "compact" : "standard";
  return withUnit(
    write(value, { ...optionsFor(value, style), notation, maximumSignificantDigits: 6 }),
    style,
  );
}
