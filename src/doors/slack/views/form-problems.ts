import type { ViewResponseAction } from "@slack/bolt";
import type { ErrorObject } from "ajv";
import { asText, type Json, type JsonObject } from "../../../core/json.ts";
import type { Tool } from "../../../core/tools.ts";
import { clip, count, listed } from "../../../core/words.ts";
import { completeArguments } from "../../../engine/index.ts";
import type { Mask } from "../cards/arguments.ts";
import { escape } from "../text/wire.ts";
import { message } from "./modal.ts";
import { filledIn, type Values } from "./schema-form.ts";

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

/** Keeps a form open, with a problem under the fields that were changed, or else under the one nearest its button. */
export function formProblem(values: Values, problem: string, changed: string[] = []): ViewResponseAction {
  const fields = changed.length > 0 ? changed : Object.keys(values).slice(-1);
  const text = problem.replaceAll("`", "");
  return fields.length > 0
    ? { response_action: "errors", errors: Object.fromEntries(fields.map((field) => [field, text])) }
    : { response_action: "update", view: message("Not saved", escape(problem)) };
}

/** Reads a form that was made from a schema. If anything is wrong, it is put under its own field. */
export function readForm(
  before: JsonObject,
  of: Pick<Tool, "schema">,
  mask: Mask,
  values: Values,
): { args: JsonObject; complete: JsonObject; changed: string[] } | ViewResponseAction {
  const { args, errors } = filledIn(before, of, mask, values);
  const changed = Object.keys(values).filter((name) => args[name] !== before[name]);
  const checked = completeArguments(of, args);
  const invalid = "problem" in checked ? byField(checked.errors ?? []) : [];
  const all = { ...Object.fromEntries(invalid.filter(([name]) => Object.hasOwn(values, name))), ...errors };
  if (Object.keys(all).length > 0) return { response_action: "errors", errors: all };
  return "problem" in checked
    ? formProblem(values, `This cannot be sent: ${checked.problem}.`, changed)
    : { args, complete: checked.args, changed };
}

function byField(errors: ErrorObject[]): [name: string, problem: string][] {
  const problems = new Map<string, Set<string>>();
  for (const error of errors.slice(0, 100)) {
    const { instancePath, keyword, params } = error;
    // That a value which may be null is not null is no help.
    if (COMBINATORS.includes(keyword) || (keyword === "type" && params.type === "null")) continue;
    const [name = "", ...inner] = [
      ...instancePath
        .split("/")
        .slice(1)
        .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~")),
      ...((params.missingProperty ?? params.additionalProperty)
        ? [String(params.missingProperty ?? params.additionalProperty)]
        : []),
    ];
    const path = inner.map((step) => (/^\d+$/.test(step) ? `item ${Number(step) + 1}` : step)).join(", ");
    const sentence = `${path ? `“${path}”` : "This"} ${inWords(error)}.`;
    problems.set(name, (problems.get(name) ?? new Set<string>()).add(sentence));
  }
  return [...problems].map(([name, sentences]) => [name, clip([...sentences].join(" "), 500)]);
}

function inWords({ keyword, params, message: fallback }: ErrorObject): string {
  const limit = Number(params.limit);
  const phrases: Record<string, () => string> = {
    required: () => "must be filled in",
    additionalProperties: () => "does not belong here",
    type: () =>
      `must be ${listed(
        [params.type as string].flat().map((type) => TYPES[type] ?? type),
        "or",
      )}`,
    enum: () =>
      `must be ${listed(
        (params.allowedValues as Json[]).map((value) => asText(value)),
        "or",
      )}`,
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
