import type { IdFormat } from "../../core/directory.ts";
import { isObject, type Json, type JsonObject } from "../../core/json.ts";
import { nameMatcher } from "../../core/patterns.ts";
import type { Agent } from "../../core/planner.ts";
import type { Condition, Need, Policy, Rule } from "../../core/policy.ts";
import { branchesOf, typesOf } from "../../core/schema.ts";
import { parametersOf, type Catalogue, type Tool } from "../../core/tools.ts";
import { didYouMean } from "../../core/words.ts";
import { holds } from "./conditions.ts";

/** A mistake, and where in the config it is. */
export interface Flaw {
  path: (string | number)[];
  message: string;
}

/** Finds rules that would silently do nothing. Those for a toolset that is down cannot be checked yet. */
export function checkPolicy(
  policy: Policy,
  agents: readonly Agent[],
  catalogue: Catalogue,
  ids: IdFormat,
): Flaw[] {
  const status = catalogue.status();
  const tools = catalogue.list(status.map(({ name }) => name));
  const names = tools.map((tool) => tool.name);
  const down = status.filter(({ problem }) => problem).map(({ name }) => name);
  const mayAppear = (pattern: string): boolean => down.some(nameMatcher([pattern.split(".")[0] ?? ""]));
  const unmatched = (patterns: string[], path: Flaw["path"]): Flaw[] =>
    patterns
      .filter((pattern) => !names.some(nameMatcher([pattern])) && !mayAppear(pattern))
      .map((pattern) => ({
        path,
        message: `"${pattern}" names no listed tool.${didYouMean(pattern, names)}`,
      }));

  const ruleFlaws = policy.rules.flatMap((rule, index) => {
    const matches = nameMatcher(rule.tools);
    const own = tools.filter((tool) => matches(tool.name));
    const flaws = [
      ...unmatched(rule.tools, ["tools"]),
      ...own.flatMap((tool) => checkConditions(rule, tool)),
      ...checkAgents(rule, own, agents),
      ...(rule.decision === "ask" ? checkNeed(rule.need, ids) : []),
      ...(mayAppear(rule.need.preview?.tool ?? "-") ? [] : checkPreview(rule.need, own, tools)),
    ];
    return flaws.map(({ path, message }) => ({ path: ["rules", index, ...path], message }));
  });
  const limitFlaws = policy.limits.tools.flatMap((limit, index) =>
    unmatched(limit.tools, ["limits", "tools", index]),
  );
  return [...ruleFlaws, ...limitFlaws, ...checkFallback(policy, tools)];
}

function checkFallback({ rules, fallback }: Policy, tools: readonly Tool[]): Flaw[] {
  if (fallback.approvers.length > 0) return [];
  const always = nameMatcher(rules.filter(isUnconditional).flatMap((rule) => rule.tools));
  const unapprovable = tools.find((tool) => !tool.readOnly && !always(tool.name));
  if (!unapprovable) return [];
  const message = `"${unapprovable.name}" needs approval but has no approvers. Add Slack user ids under approvers, or list it under read_only.`;
  return [{ path: ["approvers"], message }];
}

function isUnconditional({ when, agents, channels, requesters }: Rule): boolean {
  return (
    Object.keys(when).length === 0 &&
    [agents, channels, requesters].every(({ only, except }) => !only && !except)
  );
}

function checkNeed({ approvers, escalate, quorum }: Need, ids: IdFormat): Flaw[] {
  const everyone = [...new Set([...approvers, ...(escalate?.to ?? [])])];
  if (approvers.length === 0)
    return [
      { path: [], message: "This rule asks, but has no approvers. Add approvers to it, or at the top." },
    ];
  if (!everyone.every(ids.isUserId) || everyone.length >= quorum) return [];
  return [
    {
      path: ["quorum"],
      message: `A quorum of ${quorum} can never be met by ${everyone.length}. Add approvers, or lower it.`,
    },
  ];
}

function checkAgents(rule: Rule, tools: Tool[], agents: readonly Agent[]): Flaw[] {
  const { only, except } = rule.agents;
  if (tools.length === 0 || !(only ?? except)) return [];
  const chosen = agents.filter(({ name }) => (only?.includes(name) ?? true) && !except?.includes(name));
  if (chosen.some((agent) => tools.some((tool) => agent.toolsets.includes(tool.toolset)))) return [];
  return [
    { path: ["agents"], message: "None of these agents has this rule's tools, so it can never be met." },
  ];
}

