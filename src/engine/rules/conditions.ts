import { posix } from "node:path";
import { LRUCache } from "lru-cache";
import { isObject, type Json } from "../../core/json.ts";
import type { Condition, Scalar } from "../../core/policy.ts";
import { NUMERAL } from "../../core/typed-value.ts";

/** `undefined`: it cannot be judged. */
export type Truth = boolean | undefined;

export function allOf(truths: Truth[]): Truth {
  if (truths.includes(false)) return false;
  return truths.includes(undefined) ? undefined : true;
}

function anyOf(truths: Truth[]): Truth {
  return negate(allOf(truths.map(negate)));
}

function negate(truth: Truth): Truth {
  return truth === undefined ? undefined : !truth;
}

/** An `allow` rule is `exact`, and needs every element of a list. The others lean towards matching. */
export function holds(condition: Condition, args: Json, path: string, exact: boolean): Truth {
  const truths = valuesAt(args, path).map((value) => test(condition, value, exact));
  return exact ? allOf(truths) : anyOf(truths);
}

/** Lists are opened at any depth. Null and an empty list count as left out: to many tools they mean "all". */
function valuesAt(value: Json | undefined, path: string): (Json | undefined)[] {
  if (Array.isArray(value))
    return value.length > 0 ? value.flatMap((item) => valuesAt(item, path)) : [undefined];
  if (path === "") return [value ?? undefined];
  if (!isObject(value)) return [undefined];
  // A key may hold a dot, and some servers read keys in any case, so a decoy must not hide the real one.
  const steps = path.split(".");
  const keys = Object.keys(value).filter((key) => leads(fold(key), fold(path)));
  const values = keys.flatMap((key) => valuesAt(value[key], steps.slice(key.split(".").length).join(".")));
  return keys.some((key) => leads(key, path)) ? values : [...values, undefined];
}

function leads(key: string, path: string): boolean {
  return path === key || path.startsWith(`${key}.`);
}

function test(condition: Condition, value: Json | undefined, exact: boolean): Truth {
  const { present } = condition;
  if (present !== undefined && present !== (value !== undefined)) return false;
  const truth = testValue(condition, value, exact);
  if (truth !== undefined || exact) return truth;
  // A value of another type never clears a call, but one that plainly means a forbidden value is caught.
  return testValue(condition, reread(value), exact) || undefined;
}

function reread(value: Json | undefined): Json | undefined {
  if (typeof value === "number" || typeof value === "boolean") return String(value);
  const word = typeof value === "string" ? fold(value) : "";
  if (word === "true" || word === "false") return word === "true";
  return NUMERAL.test(word) ? Number(word) : undefined;
}

function testValue(condition: Condition, value: Json | undefined, exact: boolean): Truth {
  const { oneOf, not, gt, gte, lt, lte, matches } = condition;
  const truths: Truth[] = [];
  if (oneOf) truths.push(isOneOf(oneOf, value, exact));
  if (not) truths.push(negate(isOneOf(not, value, false)));
  if ((gt ?? gte ?? lt ?? lte) !== undefined)
    truths.push(typeof value === "number" ? isWithin(condition, value) : undefined);
  if (matches !== undefined)
    truths.push(typeof value === "string" ? isMatch(matches, value, exact) : undefined);
  return allOf(truths);
}

function isWithin(
  { gt = -Infinity, gte = -Infinity, lt = Infinity, lte = Infinity }: Condition,
  n: number,
): boolean {
  return n > gt && n >= gte && n < lt && n <= lte;
}

function isOneOf(choices: Scalar[], value: Json | undefined, exact: boolean): Truth {
  const alike = choices.filter((choice) => typeof choice === typeof value);
  if (alike.length === 0) return undefined;
  if (exact || typeof value !== "string") return alike.includes(value as Scalar);
  return alike.some((choice) => fold(String(choice)) === fold(value));
}

function isMatch(pattern: string, value: string, exact: boolean): boolean {
  if (exact) return wholly(pattern).test(value) && !CLIMBS.test(value);
  const search = anywhere(pattern);
  return spellingsOf(value).some((spelling) => search.test(spelling));
}

/** A `..` in a path or a URL. */
const CLIMBS = /(?:^|[/\\]|%2f|%5c)\s*(?:\.|%2e){2}\s*(?:$|[/\\]|%2f|%5c)/i;

const wholly = remembering((pattern) => new RegExp(`^(?:${pattern})$`));
const anywhere = remembering((pattern) => new RegExp(pattern, "i"));
const spellingsOf = remembering((value) => [...new Set([value, fold(value), posix.normalize(fold(value))])]);

/** Text without its case, outer spaces, invisible characters and look-alike forms. */
const fold = remembering((text) =>
  text
    .normalize("NFKC")
    .replace(/\p{Default_Ignorable_Code_Point}/gu, "")
    .trim()
    .toLowerCase(),
);

/** Every rule reads the same arguments, and every call meets the same rules. */
function remembering<Result extends {}>(work: (text: string) => Result): (text: string) => Result {
  const results = new LRUCache<string, Result>({
    max: 5000,
    maxSize: 2_000_000,
    sizeCalculation: (_result, text) => text.length + 1,
    memoMethod: work,
  });
  return (text) => results.memo(text);
}
