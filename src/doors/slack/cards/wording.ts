import {
  approversOf,
  isUnconfirmed,
  votesFor,
  type Approval,
  type ApprovalStatus,
} from "../../../core/approval.ts";
import { isRuleId } from "../../../core/policy.ts";
import { personBehind } from "../../../core/request.ts";
import { clip, listed } from "../../../core/words.ts";
import { code, escape } from "../text/wire.ts";

export const STATES: Record<ApprovalStatus, { emoji: string; label: string }> = {
  pending: { emoji: ":lock:", label: "Approval needed" },
  approved: { emoji: ":hourglass_flowing_sand:", label: "Approved" },
  running: { emoji: ":hourglass_flowing_sand:", label: "Running" },
  done: { emoji: ":white_check_mark:", label: "Done" },
  failed: { emoji: ":x:", label: "Failed" },
  unknown: { emoji: ":warning:", label: "Outcome unknown" },
  denied: { emoji: ":no_entry_sign:", label: "Denied" },
  expired: { emoji: ":alarm_clock:", label: "Expired" },
  withdrawn: { emoji: ":wastebasket:", label: "Withdrawn" },
  replaced: { emoji: ":pencil2:", label: "Replaced" },
};

/** Mentions of the users and groups in the lists of approvers. */
export type Mentions = ReadonlyMap<string, string>;

const RESTORED = "Redis has been restored from a backup, so the call may have run since. Check the system.";

const UNCONFIRMED = "An earlier approval could not be checked, so someone must press *Approve* once more.";

const people = (ids: string[]): string => listed([...new Set(ids)].map((id) => `<@${id}>`));

export function headline({ status, tool }: Approval): string {
  return `${STATES[status].emoji} *${STATES[status].label}:* ${code(clip(tool, 200))}`;
}

/** `channel` stands in for the name of the channel. */
export function askedBy(
  { requester, editors, place, agent }: Approval,
  channel = `<#${place.channel}>`,
): string {
  const person = personBehind(requester);
  const who =
    requester.kind === "person"
      ? `<@${requester.id}>`
      : `the ${requester.kind} ${code(requester.id)}${person ? ` of <@${person}>` : ""}`;
  const where = place.direct ? "a direct message" : channel;
  return `Asked by ${who} in ${where}, through ${code(agent)}${editors.length > 0 ? `. Shaped by ${people(editors)}` : ""}`;
}

/** For each need: why it is needed, who can meet it, and how far they have got. */
export function needLines(approval: Approval, mentions: Mentions): string[] {
  const lines = approval.needs.map(
    (need) =>
      `*Why:* ${escape(clip(need.reason, 500))}${isRuleId(need.source) ? ` (rule ${code(need.source)})` : ""}\n${whoCanApprove(approval, need, mentions)}`,
  );
  const warnings = [approval.restored && RESTORED, isUnconfirmed(approval) && UNCONFIRMED];
  return [...warnings.flatMap((warning) => (warning ? `:warning: ${warning}` : [])), ...lines];
}

export function whoCanApprove(
  approval: Approval,
  need: Approval["needs"][number],
  mentions: Mentions,
): string {
  const votes = votesFor(approval, approval.needs.indexOf(need)).map((vote) => vote.by);
  const who = listed(
    approversOf(need).map((entry) => mentions.get(entry) ?? escape(entry)),
    "or",
  );
  const terms = `${need.quorum > 1 ? `${need.quorum} people from ` : ""}${who}${need.selfApproval ? "" : ", other than whoever asked"}`;
  const progress =
    votes.length > 0
      ? `\n*Approved so far:* ${Math.min(votes.length, need.quorum)} of ${need.quorum}, by ${people(votes)}`
      : "";
  return `*Who can approve:* ${terms}${progress}`;
}

/** What became of an approval that no longer waits. */
export function outcomeText({ status, votes, by, editedArgs, finding, restored }: Approval): string {
  const notRun = restored ? RESTORED : "It did not run.";
  const approved =
    votes.length > 0 ? `Approved by ${people(votes.map((vote) => vote.by))}.` : "A rule allowed it.";
  switch (status) {
    case "pending":
      return "It waits for approval.";
    case "approved":
    case "running":
    case "done":
    case "failed":
      return approved;
    case "unknown": {
      const found = {
        happened: "found that it happened",
        did_not_happen: "found that it did not happen",
        run_again: "asked to run it again",
      };
      const next = finding
        ? `<@${finding.by}> ${found[finding.is]}.`
        : "It was sent, but no result came. Check the system, then say what you found.";
      return `${approved} ${next}`;
    }
    case "denied":
      return `Denied by <@${by}>. ${notRun}`;
    case "expired":
      return `Nobody approved it in time. ${notRun}`;
    case "withdrawn":
      return by ? `Withdrawn by <@${by}>. ${notRun}` : notRun;
    case "replaced":
      return `${editedArgs ? `Edited by <@${by}>. ` : ""}${restored ? `${RESTORED} A` : "This version did not run; a"} new card takes its place.`;
  }
}
