import type { Facts } from "../../core/facts.ts";
import type { Json } from "../../core/json.ts";
import { whyNotJustified, type Justification } from "../../core/justification.ts";
import { getOrInsert } from "../../core/maps.ts";
import { steeredSince } from "../../core/origins.ts";
import { nameMatcher } from "../../core/patterns.ts";
import {
  possibleApprovers,
  type Condition,
  type Need,
  type Policy,
  type Rule,
  type Selector,
} from "../../core/policy.ts";
import { count } from "../../core/words.ts";
import { needsFor } from "./approver-table.ts";
import { allOf, holds, type Truth } from "./conditions.ts";
import { isDuring } from "./during.ts";
import { withOwner } from "./owner.ts";
import { appliesByOrigins } from "./origins.ts";
import { previewResult } from "./previews.ts";
import { isWithin, lackedBy, totalWith } from "./totals.ts";

export interface Verdict {
  decision: Rule["decision"];
  /** For `ask`, all that must be met. For `deny`, the rules that refuse, for their reasons. */
  needs: Need[];
  /** The rules that apply. One that is not `certain` could not be judged. */
  matched: { rule: Rule; certain: boolean }[];
  /** Set while the requester has yet to give a justification that meets all of these. Until then nothing may happen. */
  unjustified?: Justification[];
  /** Set if the call asks only because the model has used up its `max_unasked`. */
  overflow?: boolean;
  /** Set if the call asks only because of another team's rules. */
  onlyForeign?: boolean;
}

/** The whole policy: a pure function of the config and the facts. */
export function decide(policy: Policy, facts: Facts): Verdict {
  const { rules } = policyFor(policy, facts.tool);
  const judgeBy = (some: Rule[], fallback?: Need): Verdict =>
    [facts.requester, ...(facts.editors ?? [])]
      .map((names) => decideFor(names, some, facts, fallback))
      .reduce(stricter);
  const own = judgeBy(
    rules.filter((rule) => !isForeign(rule, facts.agent)),
    facts.readOnly ? undefined : policy.fallback,
  );
  if (own.decision === "deny") return own;
  const guarded = withSafeguards(own, policy, facts);
  // Another team's rules are judged apart, so that they can replace neither the default approvers nor a safeguard.
  const added = judgeBy(rules.filter((rule) => isForeign(rule, facts.agent)).flatMap(onlyTightening));
  const verdict = stricter(guarded, added);
  if (verdict.decision === "deny") return verdict;
  const evaded = evadedLimits(verdict, facts);
  if (evaded.length > 0) return { decision: "deny", needs: evaded, matched: verdict.matched };
  const wanted = verdict.matched.flatMap(({ rule }) => rule.justification ?? []);
  return {
    ...guarded,
    ...verdict,
    needs: verdict.needs.map((need) => withOwner(need, facts.args)),
    unjustified: whyNotJustified(wanted, facts.justification) ? wanted : undefined,
    onlyForeign: (guarded.decision === "allow" && verdict.decision === "ask") || undefined,
  };
}

/** A call that a total cannot count would be a way round a `deny` rule on that total, which no approver may waive. */
function evadedLimits({ matched }: Verdict, facts: Facts): Need[] {
  return matched
    .filter(({ rule }) => rule.decision === "deny")
    .flatMap(({ rule }) =>
      rule.totals.flatMap(({ total }) => {
        const lacked = total.only !== "unasked" && lackedBy(total, facts);
        const reason = `A limit applies to the total \`${total.name}\`, so the call must give ${lacked}.`;
        return lacked ? [{ ...rule.need, reason }] : [];
      }),
    );
}

/** Whether a rule is from an included file that does not own an agent. */
export function isForeign({ ownAgents }: Rule, agent: string): boolean {
  return ownAgents !== undefined && !ownAgents.includes(agent);
}

/** A rule without what could widen a grant, or word a card for its approvers. */
function onlyTightening(rule: Rule): Rule[] {
  if (rule.decision === "allow") return [];
  return [{ ...rule, summary: undefined, need: { ...rule.need, grant: undefined, varies: undefined } }];
}

/** The rules whose conditions on a preview could change the verdict. */
export function rulesToPreview(policy: Policy, facts: Facts): Rule[] {
  const rules = policyFor(policy, facts.tool).rules.filter(
    (rule) =>
      rule.previewWhen &&
      [facts.requester, ...(facts.editors ?? [])].some((names) => applies(rule, names, facts) !== false),
  );
  return rules.length > 0 && decide(policy, facts).decision === "deny" ? [] : rules;
}

type ToolPolicy = Pick<Policy, "rules" | "totals">;
const byTool = new WeakMap<Policy, Map<string, ToolPolicy>>();

/** The rules and totals that name a tool. */
export function policyFor(policy: Policy, tool: string): ToolPolicy {
  const known = getOrInsert(byTool, policy, () => new Map());
  const namesTool = ({ tools }: { tools: string[] }): boolean => nameMatcher(tools)(tool);
  return getOrInsert(known, tool, () => ({
    rules: policy.rules.filter(namesTool),
    totals: policy.totals.filter(namesTool),
  }));
}

/** What a call needs if the rules allow it but it must ask all the same: the usual approvers, or else its requester. */
export function confirmation({ fallback }: Policy, person: string | undefined, reason: string): Need {
  const own = person !== undefined && fallback.selfApproval ? [person] : [];
  return { ...fallback, approvers: fallback.approvers.length > 0 ? fallback.approvers : own, reason };
}