function checkPreview({ preview }: Need, own: Tool[], tools: readonly Tool[]): Flaw[] {
  if (!preview) return [];
  const flaw = (message: string): Flaw[] => [{ path: ["preview"], message }];
  const reads = tools.filter((tool) => tool.readOnly).map((tool) => tool.name);
  if (!reads.includes(preview.tool)) {
    return flaw(
      `A preview must be a tool listed under read_only, and "${preview.tool}" is not.${didYouMean(preview.tool, reads)}`,
    );
  }
  const used = [...JSON.stringify(preview.args).matchAll(PLACEHOLDER)].map(([, name = ""]) => name);
  return own.flatMap((tool) =>
    used.filter((name) => schemasAt(tool, name).length === 0).flatMap((name) => flaw(lacks(tool, name))),
  );
}

export const PLACEHOLDER = /\{\{\s*([\w.-]+)\s*\}\}/g;

function lacks(tool: Tool, path: string): string {
  const names = parametersOf(tool).map(({ name }) => name);
  return `"${tool.name}" has no argument "${path}".${didYouMean(path, names) || ` It has: ${names.join(", ") || "none"}.`}`;
}

function checkConditions(rule: Rule, tool: Tool): Flaw[] {
  return Object.entries(rule.when).flatMap(([path, condition]) => {
    const schemas = schemasAt(tool, path);
    if (schemas.length === 0) return [{ path: ["when", path], message: lacks(tool, path) }];
    const required = parametersOf(tool).some((parameter) => parameter.name === path && parameter.required);
    if (canHold(condition, { tool, schemas, required, exact: rule.decision === "allow" })) return [];
    const message = `No valid "${path}" of "${tool.name}" meets this condition, so the rule can never be met. Check it against the tool's schema.`;
    return [{ path: ["when", path], message }];
  });
}

/** The schemas of the values at a path. Below an object that names no properties, anything may be found. */
function schemasAt(tool: Tool, path: string): JsonObject[] {
  function walk(schema: Json | undefined, rest: string, depth: number): JsonObject[] {
    return branchesOf(tool.schema, schema).flatMap((branch) => {
      if (branch.items) return depth < 32 ? walk(branch.items, rest, depth + 1) : [];
      if (rest === "") return branch.anyOf || branch.oneOf || branch.$ref ? [] : [branch];
      if (!isObject(branch.properties)) return depth > 0 && isOpenObject(branch) ? [{}] : [];
      return Object.entries(branch.properties)
        .filter(([key]) => rest === key || rest.startsWith(`${key}.`))
        .flatMap(([key, inner]) => walk(isObject(inner) ? inner : {}, rest.slice(key.length + 1), depth + 1));
    });
  }
  return walk(tool.schema, path, 0);
}

function isOpenObject({ type, anyOf, oneOf, allOf, $ref }: JsonObject): boolean {
  return (type === undefined || [type].flat().includes("object")) && !(anyOf ?? oneOf ?? allOf ?? $ref);
}

/** Looks for a value that the schema admits and the condition accepts. Any text is assumed to fit a pattern. */
function canHold(
  condition: Condition,
  on: { tool: Tool; schemas: JsonObject[]; required: boolean; exact: boolean },
): boolean {
  const accepts = (tests: Condition, value: Json | undefined): boolean =>
    holds(tests, { value }, "value", on.exact) === true;
  if (condition.present === false) return !on.required && accepts(condition, undefined);
  const { oneOf = [], not = [], gt, gte, lt, lte } = condition;
  const bounds = [gt, gte, lt, lte, ...not].filter((bound) => typeof bound === "number");
  const numbers = [0.5, 0, 1, ...bounds.flatMap((a) => [a - 1, a + 1, ...bounds.map((b) => (a + b) / 2)])];

  return on.schemas.some((schema) => {
    const choices = schema.enum ?? (schema.const === undefined ? undefined : [schema.const]);
    if (Array.isArray(choices)) return choices.some((choice) => accepts(condition, choice));
    const types = typesOf(on.tool.schema, schema);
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
