import { decimalOf, type Exact } from "../../core/decimal.ts";
import { asText, isObject, type Json, type JsonObject } from "../../core/json.ts";

const PLACEHOLDER = /\{\{\s*([\w.-]+)\s*\}\}/g;

/** `{{path}}`, `{{path | money CURRENCY}}` or `{{path | money CURRENCY minor}}`. */
const FIELD = /\{\{\s*([\w.-]+)\s*(?:\|\s*money[\s:]+([\w.-]+)(?:[\s,]+(major|minor))?\s*)?\}\}/g;
const CURRENCY_CODE = /^[A-Z]{3}$/;
const LONGEST_SUMMARY = 1000;

/** The currencies whose minor unit in ISO 4217 is not a hundredth. `Intl` has the digits in daily use, which differ. */
const MINOR_DIGITS: [number, string][] = [
  [0, "BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF"],
  [3, "BHD IQD JOD KWD LYD OMR TND"],
  [4, "CLF UYW"],
];

/** The paths that a template reads. */
export function pathsIn(template: string): string[] {
  return [...template.matchAll(FIELD)].flatMap(([, path = "", currency]) =>
    currency === undefined || CURRENCY_CODE.test(currency) ? [path] : [path, currency],
  );
}

export function isWellFormed(summary: string): boolean {
  return !/\{\{|\}\}/.test(summary.replace(FIELD, ""));
}

/** Fills in a preview's arguments. A placeholder that stands alone keeps its value's type. */
export function fillArguments(template: JsonObject, args: JsonObject): JsonObject {
  function fill(part: Json | undefined): Json | undefined {
    if (Array.isArray(part)) return part.map((item) => fill(item) ?? null);
    if (isObject(part)) return fillArguments(part, args);
    if (typeof part !== "string") return part;
    const [first] = part.matchAll(PLACEHOLDER);
    if (first?.[0] === part) return lookUp(args, first[1] ?? "");
    return part.replace(PLACEHOLDER, (_, path: string) => asText(lookUp(args, path) ?? ""));
  }
  return Object.fromEntries(Object.entries(template).map(([key, item]) => [key, fill(item)]));
}

/** A card's headline. There is none if a value is missing, since half a sentence could mislead. */
export function fillSummary(template: string, values: JsonObject): string | undefined {
  let isWhole = true;
  const text = template.replace(FIELD, (_, path: string, currency?: string, units?: string) => {
    const value = lookUp(values, path) ?? undefined;
    const code = currency && (CURRENCY_CODE.test(currency) ? currency : lookUp(values, currency));
    const shown = currency ? money(decimalOf(value), code, units === "minor") : value;
    isWhole &&= shown !== undefined;
    return asText(shown);
  });
  return isWhole && text.length <= LONGEST_SUMMARY ? text.replace(/\s+/g, " ").trim() : undefined;
}

function money(amount: Exact | undefined, code: Json | undefined, isMinor: boolean): string | undefined {
  const currency = typeof code === "string" ? code.trim().toUpperCase() : "";
  if (!amount || !CURRENCY_CODE.test(currency)) return undefined;
  const [digits = 2] = MINOR_DIGITS.find(([, codes]) => codes.includes(currency)) ?? [];
  const format = new Intl.NumberFormat("en", {
    style: "currency",
    currency,
    minimumFractionDigits: digits,
    maximumFractionDigits: 20,
  });
  return format.format(amount.div(isMinor ? 10 ** digits : 1).toFixed() as `${number}`);
}

function lookUp(values: JsonObject, path: string): Json | undefined {
  return path
    .split(".")
    .reduce<Json | undefined>(
      (value, key) =>
        value instanceof Object && Object.hasOwn(value, key) ? (value as JsonObject)[key] : undefined,
      values,
    );
}
