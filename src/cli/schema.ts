import { z } from "zod";
import { schema } from "../app/config/schema.ts";
import { alternatives } from "../features/config-values.ts";

type JsonSchema = z.core.JSONSchema.BaseSchema;

/** Any single value can be written as `${NAME}`. */
const VARIABLE: JsonSchema = { type: "string", pattern: String.raw`\$\{` };

/** Prints a JSON Schema of the config, for editors. It is made from the bot's own, so it is always current. */
export function printSchema(): void {
  const $schema = "http://json-schema.org/draft-07/schema#";
  console.log(JSON.stringify({ $schema, title: "Countersign config", ...describe(schema) }, undefined, 2));
}

function describe(type: z.ZodType): JsonSchema {
  const { $schema: _draft, ...described } = z.toJSONSchema(type, {
    target: "draft-7",
    io: "input",
    unrepresentable: "any",
    override({ zodSchema, jsonSchema }) {
      const others = otherForms(zodSchema, jsonSchema);
      if (others.length === 0) return;
      const { default: fallback, ...usual } = jsonSchema;
      for (const key of Object.keys(usual)) delete jsonSchema[key];
      const opaque = Object.keys(usual).length === 0;
      Object.assign(jsonSchema, { anyOf: opaque ? others : [usual, ...others], default: fallback });
    },
  });
  return described;
}

/** The ways to write a value that zod's own description misses, because a function reads them. */
function otherForms(type: z.core.$ZodType, described: JsonSchema): JsonSchema[] {
  const either = type instanceof z.ZodType && alternatives.get(type);
  if (either) return described.anyOf ? [] : either.map(describe);
  if (type instanceof z.ZodNumber || type instanceof z.ZodEnum || type instanceof z.ZodURL)
    return described.anyOf ? [] : [VARIABLE];
  if (!(type instanceof z.ZodPipe && type.in instanceof z.ZodTransform)) return [];
  // One item stands for a list of it, and a name for a section that has one.
  if (described.type === "array") return [described.items as JsonSchema];
  return described.type === "object" ? [{ type: "string" }] : [];
}
