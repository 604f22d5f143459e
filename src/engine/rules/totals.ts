import { decimalOf, Exact } from "../../core/decimal.ts";
import type { Facts } from "../../core/facts.ts";
import type { JsonObject } from "../../core/json.ts";
import type { Bounds, Total } from "../../core/policy.ts";
import { normalize, valuesAt, type Truth } from "./conditions.ts";

/** What a call adds to a total. A negative adds nothing. Undefined if the amount is missing, or is no number. */
export function amountOf({ sum }: Total, args: JsonObject): Exact | undefined {
  if (sum === undefined) return new Exact(1);
  let amount = new Exact(0);
  for (const value of valuesAt(args, sum).map(decimalOf)) {
    if (!value) return undefined;
    if (value.gt(0)) amount = amount.plus(value);
  }
  return amount;
}

/** The values that a total is kept by, without case or spacing. Undefined unless the call has exactly one of each. */
export function keyOf({ by }: Total, { args, requester }: Facts): string[] | undefined {
  const parts = by.map((path) => {
    const values = path === "requester" ? [requester[0]] : valuesAt(args, path);
    const texts = values.map((value) =>
      value === undefined || typeof value === "object" ? "" : normalize(String(value)).replace(/\s/g, ""),
    );
    return new Set(texts).size === 1 ? (texts[0] ?? "") : "";
  });
  return parts.includes("") ? undefined : parts;
}

/** What a call would have to give for a total to count it, if it does not. */
export function lackedBy(total: Total, facts: Facts): string | undefined {
  if (!amountOf(total, facts.args)) return `a number as \`${total.sum}\``;
  const path = total.by.find((each) => !keyOf({ ...total, by: [each] }, facts));
  return path && `exactly one \`${path}\``;
}

/** A total with the call that is being judged. Undefined if it cannot be known. */
export function totalWith(total: Total, facts: Facts): Exact | undefined {
  const amount = keyOf(total, facts) && amountOf(total, facts.args);
  return amount && decimalOf(facts.totals?.[total.name])?.plus(amount);
}

export function isWithin(value: Exact | undefined, { gt, gte, lt, lte }: Bounds): Truth {
  return (
    value &&
    value.gt(gt ?? -Infinity) &&
    value.gte(gte ?? -Infinity) &&
    value.lt(lt ?? Infinity) &&
    value.lte(lte ?? Infinity)
  );
}
