import { asText, type Json } from "../../core/json.ts";
import type { Condition, Rule, Scalar } from "../../core/policy.ts";
import { typesOf } from "../../core/schema.ts";
import { parametersOf } from "../../core/tools.ts";
import { didYouMean } from "../../core/words.ts";
import { holds } from "./conditions.ts";
import { choicesOf, schemasAt, type Described } from "./schemas-at.ts";

/** A mistake, and where in the config it is. */
export interface Flaw {
  path: (string | number)[];
  message: string;
  /** What it clashes with. */
  also?: Flaw["path"];
}

/** Flaws that were found in a part of the config, with the path of that part before their own. */
export function under(part: Flaw["path"], flaws: Flaw[]): Flaw[] {
  return flaws.map(({ path, message }) => ({ path: [...part, ...path], message }));
}

/** Finds the arguments that one of some tools lacks. */
export function checkExist(
  names: readonly string[],
  tools: readonly Described[],
  path: Flaw["path"],
): Flaw[] {
  return tools.flatMap((tool) =>
    names
      .filter((name) => schemasAt(tool, name).length === 0)
      .map((name) => ({ path, message: lacks(tool, name) })),
  );
}

export function checkConditions(
  { when, decision }: Pick<Rule, "when" | "decision">,
  tools: readonly Described[],
): Flaw[] {
  const exact = decision === "allow";
  return Object.entries(when).flatMap(([name, condition]) => {
    const path = ["when", name];
    const flaws = tools.flatMap((tool) => {
      if (schemasAt(tool, name).length === 0) return checkExist([name], [tool], path);
      if (canHold(condition, tool, name, exact)) return [];
      const message = `No valid "${name}" of "${tool.name}" meets this condition, so the rule can never be met. ${hint([tool], name)}`;
      return [{ path, message }];
    });
    if (flaws.length > 0) return flaws;
    return [
      ...checkValues(condition.oneOf ?? [], tools, name, path, exact),
      ...checkValues(condition.not ?? [], tools, name, path),
    ];
  });
}

/** Finds values that none of some tools takes. One in a list is as much a mistake as one alone. */
export function checkValues(
  values: readonly Scalar[],
  tools: readonly Described[],
  name: string,
  path: Flaw["path"],
  exact = false,
): Flaw[] {
  return values
    .filter(
      (value) => tools.length > 0 && !tools.some((tool) => canHold({ oneOf: [value] }, tool, name, exact)),
    )
    .map((value) => ({
      path,
      message: `"${name}" is never ${JSON.stringify(value)}, so this can never match. ${hint(tools, name)}`,
    }));
}

function hint(tools: readonly Described[], name: string): string {
  const choices = tools.flatMap((tool) => schemasAt(tool, name)).flatMap((schema) => choicesOf(schema) ?? []);
  return choices.length > 0
    ? `It can be: ${[...new Set(choices.map((choice) => asText(choice)))].slice(0, 30).join(", ")}.`
    : "Check it against the tool's schema.";
}

function lacks(tool: Described, path: string): string {
  const names = parametersOf(tool).map(({ name }) => name);
  return `"${tool.name}" ${tool.isResult ? "returns no" : "has no argument"} "${path}".${didYouMean(path, names) || ` It has: ${names.join(", ") || "none"}.`}`;
}

/** Looks for a value that the schema admits and the condition accepts. Any text is assumed to fit a pattern. */
function canHold(condition: Condition, tool: Described, name: string, exact: boolean): boolean {
  const required = parametersOf(tool).some((parameter) => parameter.name === name && parameter.required);
  const accepts = (tests: Condition, value: Json | undefined): boolean =>
    holds(tests, { value }, "value", exact) === true;
  if (condition.present === false) return !required && accepts(condition, undefined);
  const { oneOf = [], not = [], gt, gte, lt, lte } = condition;
  const bounds = [gt, gte, lt, lte, ...not].filter((bound) => typeof bound === "number");
  const numbers = [0.5, 0, 1, ...bounds.flatMap((a) => [a - 1, a + 1, ...bounds.map((b) => (a + b) / 2)])];

  return schemasAt(tool, name).some((schema) => {
    const choices = choicesOf(schema);
    if (choices) return choices.some((choice) => accepts(condition, choice));
    const types = typesOf(tool.schema, schema);
    const admits = (value: Json): boolean =>
      types.size === 0 || types.has(typeof value) || (types.has("integer") && Number.isInteger(value));
    const samples = [...oneOf, ...numbers, true, false].flatMap((value) => [value, String(value)]);
    return [...samples, {}].some((value) => {
      const tests =
        typeof value === "string" && oneOf.length === 0 ? { ...condition, matches: undefined } : condition;
      return admits(value) && accepts(tests, value);
    });
  });
}
