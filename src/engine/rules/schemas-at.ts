import { isObject, type Json, type JsonObject } from "../../core/json.ts";
import { branchesOf } from "../../core/schema.ts";
import type { Tool } from "../../core/tools.ts";

/** The arguments of a tool, or else its result. */
export type Described = Pick<Tool, "name" | "schema"> & { isResult?: boolean };

/** The schemas of the values at a path. Below an object that names no properties, anything may be found. */
export function schemasAt(tool: Described, path: string): JsonObject[] {
  function walk(schema: Json | undefined, rest: string, depth: number): JsonObject[] {
    return branchesOf(tool.schema, schema).flatMap((branch) => {
      if (branch.items) return depth < 32 ? walk(branch.items, rest, depth + 1) : [];
      if (rest === "") return branch.anyOf || branch.oneOf || branch.$ref ? [] : [branch];
      if (!isObject(branch.properties))
        return (depth > 0 || tool.isResult) && isOpenObject(branch) ? [{}] : [];
      const named = Object.entries(branch.properties).filter(
        ([key]) => rest === key || rest.startsWith(`${key}.`),
      );
      if (named.length === 0 && tool.isResult && invitesOthers(branch)) return [{}];
      return named.flatMap(([key, inner]) =>
        walk(isObject(inner) ? inner : {}, rest.slice(key.length + 1), depth + 1),
      );
    });
  }
  return walk(tool.schema, path, 0);
}

/** The only values that a schema takes, if it lists them. The ops server lists its names in the description. */
export function choicesOf(schema: JsonObject): Json[] | undefined {
  if (Array.isArray(schema.enum)) return schema.enum;
  if (schema.const !== undefined) return [schema.const];
  const description =
    schema.type === "string" && typeof schema.description === "string" ? schema.description : "";
  return /^One of: ((?:[\w.-]+, )*[\w.-]*\w)$/.exec(description)?.[1]?.split(", ");
}

export function invitesOthers({ additionalProperties, patternProperties }: JsonObject): boolean {
  return Boolean(additionalProperties || patternProperties);
}

function isOpenObject({ type, anyOf, oneOf, allOf, $ref }: JsonObject): boolean {
  return (type === undefined || [type].flat().includes("object")) && !(anyOf ?? oneOf ?? allOf ?? $ref);
}
