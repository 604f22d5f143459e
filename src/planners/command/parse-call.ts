import { messageOf, Problem } from "../../core/errors.ts";
import type { JsonObject } from "../../core/json.ts";
import { neededParameters, parametersOf, type Tool } from "../../core/tools.ts";
import { typedValue } from "../../core/typed-value.ts";
import { clip, didYouMean } from "../../core/words.ts";
import { parseAssignments, type Assignment } from "./assignments.ts";

/** The exact name, or else the only one that differs from it in case alone. */
function lookUp<T extends { name: string }>(items: readonly T[], typed: string): T | undefined {
  const alike = items.filter(({ name }) => name.toLowerCase() === typed.toLowerCase());
  return alike.length === 1 ? alike[0] : alike.find(({ name }) => name === typed);
}

export function findTool(tools: readonly Tool[], typed: string): Tool {
  const tool = lookUp(tools, typed);
  if (tool) return tool;
  throw new Problem(
    "no_such_tool",
    `There is no tool \`${clip(typed, 80)}\` here.${didYouMean(typed, tools)} Say \`tools\` to list them.`,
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
        `There is no argument \`${clip(key, 60)}\`.${didYouMean(key, parameters)}`,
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

/** Reads what a person typed after a tool's name. */
export function parseArguments(tool: Pick<Tool, "schema">, text: string): JsonObject {
  const args = argumentsFor(tool, parseAssignments(text));
  const missing = neededParameters(tool).find(({ name }) => !(name in args));
  if (missing) throw new Problem("missing_argument", `\`${missing.name}\` is missing.`);
  return args;
}
