import { decimalOf } from "../../core/decimal.ts";
import { asText, isObject, type Json, type JsonObject } from "../../core/json.ts";
import { formatMoney, type Unit } from "../../core/money.ts";
import type { Total } from "../../core/policy.ts";

const PLACEHOLDER = /\{\{\s*([\w.-]+)\s*\}\}/g;

/** `{{path}}`, `{{path | money CURRENCY}}` or `{{path | money CURRENCY minor}}`. */
const FIELD = /\{\{\s*([\w.-]+)\s*(?:\|\s*money[\s:]+([\w.-]+)(?:[\s,]+(major|minor))?\s*)?\}\}/g;
const CURRENCY_CODE = /^[A-Z]{3}$/;
const LONGEST_SUMMARY = 1000;

/** The paths that a template reads. */
export function pathsIn(template: string): string[] {
  return [...template.matchAll(FIELD)].flatMap(([, path = "", currency]) =>
    currency === undefined || CURRENCY_CODE.test(currency) ? [path] : [path, currency],
  );
}

/** The paths that a template formats as money in minor units. */
export function minorPathsIn(template: string): string[] {
  return [...template.matchAll(FIELD)].flatMap(([, path = "", , units]) => (units === "minor" ? path : []));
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
    const [amount, unit] = [decimalOf(value), currency && unitOf(currency, units, values)];
    const shown = currency ? amount && unit && formatMoney(amount, unit) : value;
    isWhole &&= shown !== undefined;
    return asText(shown);
  });
  return isWhole && text.length <= LONGEST_SUMMARY ? text.replace(/\s+/g, " ").trim() : undefined;
}

/** The unit of a total, if a summary formats its argument as money and all of its calls share that currency. */
export function unitOfTotal({ sum, by }: Total, summary: string, args: JsonObject): Unit | undefined {
  const [, , currency = "", units] =
    [...summary.matchAll(FIELD)].find(([, path, code]) => path === sum && code) ?? [];
  return CURRENCY_CODE.test(currency) || by.includes(currency) ? unitOf(currency, units, args) : undefined;
}

function unitOf(codeOrPath: string, units: string | undefined, values: JsonObject): Unit | undefined {
  const code = CURRENCY_CODE.test(codeOrPath) ? codeOrPath : lookUp(values, codeOrPath);
  const currency = typeof code === "string" ? code.trim().toUpperCase() : "";
  return CURRENCY_CODE.test(currency) ? { currency, minor: units === "minor" } : undefined;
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
