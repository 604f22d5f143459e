import { isObject, type Json, type JsonObject } from "./json.ts";

/** What a local `$ref` such as `#/$defs/page` points at. */
export function resolveRef(root: JsonObject, ref: string): JsonObject | undefined {
  if (ref !== "#" && !ref.startsWith("#/")) return undefined;
  let node: Json | undefined = root;
  for (const step of ref.split("/").slice(1)) {
    const key = step.replaceAll("~1", "/").replaceAll("~0", "~");
    node = typeof node === "object" && node !== null ? (node as JsonObject)[key] : undefined;
  }
  return isObject(node) ? node : undefined;
}

/** A schema and every schema that it refers to or combines, at one level of the data. */
export function branchesOf(root: JsonObject, schema: Json | undefined, seen = new Set<Json>()): JsonObject[] {
  if (!isObject(schema) || seen.has(schema)) return [];
  seen.add(schema);
  const target = typeof schema.$ref === "string" ? resolveRef(root, schema.$ref) : undefined;
  const others = [target, schema.anyOf, schema.oneOf, schema.allOf].flat();
  return [schema, ...others.flatMap((other) => branchesOf(root, other, seen))];
}

/** The JSON types that a schema admits. Empty if it does not say. */
export function typesOf(root: JsonObject, schema: Json | undefined): Set<string> {
  const types = branchesOf(root, schema).flatMap((branch) => {
    if (branch.type !== undefined) return [branch.type].flat() as string[];
    return [branch.enum ?? branch.const ?? []].flat().map(typeOf);
  });
  return new Set(types);
}

export function typeOf(value: Json): string {
  if (value === null) return "null";
  return Array.isArray(value) ? "array" : typeof value;
}
