import type { ErrorObject } from "ajv";
import { asText, type Json } from "./json.ts";
import { clip, count, listed } from "./words.ts";

const TYPES: Record<string, string> = {
  string: "text",
  number: "a number",
  integer: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "a JSON object",
  null: "null",
};

const FORMATS: Record<string, string> = {
  date: "a date, such as 2026-03-31",
  "date-time": "a date and time, such as 2026-03-31T09:00:00Z",
  time: "a time, such as 09:00:00Z",
  email: "an email address",
  uri: "a full address, such as https://example.com",
};

/** These only say that their branches failed, and each branch has an error of its own. */
const COMBINATORS = ["anyOf", "oneOf", "if"];

const MAX_ERRORS = 100;

/** Leaves those out, the error of a nullable value's `null` branch, and a pattern where a format says it in words. */
export function helpfulErrors(all: ErrorObject[]): ErrorObject[] {
  const errors = all.slice(0, MAX_ERRORS);
  const badFormats = new Set(
    errors.filter(({ keyword }) => keyword === "format").map((error) => error.instancePath),
  );
  return errors.filter(({ keyword, params, instancePath }) => {
    if (keyword === "pattern") return !badFormats.has(instancePath);
    return !COMBINATORS.includes(keyword) && !(keyword === "type" && params.type === "null");
  });
}

/** What is wrong with a value, to follow its name. */
export function inWords({ keyword, params, message: fallback }: ErrorObject): string {
  const limit = Number(params.limit);
  const mustBe = (choices: string[]): string => `must be ${listed(choices, "or")}`;
  const phrases: Record<string, () => string> = {
    required: () => "must be filled in",
    additionalProperties: () => "does not belong here",
    type: () => mustBe([params.type as string].flat().map((type) => TYPES[type] ?? type)),
    enum: () => mustBe((params.allowedValues as Json[]).map((value) => asText(value))),
    const: () => `must be ${asText(params.allowedValue as Json)}`,
    minimum: () => `must be ${limit} or more`,
    maximum: () => `must be ${limit} or less`,
    exclusiveMinimum: () => `must be more than ${limit}`,
    exclusiveMaximum: () => `must be less than ${limit}`,
    multipleOf: () => `must be a multiple of ${params.multipleOf}`,
    minLength: () => `needs at least ${count(limit, "character")}`,
    maxLength: () => `can have at most ${count(limit, "character")}`,
    minItems: () => `needs at least ${count(limit, "item")}`,
    maxItems: () => `can have at most ${count(limit, "item")}`,
    uniqueItems: () => "has the same item twice",
    format: () => `must be ${FORMATS[params.format as string] ?? `a valid ${params.format}`}`,
    pattern: () =>
      `is not in the form that the tool takes (its pattern is ${clip(params.pattern as string, 80)})`,
  };
  return phrases[keyword]?.() ?? fallback ?? "is not valid";
}
