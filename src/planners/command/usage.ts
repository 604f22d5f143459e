import { asText, type Json, type JsonObject } from "../../core/json.ts";
import { branchesOf, typesOf } from "../../core/schema.ts";
import { neededParameters, parametersOf, type Tool } from "../../core/tools.ts";
import { atMost, clip, listed } from "../../core/words.ts";

/** Tells people what to type for a tool, from its schema. */

type Described = Pick<Tool, "name" | "schema">;

const MOST_CHOICES = { inUsage: 6, inDetail: 40 };

const SHOWN_AS: Record<string, string> = {
  number: "NUMBER",
  integer: "NUMBER",
  boolean: "true|false",
  array: "LIST",
  object: "JSON",
};

const code = (value: Json): string => `\`${clip(asText(value), 60).replace(/[`\n]/g, " ") || '""'}\``;

/** What a schema says under a keyword, itself or through a schema that it refers to or combines. */
function valuesOf(tool: Described, schema: Json | undefined, keyword: string): Json[] {
  return branchesOf(tool.schema, schema)
    .flatMap((branch) => branch[keyword] ?? [])
    .flatMap((value) => (value === null || value === undefined ? [] : [value]));
}

function choicesOf(tool: Described, schema: Json | undefined): Json[] {
  return [...valuesOf(tool, schema, "enum"), ...valuesOf(tool, schema, "const")];
}

/** Such as `files.read_text_file path=TEXT [head=NUMBER]`. */
export function usageOf(tool: Described): string {
  const words = parametersOf(tool).map(({ name, schema, required }) => {
    const type = [...typesOf(tool.schema, schema)].find((each) => each !== "null") ?? "string";
    const choices = choicesOf(tool, schema).map((each) => asText(each));
    const isShort = choices.length > 0 && choices.length <= MOST_CHOICES.inUsage;
    const word = `${name}=${isShort ? choices.join("|") : (SHOWN_AS[type] ?? "TEXT")}`;
    return required ? word : `[${word}]`;
  });
  return [tool.name, ...words].join(" ");
}

/** A `run` command with the required arguments, if the schema has a value for each. */
export function exampleOf(tool: Described): string | undefined {
  const words = neededParameters(tool).map(({ name, schema }) => {
    const [value] = [...valuesOf(tool, schema, "examples"), ...choicesOf(tool, schema)];
    return value !== undefined && /^[\w.,:/-]{1,60}$/.test(asText(value)) && `${name}=${asText(value)}`;
  });
  return words.every(Boolean) ? ["run", tool.name, ...words].join(" ") : undefined;
}

/** A line for each argument that has more to it than its name and type. */
export function argumentLines(tool: Described): string[] {
  return parametersOf(tool).flatMap(({ name, schema }) => {
    const description = asText(valuesOf(tool, schema, "description")[0] ?? "")
      .replace(/\s+/g, " ")
      .trim();
    const usual = schema.default ?? undefined;
    const sentences = [
      clip(description, 300).replace(/\.$/, ""),
      allowedValues(tool, schema),
      usual !== undefined && !/\bdefault\b/i.test(description) && `Default: ${code(usual)}`,
    ].filter(Boolean);
    return sentences.length > 0 ? `${code(name)}: ${sentences.join(". ")}.` : [];
  });
}

function allowedValues(tool: Described, schema: JsonObject): string | undefined {
  const own = choicesOf(tool, schema);
  const choices = own.length > 0 ? own : choicesOf(tool, valuesOf(tool, schema, "items")[0]);
  if (choices.length > 0) {
    const shown = atMost(choices.map(code), MOST_CHOICES.inDetail);
    return `${own.length > 0 ? "One" : "Any"} of ${listed(shown, "or")}`;
  }
  // Some schemas bound every integer by the largest safe one, which tells nobody anything.
  const bounds = Object.entries({
    minimum: "at least",
    exclusiveMinimum: "over",
    maximum: "at most",
    exclusiveMaximum: "under",
  }).flatMap(([keyword, words]) =>
    valuesOf(tool, schema, keyword).flatMap((bound) =>
      typeof bound === "number" && Math.abs(bound) < Number.MAX_SAFE_INTEGER ? `${words} ${bound}` : [],
    ),
  );
  return bounds.length > 0 ? `Must be ${listed(bounds)}` : undefined;
}
