import { LRUCache } from "lru-cache";
import { z } from "zod";
import { ColumnFormat, type MEASURES } from "./hints.ts";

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

const SECONDS_IN = { d: 86_400, h: 3600, min: 60, s: 1 };
const BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];

const threeDigits = (value: number): string =>
  write(value, value < 1000 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 });

/** `320 ms`, `4.5 s`, `2 h 5 min`, `9 d`. From a minute up it has two units at most, and is rounded down as ages are. */
function formatDuration(seconds: number): string {
  if (seconds > 0 && seconds < 1) return `${threeDigits(seconds * 1000)} ms`;
  if (seconds < 60) return `${threeDigits(seconds)} s`;
  const parts = Object.entries(SECONDS_IN).map(([unit, size], index, all) => ({
    unit,
    amount: Math.floor((Math.round(seconds) % (all[index - 1]?.[1] ?? Infinity)) / size),
  }));
  const first = parts.findIndex(({ amount }) => amount > 0);
  return parts
    .slice(first, first + 2)
    .flatMap(({ unit, amount }) => (amount > 0 ? `${write(amount, {})} ${unit}` : []))
    .join(" ");
}

function formatBytes(bytes: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), BYTE_UNITS.length - 1);
  return `${threeDigits(bytes / 1024 ** power)} ${BYTE_UNITS[power]}`;
}

const MEASURED: Record<string, ((size: number) => string) | undefined> = {
  milliseconds: (size) => formatDuration(size / 1000),
  seconds: formatDuration,
  minutes: (size) => formatDuration(size * 60),
  hours: (size) => formatDuration(size * SECONDS_IN.h),
  days: (size) => formatDuration(size * SECONDS_IN.d),
  bytes: formatBytes,
} satisfies Record<(typeof MEASURES)[number], (size: number) => string>;

export function formatNumber(value: number, style: NumberStyle): string {
  const measured = MEASURED[style.format ?? ""]?.(Math.abs(value));
  return measured
    ? `${value < 0 ? "-" : ""}${measured}`
    : withUnit(write(value, optionsFor(value, style)), style);
}

/** For a round number on an axis: `$100B`, `45%`. */
export function formatTick(value: number, style: NumberStyle): string {
  if (MEASURED[style.format ?? ""]) return formatNumber(value, style);
  const notation = Math.abs(value) >= 1e4 ? "compact" : "standard";
  return withUnit(
    write(value, { ...optionsFor(value, style), notation, maximumSignificantDigits: 6 }),
    style,
  );
}
