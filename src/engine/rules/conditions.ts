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

/** An `allow` rule is `exact`, and needs every element of a list to match. Other rules ignore case and need only one. */
export function holds(condition: Condition, args: Json, path: string, exact: boolean): Truth {
  const values = valuesAt(args, path);
  const matched = condition.matches === undefined ? undefined : matchEach(condition.matches, values, exact);
  const truths = values.map((value) => test(condition, value, exact, matched));
  return exact ? allOf(truths) : anyOf(truths);
}

/** Lists are opened at any depth. Null and an empty list count as left out: to many tools they mean "all". */
export function valuesAt(value: Json | undefined, path: string): (Json | undefined)[] {
  if (Array.isArray(value))
    return value.length > 0 ? value.flatMap((item) => valuesAt(item, path)) : [undefined];
  if (path === "") return [value ?? undefined];
  if (!isObject(value)) return [undefined];
  // A key may contain a dot, and some servers ignore its case. So every key that could mean this path is checked.
  const keys = Object.keys(value).filter(
    (key) => key === path || isPrefixOf(normalize(key), normalize(path)),
  );
  if (keys.length === 1 && keys[0] === path) return valuesAt(value[path], "");
  const steps = path.split(".");
  const values = keys.flatMap((key) => valuesAt(value[key], steps.slice(key.split(".").length).join(".")));
  return keys.some((key) => isPrefixOf(key, path)) ? values : [...values, undefined];
}

function isPrefixOf(key: string, path: string): boolean {
  return path === key || path.startsWith(`${key}.`);
}

function test(condition: Condition, value: Json | undefined, exact: boolean, matched?: Matched): Truth {
  const truth = evaluate(condition, { value, exact, matched });
  if (truth !== undefined || exact) return truth;
  // A value of the wrong type can match an `ask` or `deny` rule, as "500" does for 500, but can never escape one.
  return evaluate(condition, { value: coerce(value), exact, matched }) || undefined;
}

function coerce(value: Json | undefined): Json | undefined {
  if (typeof value === "number" || typeof value === "boolean") return String(value);
  const word = typeof value === "string" ? normalize(value) : "";
  if (word === "true" || word === "false") return word === "true";
  return NUMERAL.test(word) ? Number(word) : undefined;
}

type Operands = Required<Condition>;
type Subject = { value: Json | undefined; exact: boolean; matched?: Matched };

/** The type requires an evaluator for each key of `Condition`. Without one, a new kind of test would always hold. */
const EVALUATORS: { [Kind in keyof Operands]: (operand: Operands[Kind], subject: Subject) => Truth } = {
  present: (wanted, { value }) => wanted === (value !== undefined),
  oneOf: (choices, { value, exact }) => isOneOf(choices, value, exact),
  not: (choices, { value }) => negate(isOneOf(choices, value, false)),
  gt: (bound, { value }) => (typeof value === "number" ? value > bound : undefined),
  gte: (bound, { value }) => (typeof value === "number" ? value >= bound : undefined),
  lt: (bound, { value }) => (typeof value === "number" ? value < bound : undefined),
  lte: (bound, { value }) => (typeof value === "number" ? value <= bound : undefined),
  matches: (_pattern, { value, matched }) => (typeof value === "string" ? matched?.get(value) : undefined),
};

const KINDS = Object.keys(EVALUATORS) as (keyof Operands)[];

function evaluate(condition: Partial<Operands>, subject: Subject): Truth {
  return allOf(
    KINDS.map(<Kind extends keyof Operands>(kind: Kind) => {
      const operand: Operands[Kind] | undefined = condition[kind];
      return operand === undefined || EVALUATORS[kind](operand, subject);
    }),
  );
}

function isOneOf(choices: Scalar[], value: Json | undefined, exact: boolean): Truth {
  const alike = choices.filter((choice) => typeof choice === typeof value);
  if (alike.length === 0) return undefined;
  if (exact || typeof value !== "string") return alike.includes(value as Scalar);
  return alike.some((choice) => normalize(String(choice)) === normalize(value));
}

/** Whether each text matches a pattern. One that was not judged in time is left out. */
type Matched = Map<string, boolean>;

/** All the values share one time limit, so that a long list cannot multiply it. */
function matchEach(pattern: string, values: (Json | undefined)[], exact: boolean): Matched {
  const regExp = exact ? anchored(pattern) : unanchored(pattern);
  const texts = values
    .filter((value) => value !== undefined && typeof value !== "object")
    .map(String)
    // Shortest first, so that one slow value does not hide a plain match beside it.
    .sort((a, b) => a.length - b.length)
    .map((text) => ({ text, spellings: exact ? [text] : spellingsOf(text) }));
  const matched: Matched = new Map();
  const matchAll = (): void => {
    for (const { text, spellings } of texts)
      matched.set(text, spellings.some((each) => regExp.test(each)) && !(exact && PARENT_SEGMENT.test(text)));
  };
  const characters = texts.reduce((sum, { text }) => sum + text.length, 0);
  if (isSurelyQuick(pattern, characters)) matchAll();
  else withTimeLimit(matchAll);
  return matched;
}

/** A time limit costs more than most matches. With no group and at most one repeat, a pattern cannot be slow on a short text. */
function isSurelyQuick(pattern: string, characters: number): boolean {
  return characters <= 200 && !/\(|[*+?{].*[*+?{]/s.test(pattern);
}

/** A `..` in a path or a URL. */
const PARENT_SEGMENT = /(?:^|[/\\]|%2f|%5c)\s*(?:\.|%2e){2}\s*(?:$|[/\\]|%2f|%5c)/i;

const anchored = memoize((pattern) => new RegExp(`^(?:${pattern})$`));
// A leading `.*` changes nothing in a search, except that it makes the time quadratic.
const unanchored = memoize((pattern) => new RegExp(pattern.replace(/^\.\*\??/, ""), "i"));
const spellingsOf = memoize((value) => [
  ...new Set([value, normalize(value), posix.normalize(normalize(value))]),
]);

/** Text without its case, outer spaces, invisible characters and look-alike forms. */
export const normalize = memoize((text) =>
  text
    .normalize("NFKC")
    .replace(/\p{Default_Ignorable_Code_Point}/gu, "")
    .trim()
    .toLowerCase(),
);

/** Caches results, because every rule reads the same arguments and every call uses the same patterns. */
function memoize<Result extends {}>(work: (text: string) => Result): (text: string) => Result {
  const results = new LRUCache<string, Result>({
    max: 5000,
    maxSize: 2_000_000,
    sizeCalculation: (_result, text) => text.length + 1,
    memoMethod: work,
  });
  return (text) => results.memo(text);
}
