import type { IdFormat } from "../../core/directory.ts";
import { nameMatcher } from "../../core/patterns.ts";
import type { Agent } from "../../core/planner.ts";
import { possibleApprovers, type Need, type Policy, type Rule, type Total } from "../../core/policy.ts";
import type { Catalogue, Tool } from "../../core/tools.ts";
import { didYouMean } from "../../core/words.ts";
import { possibleNeeds } from "./approver-table.ts";
import { checkConditions, checkExist, checkValues, under, type Flaw } from "./check-arguments.ts";
import { choicesOf, invitesOthers, schemasAt } from "./schemas-at.ts";
import { pathsIn } from "./templates.ts";

/** Finds rules that would silently do nothing. Those for a toolset that is down cannot be checked yet. */
export function checkPolicy(
  policy: Policy,
  agents: readonly Agent[],
  catalogue: Catalogue,
  ids: IdFormat,
): Flaw[] {
  const status = catalogue.status();
  const tools = catalogue.list(status.map(({ name }) => name));
  const down = status.filter(({ problem }) => problem).map(({ name }) => name);
  const mayAppear = (pattern: string): boolean => down.some(nameMatcher([pattern.split(".")[0] ?? ""]));
  function named(patterns: string[]): Tool[] {
    const matches = nameMatcher(patterns);
    return tools.filter(({ name }) => matches(name));
  }
  const unmatched = (patterns: string[], path: Flaw["path"]): Flaw[] =>
    patterns
      .filter((pattern) => named([pattern]).length === 0 && !mayAppear(pattern))
      .map((pattern) => ({
        path,
        message: `"${pattern}" names no listed tool.${didYouMean(pattern, tools)}`,
      }));

  function checkRule(rule: Rule): Flaw[] {
    const own = named(rule.tools);
    return [
      ...unmatched(rule.tools, ["tools"]),
      ...checkConditions(rule, own),
      ...checkOtherArguments(rule, own),
      ...Object.entries(rule.origins ?? {}).flatMap(([name, wanted]) => [
        ...checkExist([name], own, ["origins", name]),
        ...unmatched(wanted.filter(isNotRequester), ["origins", name]),
      ]),
      ...checkCounted(rule, own),
      ...checkAgents(rule, own, agents),
      ...(rule.decision === "ask" ? possibleNeeds(rule).flatMap((need) => checkNeed(need, ids)) : []),
      ...(mayAppear(rule.need.preview?.tool ?? "-") ? [] : checkPreview(rule, own, tools)),
    ];
  }
  function checkTotal({ sum, by, tools: patterns }: Total): Flaw[] {
    return [
      ...unmatched(patterns, ["tools"]),
      ...checkExist(sum === undefined ? [] : [sum], named(patterns), ["sum"]),
      ...checkExist(by.filter(isNotRequester), named(patterns), ["by"]),
    ];
  }
  function checkUntrusted(pattern: string): Flaw[] {
    const toolset = status.find(({ name }) => pattern.startsWith(`${name}.`));
    // A toolset that people sign in to has no tools until someone does.
    return toolset && !toolset.personal ? unmatched([pattern], ["toolsets", toolset.name, "untrusted"]) : [];
  }
  return [
    ...policy.rules.flatMap((rule, index) => under(["rules", index], checkRule(rule))),
    ...policy.limits.tools.flatMap((limit, index) => unmatched(limit.tools, ["limits", "tools", index])),
    ...policy.totals.flatMap((total) => under(["totals", total.name], checkTotal(total))),
    ...policy.untrusted.flatMap(checkUntrusted),
    ...checkFallback(policy, tools),
  ];
}

const isNotRequester = (entry: string): boolean => entry !== "requester";

function checkFallback({ rules, fallback }: Policy, tools: readonly Tool[]): Flaw[] {
  if (fallback.approvers.length > 0) return [];
  const always = nameMatcher(rules.filter(isUnconditional).flatMap((rule) => rule.tools));
  const unapprovable = tools.find((tool) => !tool.readOnly && !always(tool.name));
  if (!unapprovable) return [];
  const message = `"${unapprovable.name}" needs approval but has no approvers. Add Slack user ids under approvers, or list it under read_only.`;
  return [{ path: ["approvers"], message }];
}

