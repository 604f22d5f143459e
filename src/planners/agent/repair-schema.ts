import { isObject, type Json, type JsonObject } from "../../core/json.ts";
import { resolveRef, typeOf } from "../../core/schema.ts";
import { clip } from "../../core/words.ts";

/** Inlining references can blow a small schema up, so what lies past these is left undescribed. */
const MOST_NODES = 2000;
const DEEPEST = 16;

const LONGEST_WORDS = 4000;
const LONGEST_VALUE = 8000;

const isCount = (value: Json): boolean => Number.isSafeInteger(value) && Number(value) >= 0;
const isShort = (value: Json): boolean => JSON.stringify(value).length <= LONGEST_VALUE;
const isShortText = (value: Json): boolean => typeof value === "string" && isShort(value);

/** The keywords that are copied as they are, if their values are of the right kind. */
const COPIED: Record<string, (value: Json) => boolean> = {
  enum: (value) => listOf(value).length > 0 && isShort(value),
  default: isShort,
  format: isShortText,
  pattern: isShortText,
  minLength: isCount,
  maxLength: isCount,
  minItems: isCount,
  maxItems: isCount,
  minimum: Number.isFinite,
  maximum: Number.isFinite,
};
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
    const copy = ownKeywords(node);

    const choices = depth < DEEPEST ? [...listOf(node.anyOf), ...listOf(node.oneOf)] : [];
    if (choices.length > 0 && !node.properties && depth > 0 && nodes < MOST_NODES) {
      const common = Object.entries({ type: node.type, items: node.items }).filter(([, value]) => value);
      return {
        ...copy,
        anyOf: choices.map((choice) => inner({ allOf: [Object.fromEntries(common), choice] })),
      };
    }
    const types = depth === 0 ? ["object"] : typesFor(node, copy);
    copy.type = types.length === 1 ? types[0] : types;
    if (types.includes("array")) copy.items = depth < DEEPEST ? inner(itemsOf(node)) : { type: "string" };
    if (!types.includes("object") || depth >= DEEPEST) return copy;

    const shapes = choices.map((choice) => flatten(choice, [...within]));
    const entries = Object.entries({ ...offeredBy(shapes), ...propertiesOf(node) }).filter(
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

function ownKeywords(node: JsonObject): JsonObject {
  const given: JsonObject = node.const === undefined ? node : { ...node, enum: [node.const] };
  const copy: JsonObject = {};
  for (const key of ["title", "description"]) {
    const words = given[key];
    if (typeof words === "string") copy[key] = clip(words, LONGEST_WORDS);
  }
  for (const [key, fits] of Object.entries(COPIED)) {
    const value = given[key];
    if (value !== undefined && fits(value)) copy[key] = value;
  }
  for (const [exclusive, bound] of [
    ["exclusiveMinimum", "minimum"],
    ["exclusiveMaximum", "maximum"],
  ] as const) {
    const limit = node[exclusive] === true ? node[bound] : node[exclusive];
    if (Number.isFinite(limit)) copy[exclusive] = limit;
  }
  return copy;
}

function propertiesOf({ properties }: JsonObject): JsonObject {
  return isObject(properties) ? properties : {};
}

/** A choice among shapes of one object becomes the properties of them all, each in every form that it takes. */
function offeredBy(shapes: JsonObject[]): JsonObject {
  const forms = new Map<string, Map<string, Json>>();
  for (const [name, form = true] of shapes.flatMap((shape) => Object.entries(propertiesOf(shape)))) {
    if (form !== false) forms.set(name, (forms.get(name) ?? new Map()).set(JSON.stringify(form), form));
  }
  return Object.fromEntries(
    [...forms].map(([name, each]) => [name, { [each.size > 1 ? "anyOf" : "allOf"]: [...each.values()] }]),
  );
}

function listOf(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : [];
}

function merge(a: JsonObject, b: JsonObject): JsonObject {
  const properties = (a.properties ?? b.properties) ? { ...propertiesOf(a), ...propertiesOf(b) } : undefined;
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
