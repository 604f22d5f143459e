import { isObject, type Json, type JsonObject } from "../../core/json.ts";
import { resolveRef, typeOf } from "../../core/schema.ts";

/** Inlining references can blow a small schema up, so what lies past these is left undescribed. */
const MOST_NODES = 2000;
const DEEPEST = 16;

const COPIED = [
  "title",
  "description",
  "enum",
  "default",
  "format",
  "pattern",
  "minLength",
  "maxLength",
  "minimum",
  "maximum",
  "minItems",
  "maxItems",
];
const TYPES = ["object", "array", "string", "number", "integer", "boolean", "null"];

/** A copy of a tool's schema that models accept. It may say less than the original, against which calls are validated. */
export function repairSchema(root: JsonObject): JsonObject {
  let nodes = 0;

  /** One level of a schema, with its reference and its `allOf` folded in. `within` holds the references above it. */
  function flatten(schema: Json | undefined, within: Json[]): JsonObject {
    if (!isObject(schema) || ++nodes > MOST_NODES) return {};
    const { $ref, allOf, ...own } = schema;
    const target = typeof $ref === "string" ? resolveRef(root, $ref) : undefined;
    const usable = target && !within.includes(target);
    if (usable) within.push(target);
    const referred = $ref === undefined ? [] : [usable ? flatten(target, within) : { type: "object" }];
    return [...referred, ...listOf(allOf).map((part) => flatten(part, within)), own].reduce(merge);
  }

  function repair(schema: Json | undefined, above: Json[], depth: number): JsonObject {
    const within = [...above];
    const node = flatten(schema, within);
    const inner = (child: Json | undefined): JsonObject => repair(child, within, depth + 1);
    const copy: JsonObject = Object.fromEntries(
      COPIED.filter((key) => node[key] !== undefined).map((key) => [key, node[key]]),
    );
    if (node.const !== undefined) copy.enum = [node.const];
    for (const [exclusive, bound] of [
      ["exclusiveMinimum", "minimum"],
      ["exclusiveMaximum", "maximum"],
    ] as const) {
      const limit = node[exclusive] === true ? node[bound] : node[exclusive];
      if (typeof limit === "number") copy[exclusive] = limit;
    }

    const choices = depth < DEEPEST ? [...listOf(node.anyOf), ...listOf(node.oneOf)] : [];
    if (choices.length > 0 && !node.properties && depth > 0) {
      return {
        ...copy,
        anyOf: choices.map((choice) => inner(isObject(choice) ? { type: node.type, ...choice } : choice)),
      };
    }
    const types = depth === 0 ? ["object"] : typesFor(node, copy);
    copy.type = types.length === 1 ? types[0] : types;
    if (types.includes("array")) copy.items = depth < DEEPEST ? inner(itemsOf(node)) : { type: "string" };
    if (!types.includes("object") || depth >= DEEPEST) return copy;

    // A choice among shapes of one object becomes the object with the properties of them all.
    const offered = choices.map((choice) => ({ properties: flatten(choice, within).properties }));
    const { properties = {} } = [...offered, node].reduce(merge);
    const entries = Object.entries(isObject(properties) ? properties : {}).filter(
      ([, child]) => child !== false,
    );
    if (entries.length > 0 || depth === 0)
      copy.properties = Object.fromEntries(entries.map(([name, child]) => [name, inner(child)]));
    const required = entries.map(([name]) => name).filter((name) => listOf(node.required).includes(name));
    if (required.length > 0) copy.required = required;
    if (isObject(node.additionalProperties)) copy.additionalProperties = inner(node.additionalProperties);
    return copy;
  }

  return repair(root, [root], 0);
}

function listOf(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : [];
}

function merge(a: JsonObject, b: JsonObject): JsonObject {
  const properties =
    isObject(a.properties) && isObject(b.properties)
      ? { ...a.properties, ...b.properties }
      : (b.properties ?? a.properties);
  return { ...a, ...b, properties, required: [...listOf(a.required), ...listOf(b.required)] };
}

function itemsOf({ items, prefixItems }: JsonObject): Json | undefined {
  const tuple = [...listOf(prefixItems), ...listOf(items)];
  return tuple.length > 0 ? { anyOf: tuple } : items;
}

/** The declared types, or else those that the other keywords suggest. */
function typesFor(node: JsonObject, copy: JsonObject): string[] {
  const declared = TYPES.filter((type) => [node.type].flat().includes(type));
  if (declared.length > 0) return declared;
  if (node.properties ?? node.additionalProperties) return ["object"];
  if (node.items ?? node.prefixItems) return ["array"];
  const listed = [...new Set(listOf(copy.enum).map(typeOf))];
  return listed.length > 0 ? listed : ["string", "number", "boolean", "object"];
}
