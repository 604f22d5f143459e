import { Environment, EvaluationError } from "@marcbachmann/cel-js";
import { Problem } from "../../core/errors.ts";
import { isLongInteger } from "../../core/exact-json.ts";
import { asText, isObject, type Json, type JsonObject } from "../../core/json.ts";
import { withTimeLimit } from "../../core/time-limit.ts";

const PLACEHOLDER = /\{\{(.*?)\}\}/gs;

const ARITHMETIC: Record<string, (a: number, b: number) => number> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
};

function newEnvironment(unlistedVariablesAreDyn: boolean): Environment {
  const environment = new Environment({
    unlistedVariablesAreDyn,
    enableOptionalTypes: true,
    homogeneousAggregateLiterals: false,
    limits: { maxAstNodes: 200, maxDepth: 30 },
  });
  // Every number in a result is a double, and CEL alone would refuse `replicas + 1`.
  for (const [sign, apply] of Object.entries(ARITHMETIC)) {
    const mixed = (a: number | bigint, b: number | bigint): number => apply(Number(a), Number(b));
    environment.registerOperator(`double ${sign} int: double`, mixed);
    environment.registerOperator(`int ${sign} double: double`, mixed);
  }
  return environment;
}

const cel = newEnvironment(true);

/** What is wrong with an expression that may use only `names`, if anything is. */
export function faultIn(expression: string, names: ReadonlySet<string>): string | undefined {
  const environment = newEnvironment(false);
  for (const name of names) environment.registerVariable(name, "dyn");
  const { error } = environment.check(expression);
  if (!error) return undefined;
  const hint =
    error.code === "unknown_variable"
      ? `The names here are: ${[...names].join(", ")}.`
      : "Expressions are CEL, as in `errors.percent < 1 && health.healthy`.";
  return `${error.summary}, in \`${expression.trim()}\`. ${hint}`;
}

/** The expressions between `{{` and `}}` anywhere in a value. */
export function expressionsIn(template: Json | undefined): string[] {
  if (typeof template === "string") return [...template.matchAll(PLACEHOLDER)].map(([, inner = ""]) => inner);
  return typeof template === "object" ? Object.values(template ?? {}).flatMap(expressionsIn) : [];
}

/** Undefined if something that it needs is missing or null, so that no data is never taken for a low number, or if it takes too long. */
function evaluate(expression: string, scope: JsonObject): Json | undefined {
  try {
    const run = cel.parse(expression);
    const value = withTimeLimit((): unknown => run(scope)) ?? null;
    const json = JSON.stringify(value, (_, item: unknown) =>
      typeof item === "bigint" ? (isLongInteger(String(item)) ? String : Number)(item) : item,
    );
    return (JSON.parse(json) as Json) ?? undefined;
  } catch (error) {
    if (error instanceof EvaluationError) return undefined;
    throw error;
  }
}

/** Undefined if the condition cannot be evaluated. */
export function holds(condition: string, scope: JsonObject): boolean | undefined {
  const value = evaluate(condition, scope);
  return typeof value === "boolean" ? value : undefined;
}

/** Fills in text for people. A missing value is not an error. */
export function fillText(template: string, scope: JsonObject): string {
  return template.replace(PLACEHOLDER, (_, inner: string) => asText(evaluate(inner, scope) ?? "(no data)"));
}

/** Fills in an argument. A missing value is an error, and a lone placeholder keeps its value's type. */
export function fillValue(template: Json | undefined, scope: JsonObject): Json {
  const required = (expression: string): Json => {
    const value = evaluate(expression, scope);
    if (value !== undefined) return value;
    const label = /^labels\.(\w+)$/.exec(expression.trim())?.[1];
    const fix = label ? ` Start it with \`${label}=…\`, or give the alert that label.` : "";
    throw new Problem("no_value", `\`${expression.trim()}\` has no value.${fix}`);
  };
  if (Array.isArray(template)) return template.map((item) => fillValue(item, scope));
  if (isObject(template))
    return Object.fromEntries(Object.entries(template).map(([key, item]) => [key, fillValue(item, scope)]));
  if (typeof template !== "string") return template ?? null;
  const [first] = expressionsIn(template);
  if (template.trim() === `{{${first}}}`) return required(first ?? "");
  return template.replace(PLACEHOLDER, (_, inner: string) => asText(required(inner)));
}
