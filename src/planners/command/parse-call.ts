import { messageOf, Problem } from "../../core/errors.ts";
import { asText, type JsonObject } from "../../core/json.ts";
import { typesOf } from "../../core/schema.ts";
import { parametersOf, type Tool } from "../../core/tools.ts";
import { typedValue } from "../../core/typed-value.ts";
import { clip, didYouMean } from "../../core/words.ts";
import type { Assignment } from "./assignments.ts";

/** The exact name, or else the only one that differs from it in case alone. */
function lookUp<T extends { name: string }>(items: readonly T[], typed: string): T | undefined {
  const alike = items.filter(({ name }) => name.toLowerCase() === typed.toLowerCase());
  return alike.length === 1 ? alike[0] : alike.find(({ name }) => name === typed);
}

export function findTool(tools: readonly Tool[], typed: string): Tool {
  const tool = lookUp(tools, typed);
  if (tool) return tool;
  const nearest = didYouMean(
    typed,
    tools.map(({ name }) => name),
  );
  throw new Problem(
    "no_such_tool",
    `There is no tool \`${clip(typed, 80)}\` here.${nearest} Say \`tools\` to list them.`,
  );
}

/** Gives typed values the names and types that a tool's schema has for them. */
export function argumentsFor(tool: Pick<Tool, "schema">, assignments: Assignment[]): JsonObject {
  const parameters = parametersOf(tool);
  const args = new Map<string, JsonObject[string]>();
  for (const { key, value, quoted } of assignments) {
    const parameter = lookUp(parameters, key);
    // Many servers ignore an unknown argument, so a misspelt `dryRun` would make a real change.
    if (!parameter && !tool.schema.additionalProperties) {
      throw new Problem(
        "no_such_argument",
        `There is no argument \`${clip(key, 60)}\`.${didYouMean(
          key,
          parameters.map(({ name }) => name),
        )}`,
      );
    }
    const { name = key, schema = tool.schema.additionalProperties } = parameter ?? {};
    if (args.has(name)) throw new Problem("repeated_argument", `\`${name}\` is given twice.`);
    try {
      args.set(name, typedValue(tool.schema, schema, value, quoted));
    } catch (error) {
      throw new Problem("wrong_type", `\`${name}\`: ${messageOf(error)}.`);
    }
  }
  return Object.fromEntries(args);
}

/** Such as `files.read_text_file path=TEXT [head=NUMBER]`. */
export function usageOf(tool: Pick<Tool, "name" | "schema">): string {
  const words = parametersOf(tool).map(({ name, schema, required }) => {
    const [type = "string"] = typesOf(tool.schema, schema);
    const choices =
      Array.isArray(schema.enum) && schema.enum.length <= 6
        ? schema.enum.map((each) => asText(each)).join("|")
        : undefined;
    const word = `${name}=${choices ?? SHOWN_AS[type] ?? "TEXT"}`;
    return required ? word : `[${word}]`;
  });
  return [tool.name, ...words].join(" ");
}

const SHOWN_AS: Record<string, string> = {
  number: "NUMBER",
  integer: "NUMBER",
  boolean: "true|false",
  array: "LIST",
  object: "JSON",
};
