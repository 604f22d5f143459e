import { isUnconfirmed, unmetNeeds, type Approval, type Click } from "../../core/approval.ts";
import { combine } from "../../storage/index.ts";
import { OWNER_ONLY, toolOf } from "../../core/tools.ts";
import { audit } from "../audit/record.ts";
import { markAnswered } from "../gate/unknown-outcomes.ts";
import { notice } from "../mailboxes.ts";
import type { EngineDeps } from "../deps.ts";
import { applyAct, type Refusal } from "./act.ts";
import { actorFor } from "./actor.ts";
import { grantFrom } from "./grants.ts";
import { withPresentNeeds } from "./needs.ts";
import type { Update } from "./update.ts";
import { checkVotes } from "./validity.ts";

const GONE =
  "This card is so old that it is no longer kept, or it cannot be read. Nothing ran because of this click.";

const UNCONFIRMED =
  "Your approval is kept, but I could not check an earlier one, so nothing has run. Press Approve again later, or have one more person approve.";

export function targetsOf({ targets }: Click, card: Approval[]): Approval[] {
  return card.filter(({ id }) => targets.some((target) => id === target || id.startsWith(`${target}.`)));
}

/** What one click makes of a card. Whoever clicked is told of each refusal. */
export async function applyClick(deps: EngineDeps, card: Approval[], click: Click): Promise<Update> {
  const { act, user, at } = click;
  const chosen = targetsOf(click, card);
  const refusals = new Set<Refusal>(chosen.length > 0 ? [] : [GONE]);
  const acted = new Map<string, Approval>();
  const { guards, changes } = combine();

  // "Approve all" applies to those still pending. The others are mentioned only if none is pending.
  const waiting = chosen.filter(({ status }) => status === "pending");
  for (const approval of waiting.length > 0 ? waiting : chosen) {
    const result = await actOn(deps, approval, click);
    if (typeof result === "string") {
      refusals.add(result);
      const { id, thread, tool } = approval;
      const facts = { type: "refused_click", actor: user, thread, approval: id, tool };
      if (approval.status === "pending") changes.push(audit(deps.secrets, facts, { act: act.kind }));
      continue;
    }
    acted.set(result.id, result);
    if (isUnconfirmed(result)) refusals.add(UNCONFIRMED);
    if (act.kind === "find") {
      const answered = await markAnswered(deps.store, result);
      guards.push(...answered.guards);
      changes.push(...answered.changes);
    }
    // A grant skips approval, so only someone whose vote alone meets every need may give one.
    const alone = result.votes.findLast(({ by }) => by === user)?.needs.length === result.needs.length;
    if (act.kind === "approve" && act.grant && alone)
      changes.push(...(await grantFrom(deps, result, user, at)));
  }
  if (refusals.size > 0) changes.push(notice(user, click.place, [...refusals].slice(0, 5).join("\n")));
  return { after: card.map((approval) => acted.get(approval.id) ?? approval), guards, changes };
}

async function actOn(
  deps: EngineDeps,
  stored: Approval,
  { act, user, at }: Click,
): Promise<Approval | Refusal> {
  // Pending approvals have just been reviewed. One with an unknown outcome needs the current approvers too.
  const approval = stored.status === "unknown" ? await withPresentNeeds(deps, stored) : stored;
  const actor = await actorFor(deps, user, approval.needs);
  // The gate would refuse such a call too, but by then the click would have used up its owner's card.
  const steers = act.kind === "edit" || (act.kind === "find" && act.is === "run_again");
  const owner = steers && !actor.refusal && (await toolOf(deps.toolbox, approval))?.owner;
  if (owner && owner !== user) return OWNER_ONLY;
  const result = applyAct(approval, act, actor, at);
  if (typeof result === "string" || result.status !== "approved") return result;
  // The review keeps a vote that cannot be checked, but such a vote must not help to approve.
  const { valid } = await checkVotes(deps, result);
  const isMet = unmetNeeds({ ...result, votes: valid }).length === 0;
  return isMet ? result : { ...result, status: "pending", approvedAt: undefined };
}
