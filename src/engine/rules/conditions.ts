import { posix } from "node:path";
import { LRUCache } from "lru-cache";
import { isObject, type Json } from "../../core/json.ts";
import type { Condition, Scalar } from "../../core/policy.ts";
import { withTimeLimit } from "../../core/time-limit.ts";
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
  const values = valuesAt(args, path);
  const matched = condition.matches === undefined ? undefined : matchEach(condition.matches, values, exact);
  const truths = values.map((value) => test(condition, value, exact, matched));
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

function test(condition: Condition, value: Json | undefined, exact: boolean, matched?: Matched): Truth {
  const { present } = condition;
  if (present !== undefined && present !== (value !== undefined)) return false;
  const truth = testValue(condition, value, exact, matched);
  if (truth !== undefined || exact) return truth;
  // A value of another type never clears a call, but one that plainly means a forbidden value is caught.
  return testValue(condition, reread(value), exact, matched) || undefined;
}

function reread(value: Json | undefined): Json | undefined {
  if (typeof value === "number" || typeof value === "boolean") return String(value);
  const word = typeof value === "string" ? fold(value) : "";
  if (word === "true" || word === "false") return word === "true";
  return NUMERAL.test(word) ? Number(word) : undefined;
}

function testValue(condition: Condition, value: Json | undefined, exact: boolean, matched?: Matched): Truth {
  const { oneOf, not, gt, gte, lt, lte } = condition;
  const truths: Truth[] = [];
  if (oneOf) truths.push(isOneOf(oneOf, value, exact));
  if (not) truths.push(negate(isOneOf(not, value, false)));
  if ((gt ?? gte ?? lt ?? lte) !== undefined)
    truths.push(typeof value === "number" ? isWithin(condition, value) : undefined);
  if (matched) truths.push(typeof value === "string" ? matched.get(value) : undefined);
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

/** Whether each text matches a pattern. One that was not judged in time is left out. */
type Matched = Map<string, boolean>;

/** All the values share one time limit, so that a long list cannot multiply it. */
function matchEach(pattern: string, values: (Json | undefined)[], exact: boolean): Matched {
  const regExp = exact ? wholly(pattern) : anywhere(pattern);
  const texts = values
    .flatMap((value) => (value === undefined || typeof value === "object" ? [] : String(value)))
    // Shortest first, so that one slow value does not hide a plain match beside it.
    .sort((a, b) => a.length - b.length)
    .map((text) => ({ text, spellings: exact ? [text] : spellingsOf(text) }));
  const matched: Matched = new Map();
  const matchAll = (): void => {
    for (const { text, spellings } of texts)
      matched.set(text, spellings.some((each) => regExp.test(each)) && !(exact && CLIMBS.test(text)));
  };
  if (
    isSurelyQuick(
      pattern,
      texts.reduce((sum, { text }) => sum + text.length, 0),
    )
  )
    matchAll();
  else withTimeLimit(matchAll);
  return matched;
}

/** A time limit costs more than most matches. With no group and at most one repeat, a pattern cannot be slow on a short text. */
function isSurelyQuick(pattern: string, characters: number): boolean {
  return characters <= 200 && !/\(|[*+?{].*[*+?{]/s.test(pattern);
}

/** A `..` in a path or a URL. */
const CLIMBS = /(?:^|[/\\]|%2f|%5c)\s*(?:\.|%2e){2}\s*(?:$|[/\\]|%2f|%5c)/i;

const wholly = remembering((pattern) => new RegExp(`^(?:${pattern})$`));
// A leading `.*` changes nothing in a search, except that it makes the time quadratic.
const anywhere = remembering((pattern) => new RegExp(pattern.replace(/^\.\*\??/, ""), "i"));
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