function decideFor(names: string[], rules: Rule[], facts: Facts, fallback?: Need): Verdict {
  const matched = rules.flatMap((rule) => {
    const truth = applies(rule, names, facts);
    const counts = truth === true || (truth === undefined && rule.decision !== "allow");
    return counts ? [{ rule, certain: truth === true }] : [];
  });

  const denials = matched.filter(({ rule, certain }) => rule.decision === "deny" && certain);
  if (denials.length > 0) return { decision: "deny", needs: denials.map(({ rule }) => rule.need), matched };

  // A rule that may not apply cannot replace the default approvers, because it may require less than they do.
  const decided = matched.some(({ certain }) => certain);
  const needs = matched
    .filter(({ rule }) => rule.decision !== "allow")
    .flatMap((match) => needsOf(match, facts));
  if (fallback && !decided && !(needs.length > 0 && covers(needs, [fallback]))) needs.push(fallback);
  return { decision: needs.length > 0 ? "ask" : "allow", needs, matched };
}

function stricter(a: Verdict, b: Verdict): Verdict {
  if (a.decision === "deny") return a;
  if (b.decision === "deny") return b;
  return {
    decision: a.decision === "ask" ? "ask" : b.decision,
    needs: [...a.needs, ...b.needs.filter((need) => !a.needs.some(({ source }) => source === need.source))],
    matched: [...a.matched, ...b.matched.filter(({ rule }) => !a.matched.some((each) => each.rule === rule))],
  };
}

/** Some things ask whatever the rules and grants allow. */
function withSafeguards(verdict: Verdict, policy: Policy, facts: Facts): Verdict {
  const most = policy.maxUnasked[facts.agent] ?? 0;
  const overflow = !facts.readOnly && facts.unasked !== undefined && facts.unasked >= most;
  const allows = verdict.decision === "allow";
  // This is only about rules. `findGrant` checks that a grant was given after the untrusted text.
  const isSteered =
    allows &&
    !facts.readOnly &&
    steeredSince(facts.origins) !== undefined &&
    !verdict.matched.some(({ rule }) => rule.origins);
  const uncounted = policyFor(policy, facts.tool).totals.map((total) => {
    const lacked = lackedBy(total, facts);
    return lacked && `The total \`${total.name}\` cannot count this call, which does not give ${lacked}.`;
  });
  const why = [
    ...uncounted,
    facts.denied &&
      !(allows && facts.readOnly) &&
      "A call of this tool was turned down earlier in this request, so the rest need approval.",
    overflow &&
      `The agent may make ${count(most, "write")} in one request without asking, so the rest need approval.`,
    facts.origins?.outbound &&
      "Outsiders may see this call, and the model wrote part of it after reading their text, and a file or another toolset's results.",
    isSteered &&
      "A rule allows this call, but not after untrusted text, unless the requester typed every argument.",
  ].find((reason) => typeof reason === "string");
  if (!why) return verdict;
  if (allows)
    return { ...verdict, decision: "ask", needs: [confirmation(policy, facts.person, why)], overflow };
  if (!verdict.needs.every(({ grant }) => grant)) return verdict;
  const needs = verdict.needs.map((need) => ({ ...need, reason: `${need.reason} ${why}`, grant: undefined }));
  return { ...verdict, needs, overflow };
}

function applies(rule: Rule, names: string[], facts: Facts): Truth {
  const allows = rule.decision === "allow";
  if (allows && !rule.requesters.only && !names.includes("person")) return false;
  const selected =
    selects(rule.agents, [facts.agent]) &&
    selects(rule.channels, [facts.channel]) &&
    selects(rule.requesters, names) &&
    (!rule.during || isDuring(rule.during, facts.at));
  const byArguments = selected && meets(rule.when, facts.args, allows);
  if (byArguments === false) return false;
  return allOf([
    byArguments,
    appliesByOrigins(rule, facts),
    !rule.previewWhen || meets(rule.previewWhen, previewResult(rule, facts), allows),
    ...rule.totals.map(({ total, bounds }) => isWithin(totalWith(total, facts), bounds)),
  ]);
}

function meets(when: Record<string, Condition>, values: Json | undefined, exact: boolean): Truth {
  if (values === undefined) return undefined;
  return allOf(Object.entries(when).map(([path, condition]) => holds(condition, values, path, exact)));
}

function selects({ only, except }: Selector, names: string[]): boolean {
  return (
    (!only || names.some((name) => only.includes(name))) && !names.some((name) => except?.includes(name))
  );
}

function needsOf({ rule, certain }: Verdict["matched"][number], { args }: Facts): Need[] {
  const why =
    rule.totals.length > 0 || rule.previewWhen || rule.origins
      ? "A value that it tests is missing or cannot be read"
      : "An argument is missing, of another type or too slow to match";
  return needsFor(rule, args).map((need) =>
    certain ? need : { ...need, reason: `${need.reason} (${why}, so the rule may apply.)`, grant: undefined },
  );
}

/** Whether consent given under `granted` is enough for `needed`. */
export function covers(granted: readonly Need[], needed: readonly Need[]): boolean {
  return needed.every((need) =>
    granted.some(
      (old) =>
        old.quorum >= need.quorum &&
        (need.selfApproval || !old.selfApproval) &&
        possibleApprovers(old).every((approver) => possibleApprovers(need).includes(approver)),
    ),
  );
}
