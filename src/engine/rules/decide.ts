import type { JsonObject } from "../../core/json.ts";
import type { Need, Rule, Selector } from "../../core/policy.ts";
import { allOf, holds, type Truth } from "./conditions.ts";

export interface CallFacts {
  readOnly: boolean;
  args: JsonObject;
  agent: string;
  channel: string;
  /** Every name that the requester goes by: its own, its kind, and its groups. */
  requester: string[];
}

export interface Verdict {
  decision: Rule["decision"];
  /** For `ask`, all that must be met. For `deny`, the rules that refuse, for their reasons. */
  needs: Need[];
  /** The rules that apply. One that is not `certain` could not be judged. */
  matched: { rule: Rule; certain: boolean }[];
}

/** The whole policy. `rules` are those that name the tool. */
export function decide(rules: readonly Rule[], fallback: Need, facts: CallFacts): Verdict {
  const matched = rules.flatMap((rule) => {
    const truth = applies(rule, facts);
    const counts = truth === true || (truth === undefined && rule.decision !== "allow");
    return counts ? [{ rule, certain: truth === true }] : [];
  });

  const denials = matched.filter(({ rule, certain }) => rule.decision === "deny" && certain);
  if (denials.length > 0) return { decision: "deny", needs: denials.map(({ rule }) => rule.need), matched };

  // A rule that may not apply cannot replace the default approvers, because it may require less than they do.
  const decided = facts.readOnly || matched.some(({ certain }) => certain);
  const needs = matched.filter(({ rule }) => rule.decision !== "allow").map(needOf);
  if (!decided && !(needs.length > 0 && covers(needs, [fallback]))) needs.push(fallback);
  return { decision: needs.length > 0 ? "ask" : "allow", needs, matched };
}

function applies(rule: Rule, { args, agent, channel, requester }: CallFacts): Truth {
  const allows = rule.decision === "allow";
  if (allows && !rule.requesters.only && !requester.includes("person")) return false;
  const selected =
    selects(rule.agents, [agent]) && selects(rule.channels, [channel]) && selects(rule.requesters, requester);
  return (
    selected &&
    allOf(Object.entries(rule.when).map(([path, condition]) => holds(condition, args, path, allows)))
  );
}

function selects({ only, except }: Selector, names: string[]): boolean {
  return (
    (!only || names.some((name) => only.includes(name))) && !names.some((name) => except?.includes(name))
  );
}

function needOf({ rule, certain }: Verdict["matched"][number]): Need {
  if (certain) return rule.need;
  const reason = `${rule.need.reason} (An argument is missing, of another type or too slow to match, so the rule may apply.)`;
  return { ...rule.need, reason, grant: undefined };
}

/** Whether consent given under `granted` is enough for `needed`. */
export function covers(granted: readonly Need[], needed: readonly Need[]): boolean {
  const everyone = (need: Need): string[] => [...need.approvers, ...(need.escalate?.to ?? [])];
  return needed.every((need) =>
    granted.some(
      (old) =>
        old.quorum >= need.quorum &&
        (need.selfApproval || !old.selfApproval) &&
        everyone(old).every((approver) => everyone(need).includes(approver)),
    ),
  );
}
