import { posix } from "node:path";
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
  const leads = (key: string, to: string): boolean => to === key || to.startsWith(`${key}.`);
  const steps = path.split(".");
  const keys = Object.keys(value).filter((key) => leads(fold(key), fold(path)));
  const values = keys.flatMap((key) => valuesAt(value[key], steps.slice(key.split(".").length).join(".")));
  return keys.some((key) => leads(key, path)) ? values : [...values, undefined];
}

function test({ present, ...tests }: Condition, value: Json | undefined, exact: boolean): Truth {
  if (present !== undefined && present !== (value !== undefined)) return false;
  const truth = testValue(tests, value, exact);
  if (truth !== undefined || exact) return truth;
  // A value of another type never clears a call, but one that plainly means a forbidden value is caught.
  return testValue(tests, reread(value), exact) || undefined;
}

function reread(value: Json | undefined): Json | undefined {
  if (typeof value === "number" || typeof value === "boolean") return String(value);
  const word = typeof value === "string" ? fold(value) : "";
  if (word === "true" || word === "false") return word === "true";
  return NUMERAL.test(word) ? Number(word) : undefined;
}

function testValue(
  { oneOf, not, gt, gte, lt, lte, matches }: Condition,
  value: Json | undefined,
  exact: boolean,
): Truth {
  const truths: Truth[] = [];
  const number = typeof value === "number" ? value : undefined;
  if (oneOf) truths.push(isOneOf(oneOf, value, exact));
  if (not) truths.push(negate(isOneOf(not, value, false)));
  if ([gt, gte, lt, lte].some((bound) => bound !== undefined)) {
    const within = (n: number): boolean =>
      n > (gt ?? -Infinity) && n >= (gte ?? -Infinity) && n < (lt ?? Infinity) && n <= (lte ?? Infinity);
    truths.push(number === undefined ? undefined : within(number));
  }
  if (matches !== undefined)
    truths.push(typeof value === "string" ? isMatch(matches, value, exact) : undefined);
  return allOf(truths);
}

function isOneOf(choices: Scalar[], value: Json | undefined, exact: boolean): Truth {
  const alike = choices.filter((choice) => typeof choice === typeof value);
  if (alike.length === 0) return undefined;
  if (exact || typeof value !== "string") return alike.includes(value as Scalar);
  return alike.some((choice) => fold(String(choice)) === fold(value));
}

function isMatch(pattern: string, value: string, exact: boolean): boolean {
  if (exact)
    return (
      !/(?:^|[/\\]|%2f|%5c)\s*(?:\.|%2e){2}\s*(?:$|[/\\]|%2f|%5c)/i.test(value) &&
      new RegExp(`^(?:${pattern})$`).test(value)
    );
  const search = new RegExp(pattern, "i");
  return [value, fold(value), posix.normalize(fold(value))].some((spelling) => search.test(spelling));
}

/** Text without its case, outer spaces, invisible characters and look-alike forms. */
function fold(text: string): string {
  return text
    .normalize("NFKC")
    .replace(/\p{Default_Ignorable_Code_Point}/gu, "")
    .trim()
    .toLowerCase();
}
