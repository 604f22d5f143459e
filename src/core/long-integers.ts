import { isLongInteger } from "./exact-json.ts";
import { isObject, type Json, type JsonObject } from "./json.ts";
import { branchesOf, typesOf } from "./schema.ts";

/**
 * Arguments hold a long id as text, so that it is stored and shown exactly. This copies them, with each such id
 * passed through `change` wherever the schema asks for an integer and would not take text.
 */
export function mapLongIntegers(
  root: JsonObject,
  args: JsonObject,
  change: (digits: string) => Json,
): JsonObject {
  function visit(value: Json | undefined, schema: JsonObject): Json | undefined {
    if (typeof value === "string") {
      if (!isLongInteger(value)) return value;
      const types = typesOf(root, schema);
      return types.has("integer") && !types.has("string") ? change(value) : value;
    }
    if (typeof value !== "object" || value === null) return value;
    const branches = branchesOf(root, schema);
    const inner = (key: string | number): JsonObject => ({
      anyOf: branches.map((branch) => schemaAt(branch, key) ?? null),
    });
    if (Array.isArray(value)) return value.map((item, index) => visit(item, inner(index)) ?? null);
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, visit(item, inner(key))]));
  }
  return visit(args, root) as JsonObject;
}

function schemaAt(schema: JsonObject, key: string | number): Json | undefined {
  const { properties, additionalProperties, items, prefixItems = items } = schema;
  if (typeof key === "number") return (Array.isArray(prefixItems) ? prefixItems[key] : undefined) ?? items;
  return (isObject(properties) ? properties[key] : undefined) ?? additionalProperties;
}
