import { Ajv, type ErrorObject, type Options, type ValidateFunction } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import formats from "ajv-formats";
import { messageOf } from "../../core/errors.ts";
import { asText, type Json, type JsonObject } from "../../core/json.ts";
import { mapLongIntegers } from "../../core/long-integers.ts";
import { branchesOf } from "../../core/schema.ts";
import type { Tool } from "../../core/tools.ts";
import { clip } from "../../core/words.ts";

const MAX_CHARACTERS = 500_000;
const MAX_DEPTH = 32;

/** Servers write patterns for many dialects, and some are valid only outside Unicode mode. */
function compilePattern(pattern: string, flags: string): RegExp {
  try {
    return new RegExp(pattern, flags);
  } catch {
    return new RegExp(pattern);
  }
}

const OPTIONS: Options = {
  strict: false,
  logger: false,
  allErrors: true,
  useDefaults: true,
  validateSchema: false,
  meta: false,
  code: { regExp: Object.assign(compilePattern, { code: "new RegExp" }) },
};

const validators = new WeakMap<object, ValidateFunction>();

function validatorFor(tool: Pick<Tool, "schema">): ValidateFunction {
  let validate = validators.get(tool);
  if (!validate) {
    // `default: null` is how Python servers say "optional", often beside a type that refuses null.
    const text = JSON.stringify(tool.schema, (key, value: Json) =>
      key === "default" && value === null ? undefined : value,
    );
    const { $schema, $async: _, ...schema } = JSON.parse(text) as JsonObject;
    // One instance for each tool, so that one server's `$id` can never stand in for another's.
    const ajv = /draft-0\d/.test(asText($schema)) ? new Ajv(OPTIONS) : new Ajv2020(OPTIONS);
    validate = formats.default(ajv).removeKeyword("id").compile(schema);
    validators.set(tool, validate);
  }
  return validate;
}

/** The arguments with the schema's defaults filled in, or what is wrong with them. */
export function completeArguments(
  tool: Pick<Tool, "schema">,
  given: JsonObject,
): { args: JsonObject } | { problem: string } {
  const unsafe = unsafePart(given, 0) ?? undeclaredIn(tool, given);
  if (unsafe) return { problem: unsafe };
  const text = JSON.stringify(given);
  if (text.length > MAX_CHARACTERS)
    return { problem: `they are over ${MAX_CHARACTERS.toLocaleString("en")} characters long` };

  const args = JSON.parse(text) as JsonObject;
  try {
    const validate = validatorFor(tool);
    // The first pass fills in the defaults. The second takes a long id for the integer that it is sent as.
    if (validate(args) || validate(mapLongIntegers(tool.schema, args, Number))) return { args };
    return { problem: [...new Set(validate.errors?.map(describe))].slice(0, 5).join("; ") };
  } catch (error) {
    return { problem: `they cannot be checked, because the server's schema is faulty (${messageOf(error)})` };
  }
}

/** Many servers ignore an unknown argument, so a card could show `dry_run: true` for a call that is the real thing. */
function undeclaredIn({ schema }: Pick<Tool, "schema">, given: JsonObject): string | undefined {
  const branches = branchesOf(schema, schema);
  if (
    branches.some((each) => each.additionalProperties || each.patternProperties) ||
    !branches.some((each) => each.properties)
  )
    return undefined;
  const declared = branches.flatMap(({ properties }) => Object.keys(properties ?? {}));
  const stray = Object.keys(given).find((name) => given[name] !== undefined && !declared.includes(name));
  return stray === undefined ? undefined : `\`${clip(stray, 60)}\` is not an argument of this tool`;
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

function describe({ instancePath, keyword, params, message }: ErrorObject): string {
  const at = (key: unknown = ""): string =>
    `\`${[...instancePath.split("/"), key].filter(Boolean).join(".") || "the arguments"}\``;
  if (keyword === "required") return `${at(params.missingProperty)} is missing`;
  if (keyword === "additionalProperties")
    return `${at(params.additionalProperty)} is not an argument of this tool`;
  if (keyword === "enum") return `${at()} must be one of ${clip(JSON.stringify(params.allowedValues), 300)}`;
  return `${at()} ${message}`;
}
