import type { Approval } from "../../core/approval.ts";
import { digest } from "../../core/ids.ts";
import type { JsonObject } from "../../core/json.ts";
import { possibleApprovers, type Need, type Policy } from "../../core/policy.ts";
import { personBehind, type Requester } from "../../core/request.ts";
import { judgementOn, whyForbidden, type JudgeDeps } from "../gate/judge.ts";
import { shownTotals } from "../gate/totals.ts";
import { needsFor, possibleNeeds } from "../rules/approver-table.ts";
import { confirmation, type Verdict } from "../rules/decide.ts";
import { withOwner } from "../rules/owner.ts";

/** Who must approve. For a call that the rules allow, that is the usual approvers, or failing them the requester. */
export function needsUnder(
  policy: Policy,
  requester: Requester,
  { verdict, args }: { verdict: Verdict; args: JsonObject },
  mustConfirm = false,
): Need[] {
  // Another team's approvers cannot stand in for those who confirm an edit, or a call that may have run already.
  if (verdict.decision === "ask" && !(verdict.onlyForeign && mustConfirm)) return verdict.needs;
  const reason = "The rules allow this call, but a person must confirm it this time.";
  return [...verdict.needs, withOwner(confirmation(policy, personBehind(requester), reason), args)];
}

/** The refusal for a call that needs approval but has no approvers. */
export function whyNoApprovers(tool: string, needs: readonly Need[]): string | undefined {
  if (needs.every((need) => need.approvers.length > 0)) return undefined;
  return `\`${tool}\` needs approval, but the config names no \`approvers\`.`;
}

/** What the present config asks of an approval's call, and why it may not run, if so. Nothing if the rules cannot be judged. */
export async function presentNeeds(
  deps: JudgeDeps,
  approval: Approval,
): Promise<(Pick<Approval, "needs" | "totals"> & { refusal?: string }) | undefined> {
  const { policy, toolbox, agents } = deps;
  const { tool, args, agent, place, requester } = approval;
  const readOnly = toolbox.find(tool)?.readOnly ?? false;
  const judgement = await judgementOn(deps, { ...approval, channel: place.channel }, readOnly);
  if ("refusal" in judgement) return undefined;
  const { verdict } = judgement;
  if (verdict.decision === "deny") {
    // The rules now deny the call. Those who would have been asked remain its approvers.
    const asked = verdict.matched.flatMap(({ rule }) =>
      rule.decision === "ask" ? needsFor(rule, args) : [],
    );
    return {
      needs: (asked.length > 0 ? asked : [policy.fallback]).map((need) => withOwner(need, args)),
      refusal: whyForbidden(tool, verdict),
    };
  }
  const mustConfirm = approval.again !== undefined || approval.editors.length > 0;
  const needs = withEscalations(
    approval.needs,
    needsUnder(policy, requester, { verdict, args }, mustConfirm),
  );
  const toolsets = agents.find(({ name }) => name === agent)?.toolsets ?? [];
  const refusal = toolsets.some((toolset) => tool.startsWith(`${toolset}.`))
    ? whyNoApprovers(tool, needs)
    : `The config no longer gives \`${tool}\` to \`${agent}\`.`;
  return { needs, refusal, totals: shownTotals(judgement) };
}

/** An approval with the approvers that the present config gives it, and none if the rules cannot be judged. */
export async function withPresentNeeds(deps: JudgeDeps, approval: Approval): Promise<Approval> {
  return { ...approval, needs: (await presentNeeds(deps, approval))?.needs ?? [] };
}

/** Every user and group that the config names as an approver of anything. */
export function approverEntries({ fallback, rules }: Policy): string[] {
  const needs = [fallback, ...rules.flatMap(possibleNeeds)];
  return [...new Set(needs.flatMap(possibleApprovers))];
}

/** The index of the earlier need that `need` continues, or -1. A rule's number changes when one is added above it. */
export function predecessorOf(need: Need, earlier: readonly Need[]): number {
  const same = earlier.findIndex(({ source, reason }) => source === need.source && reason === need.reason);
  return same >= 0 ? same : earlier.findIndex(({ reason }) => reason === need.reason);
}

/** Keeps a need escalated, unless its `escalate` setting has changed. */
export function withEscalations(earlier: Approval["needs"], needs: readonly Need[]): Approval["needs"] {
  return needs.map((need) => {
    const old = earlier[predecessorOf(need, earlier)];
    return old?.escalated && digest(old.escalate) === digest(need.escalate)
      ? { ...need, escalated: true }
      : need;
  });
}
