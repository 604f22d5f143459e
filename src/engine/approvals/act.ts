import {
  approversOf,
  isUnconfirmed,
  mayVote,
  requestersOf,
  unmetNeeds,
  votersOf,
  votesFor,
  type Act,
  type Approval,
} from "../../core/approval.ts";
import { listed } from "../../core/words.ts";

export interface Actor {
  id: string;
  /** For each of the approval's needs, whether they are among its approvers now. */
  approves: boolean[];
  /** For each need, whether that is not known, because one of its groups cannot be listed now. */
  unchecked: boolean[];
  /** Set if they may not use the bot at all. They then approve nothing. */
  refusal?: Refusal;
}

/** `{U0ALICE}` in a refusal stands for that person or group, for the door to show as it shows people. */
export type Refusal = string;

export const UNCHECKED =
  "Your click did not count, because I could not look up who may approve. Try again; if it persists, run `countersign doctor`.";

/** Applies a person's action to an approval, or says why it is refused. */
export function applyAct(approval: Approval, act: Act, actor: Actor, at: number): Approval | Refusal {
  if (actor.refusal) return actor.refusal;
  const isApprover = actor.approves.includes(true);
  const isRequester = requestersOf(approval).includes(actor.id);
  const approvers = listed(new Set(approval.needs.flatMap(approversOf).map(tag)), "or");
  const by = actor.id;
  const only = (who: string): Refusal => (actor.unchecked.includes(true) ? UNCHECKED : `Only ${who}`);

  if (act.kind === "find") {
    if (approval.status !== "unknown" || approval.finding) return explainStatus(approval);
    if (!isApprover && !isRequester) return only(`${approvers}, or whoever asked, can settle this.`);
    return { ...approval, finding: { by, is: act.is } };
  }
  // Until it starts, an approved call can still be taken back.
  const open = approval.status === "pending" || (approval.status === "approved" && act.kind === "withdraw");
  if (!open) return explainStatus(approval);

  switch (act.kind) {
    case "withdraw":
      return isRequester
        ? { ...approval, status: "withdrawn", by }
        : "Only whoever asked for this can withdraw it.";
    case "edit":
      if (!isApprover && !isRequester) return only(`${approvers}, or whoever asked, can edit this.`);
      return { ...approval, status: "replaced", by, editedArgs: act.args };
    case "deny":
      if (isApprover) return { ...approval, status: "denied", by, detail: act.reason };
      return (
        only(`${approvers} can deny this.`) +
        (isRequester ? " You asked for it, so you can withdraw it." : "")
      );
    case "approve":
      return isApprover ? vote(approval, actor, at) : only(`${approvers} can approve this.`);
  }
}

function vote(approval: Approval, actor: Actor, at: number): Approval | Refusal {
  // An escalation can make someone who has voted an approver for another need too.
  const counts = approval.needs.flatMap((need, index) => {
    const eligible = actor.approves[index] && mayVote(approval, need, actor.id);
    return eligible && !votesFor(approval, index).some(({ by }) => by === actor.id) ? [index] : [];
  });
  if (counts.length === 0) {
    const hasVoted = votersOf(approval).includes(actor.id);
    if (hasVoted && isUnconfirmed(approval)) return { ...approval, status: "approved", approvedAt: at };
    if (actor.unchecked.includes(true)) return UNCHECKED;
    return hasVoted
      ? "You have already approved this. It waits for someone else."
      : "You asked for or edited this call, so someone else must approve it.";
  }
  const voted = { ...approval, votes: [...approval.votes, { by: actor.id, at, needs: counts }] };
  return unmetNeeds(voted).length > 0 ? voted : { ...voted, status: "approved", approvedAt: at };
}

function tag(entry: string): string {
  return `{${entry}}`;
}

function explainStatus(approval: Approval): Refusal {
  const { status, by, finding } = approval;
  const approved = `${listed(votersOf(approval).map(tag))} already approved this`;
  switch (status) {
    case "pending":
      return "This is still waiting for approval.";
    case "approved":
    case "running":
      return `${approved}, and it is under way.`;
    case "done":
      return `${approved}, and it has run.`;
    case "failed":
      return `${approved}, but it failed.`;
    case "unknown":
      return finding
        ? `${tag(finding.by)} has already settled this.`
        : "This was sent, and its outcome is unknown.";
    case "denied":
      return `${tag(by ?? "")} already denied this.`;
    case "expired":
      return "This expired before it was approved. Ask again if it is still needed.";
    case "withdrawn":
      return "This was withdrawn.";
    case "replaced":
      return "A newer card has replaced this one. Use that card.";
  }
}