function isUnconditional(rule: Rule): boolean {
  const { when, totals, origins, during, previewWhen, agents, channels, requesters } = rule;
  return (
    !origins &&
    !rule.ownAgents &&
    !during &&
    !previewWhen &&
    totals.length === 0 &&
    Object.keys(when).length === 0 &&
    [agents, channels, requesters].every(({ only, except }) => !only && !except)
  );
}

function checkNeed(need: Need, ids: IdFormat): Flaw[] {
  if (need.approvers.length === 0)
    return [
      { path: [], message: "This rule asks, but has no approvers. Add approvers to it, or at the top." },
    ];
  const everyone = [...new Set(possibleApprovers(need))];
  if (!everyone.every(ids.isUserId) || everyone.length >= need.quorum) return [];
  const message = `A quorum of ${need.quorum} can never be met by ${everyone.length}. Add approvers, or lower it.`;
  return [{ path: ["quorum"], message }];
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

function checkPreview(rule: Rule, own: Tool[], tools: readonly Tool[]): Flaw[] {
  const { preview } = rule.need;
  if (!preview) return [];
  const reads = tools.filter((tool) => tool.readOnly).map((tool) => tool.name);
  if (!reads.includes(preview.tool)) {
    const message = `A preview must be a tool listed under read_only, and "${preview.tool}" is not.${didYouMean(preview.tool, reads)}`;
    return [{ path: ["preview"], message }];
  }
  const read = tools.filter(({ name }) => name === preview.tool);
  // A tested preview that can never be read would mean that its rule can never be judged.
  const strict = read.filter(({ schema }) => rule.previewWhen && !invitesOthers(schema));
  return [
    ...checkExist(pathsIn(JSON.stringify(preview.args)), own, ["preview"]),
    ...checkExist(Object.keys(preview.args), strict, ["preview", "args"]),
    ...read.flatMap((tool) => checkResult(rule, tool)),
  ];
}

/** Checks what a rule reads from its preview, if the tool says what it returns. */
function checkResult(
  { previewWhen = {}, decision, summary = "" }: Rule,
  { name, resultSchema }: Tool,
): Flaw[] {
  if (!resultSchema) return [];
  const result = [{ name, schema: resultSchema, isResult: true }];
  // A schema describes all the elements of a list alike.
  const shown = pathsIn(summary).flatMap(
    (path) => /^preview\.(.+)/.exec(path)?.[1]?.replace(/\.\d+(?=\.|$)/g, "") ?? [],
  );
  return [
    ...under(["preview"], checkConditions({ when: previewWhen, decision }, result)),
    ...checkExist(shown, result, ["summary"]),
  ];
}

function checkOtherArguments({ summary = "", approverTable, need }: Rule, tools: Tool[]): Flaw[] {
  const shown = pathsIn(summary).filter((path) => !(need.preview && path.startsWith("preview.")));
  const flaws = [
    ...checkExist(shown, tools, ["summary"]),
    ...checkExist(need.varies ?? [], tools, ["varies"]),
  ];
  if (!approverTable) return flaws;
  const { by, table } = approverTable;
  const absent = checkExist([by], tools, ["approvers", "by"]);
  const rows = absent.length > 0 ? [] : Object.keys(table);
  // The keys of a table are text, whatever the argument's type.
  const listing = tools.every((tool) => schemasAt(tool, by).every(choicesOf)) ? tools : [];
  return [...flaws, ...absent, ...checkValues(rows, listing, by, ["approvers", "table"])];
}

/** A rule that tests a total which its tool does not add to would never reach its limit. */
function checkCounted({ totals }: Rule, tools: Tool[]): Flaw[] {
  return totals.flatMap(({ total }) =>
    tools
      .filter(({ name }) => !nameMatcher(total.tools)(name))
      .map(({ name }) => ({
        path: ["totals", total.name],
        message: `"${name}" does not count towards this total. Add it to the total's tools, or take it out of this rule.`,
      })),
  );
}
