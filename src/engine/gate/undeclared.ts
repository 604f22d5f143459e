import { isObject, type Json, type JsonObject } from "../../core/json.ts";
import { resolveRef, typeOf } from "../../core/schema.ts";

const COMBINING = ["$ref", "anyOf", "oneOf", "allOf", "if", "dependentSchemas", "dependencies"];
const SHAPING = [...COMBINING, "properties", "patternProperties", "required", "const", "enum"];

/** Servers write patterns for many dialects, and some are valid only outside Unicode mode. */
export function compilePattern(pattern: string, flags: string): RegExp {
  try {
    return new RegExp(pattern, flags);
  } catch {
    return new RegExp(pattern);
  }
}

/**
 * The path of the first argument, at any depth, that a schema neither declares nor invites. Many servers
 * ignore such an argument, so a card could show `dry_run: true` for a call that is the real thing.
 */
export function findUndeclared(root: JsonObject, args: JsonObject): string[] | undefined {
  function walk(schemas: Json[], value: Json | undefined, path: string[]): string[] | undefined {
    if (typeof value !== "object" || value === null) return undefined;
    const seen = new Set<Json>();
    const branches = schemas.flatMap((schema) => branchesFor(root, schema, value, seen));
    if (branches.length === 0 || (isObject(value) && branches.some(offersAnyObject))) return undefined;
    // At the top, `properties: {}` means a tool with no arguments. Below it, servers write that for a free-form object.
    const isClosed = branches.some(
      ({ properties }) => isObject(properties) && (path.length === 0 || Object.keys(properties).length > 0),
    );
    for (const [key, inner] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
      const isItem = typeof key === "number";
      if (isItem && typeof inner !== "object") continue;
      const declared = branches.flatMap((branch) =>
        isItem ? itemSchemas(branch, key) : propertySchemas(branch, key),
      );
      if (declared.length === 0 && isClosed && !isItem) return [...path, key];
      const found = walk(declared, inner, [...path, String(key)]);
      if (found) return found;
    }
    return undefined;
  }
  return walk([root], args, []);
}

/** A schema and those that it refers to or combines, without the alternatives that are plainly for other values. */
function branchesFor(root: JsonObject, schema: Json | undefined, value: Json, seen: Set<Json>): JsonObject[] {
  if (!isObject(schema) || seen.has(schema)) return [];
  seen.add(schema);
  if (!COMBINING.some((keyword) => keyword in schema)) return [schema];
  const { $ref, allOf, then, else: otherwise, dependentSchemas, dependencies } = schema;
  const alternatives = alternativesOf(schema);
  const fitting = alternatives.filter((each) => !rulesOut(root, each, value));
  const others = ([] as (Json | undefined)[]).concat(
    typeof $ref === "string" ? resolveRef(root, $ref) : undefined,
    allOf,
    // If none fits, the validator has the better explanation.
    fitting.length > 0 ? fitting : alternatives,
    then,
    otherwise,
    Object.values(dependentSchemas ?? dependencies ?? {}) as Json[],
  );
  return [schema, ...others.flatMap((other) => branchesFor(root, other, value, seen))];
}

function alternativesOf({ anyOf, oneOf }: JsonObject): JsonObject[] {
  return ([] as (Json | undefined)[]).concat(anyOf, oneOf).filter(isObject);
}

/** Whether an alternative is for another type, or for another value of a tag such as `kind: "email"`. */
function rulesOut(root: JsonObject, alternative: JsonObject, value: Json): boolean {
  const { $ref } = alternative;
  const { type, properties } = (typeof $ref === "string" && resolveRef(root, $ref)) || alternative;
  if (type !== undefined && !(Array.isArray(type) ? type : [type]).includes(typeOf(value))) return true;
  if (!isObject(properties) || !isObject(value)) return false;
  return Object.entries(properties).some(([key, schema]) => {
    const tag = value[key];
    if (typeof tag !== "string" || !isObject(schema)) return false;
    const choices = schema.const === undefined ? schema.enum : [schema.const];
    return Array.isArray(choices) && !choices.includes(tag);
  });
}

/** As in "a Filter, or any object". */
function offersAnyObject(branch: JsonObject): boolean {
  return !branch.properties && alternativesOf(branch).some(isAnyObject);
}

function isAnyObject(schema: JsonObject): boolean {
  return (
    !SHAPING.some((keyword) => keyword in schema) &&
    (schema.additionalProperties ?? true) === true &&
    [schema.type ?? "object"].flat().includes("object")
  );
}

function propertySchemas(branch: JsonObject, key: string): Json[] {
  const { properties, patternProperties, additionalProperties, unevaluatedProperties, required } = branch;
  const named = isObject(properties) && Object.hasOwn(properties, key) ? [properties[key] ?? true] : [];
  const matching = Object.entries(isObject(patternProperties) ? patternProperties : {})
    .filter(([pattern]) => compilePattern(pattern, "u").test(key))
    .map(([, schema]) => schema ?? true);
  if (named.length + matching.length > 0) return [...named, ...matching];
  const rest = additionalProperties ?? unevaluatedProperties ?? [required].flat().includes(key);
  return rest ? [rest] : [];
}

function itemSchemas({ prefixItems, items, additionalItems }: JsonObject, index: number): Json[] {
  const [tuple, rest] = Array.isArray(items) ? [items, additionalItems] : [prefixItems, items];
  const schema = (Array.isArray(tuple) ? tuple[index] : undefined) ?? rest;
  return schema ? [schema] : [];
}
