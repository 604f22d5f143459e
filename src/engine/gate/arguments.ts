import { Ajv, type ErrorObject, type Options, type ValidateFunction } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import formats from "ajv-formats";
import { messageOf } from "../../core/errors.ts";
import { asText, type Json, type JsonObject } from "../../core/json.ts";
import { mapLongIntegers } from "../../core/long-integers.ts";
import { getOrInsert } from "../../core/maps.ts";
import { helpfulErrors, inWords } from "../../core/schema-errors.ts";
import { withTimeLimit } from "../../core/time-limit.ts";
import type { Tool } from "../../core/tools.ts";
import { clip } from "../../core/words.ts";
import { compilePattern, findUndeclared } from "./undeclared.ts";

const MAX_CHARACTERS = 500_000;
const MAX_DEPTH = 32;

/** Long arguments get more time, so that only a slow schema runs out of it. */
const CHARACTERS_PER_MS = 1000;
/** Without these keywords validation takes linear time, so it can skip the time limit, which is costly. */
const MAY_BE_SLOW = /"(?:pattern|patternProperties|format|uniqueItems|\$ref|\$dynamicRef|\$recursiveRef)":/;
const TOO_SLOW =
  "they could not be checked in time, most likely because a `pattern` in the tool's schema is slow to reject one of them. Try a shorter or plainer value";

const OPTIONS: Options = {
  strict: false,
  logger: false,
  allErrors: true,
  useDefaults: true,
  validateSchema: false,
  meta: false,
  code: { regExp: Object.assign(compilePattern, { code: "new RegExp" }) },
};

type Validator = { validate: ValidateFunction; mayBeSlow: boolean; hasKeyPatterns: boolean };

const validators = new WeakMap<object, Validator>();

function compile(tool: Pick<Tool, "schema">): Validator {
  // `default: null` is how Python servers say "optional", often beside a type that refuses null.
  const text = JSON.stringify(tool.schema, (key, value: Json) =>
    key === "default" && value === null ? undefined : value,
  );
  const { $schema, $async: _, ...schema } = JSON.parse(text) as JsonObject;
  // One instance for each tool, so that one server's `$id` can never stand in for another's.
  const ajv = /draft-0\d/.test(asText($schema)) ? new Ajv(OPTIONS) : new Ajv2020(OPTIONS);
  const validate = formats.default(ajv).removeKeyword("id").compile(schema);
  return {
    validate,
    mayBeSlow: MAY_BE_SLOW.test(text),
    hasKeyPatterns: text.includes('"patternProperties":'),
  };
}

/** The arguments with the schema's defaults filled in, or what is wrong with them. A form words the `errors` itself. */
export function completeArguments(
  tool: Pick<Tool, "schema">,
  given: JsonObject,
): { args: JsonObject } | { problem: string; errors?: ErrorObject[] } {
  const unsafe = unsafePart(given, 0);
  if (unsafe) return { problem: unsafe };
  const text = JSON.stringify(given);
  if (text.length > MAX_CHARACTERS)
    return { problem: `they are over ${MAX_CHARACTERS.toLocaleString("en")} characters long` };

  try {
    const { validate, mayBeSlow, hasKeyPatterns } = getOrInsert(validators, tool, () => compile(tool));
    const run = (limited: boolean, check: () => string): string =>
      limited ? (withTimeLimit(check, text.length / CHARACTERS_PER_MS) ?? TOO_SLOW) : check();
    const args = JSON.parse(text) as JsonObject;
    validate.errors = null;
    const problem =
      run(hasKeyPatterns, () => whyUndeclared(tool.schema, args)) ||
      run(mayBeSlow, () => whyInvalid(validate, tool.schema, args));
    return problem ? { problem, errors: validate.errors ?? undefined } : { args };
  } catch (error) {
    return { problem: `they cannot be checked, because the server's schema is faulty (${messageOf(error)})` };
  }
}

/** Empty if all are declared. */
function whyUndeclared(schema: JsonObject, args: JsonObject): string {
  const path = findUndeclared(schema, args);
  return path ? `\`${clip(path.join("."), 120)}\` is not an argument of this tool` : "";
}

/** Empty if they are valid. */
function whyInvalid(validate: ValidateFunction, schema: JsonObject, args: JsonObject): string {
  // The first pass fills in the defaults. The second takes a long id for the integer that it is sent as.
  if (validate(args) || validate(mapLongIntegers(schema, args, Number))) return "";
  const problems = new Set(helpfulErrors(validate.errors ?? []).map(describe));
  return [...problems].slice(0, 5).join("; ") || "the schema refuses them";
}

function unsafePart(value: Json | undefined, depth: number): string | undefined {
  if (typeof value === "number" && !(Math.abs(value) <= Number.MAX_SAFE_INTEGER)) {
    return `a number near ${value.toPrecision(6)} is too large to send exactly; give it as a string`;
  }
  if (typeof value !== "object" || value === null) return undefined;
  if (depth >= MAX_DEPTH) return `they are nested over ${MAX_DEPTH} deep`;
  for (const inner of Object.values(value)) {
    const found = unsafePart(inner, depth + 1);
    if (found) return found;
  }
  return undefined;
}

function describe(error: ErrorObject): string {
  const { instancePath, keyword, params } = error;
  const at = (key: unknown = ""): string =>
    `\`${[...instancePath.split("/"), key].filter(Boolean).join(".") || "the arguments"}\``;
  if (keyword === "required") return `${at(params.missingProperty)} is missing`;
  if (keyword === "additionalProperties")
    return `${at(params.additionalProperty)} is not an argument of this tool`;
  return `${at()} ${clip(inWords(error), 300)}`;
}
