import { approvalsOn, cardOf, newCardId, type Approval } from "../../core/approval.ts";
import { latestCalls, type Call, type Run, type RunEvent } from "../../core/thread.ts";
import type { Outcome } from "../../core/tools.ts";
import { needsUnder } from "../approvals/needs.ts";
import { approvalRecord, loadApprovals, revise } from "../approvals/records.ts";
import { excerpt } from "../audit/record.ts";
import { reply, toOutbox } from "../mailboxes.ts";
import type { EngineDeps } from "../deps.ts";
import type { Verdict } from "../rules/decide.ts";
import { keepErasable } from "../threads/erase.ts";
import type { ThreadWriter } from "../threads/writer.ts";
import { newApproval } from "./ask.ts";
import type { Executed } from "./execute.ts";
import { uncount } from "./totals.ts";
import { markUnknown } from "./unknown-outcomes.ts";

export const UNREADABLE_APPROVAL =
  "Its stored approval cannot be read, so it did not run. Ask again. An admin can learn more from `countersign doctor`.";

/** Records how a started call ended. Only the thread's writer changes a running approval, so nothing can race it. */
export async function recordResult(
  deps: EngineDeps,
  writer: ThreadWriter,
  run: Run,
  call: Call,
  { outcome, changes }: Executed,
): Promise<void> {
  const approval = await writer.approvalOf(call);
  writer.record(run, { type: "result", call: call.id, outcome });
  writer.lease.stage(...changes, ...(outcome.status === "refused" ? uncount(call.counted) : []));
  if (approval) {
    const status = outcome.status === "refused" ? "failed" : outcome.status;
    const detail = status === "done" ? undefined : excerpt(deps.secrets, outcome.text, 500);
    writer.lease.stage(...revise(deps, approval, { ...approval, status, detail }).changes);
  }
  if (outcome.status === "unknown") reportUnknownOutcome(deps, writer, run, call, outcome, approval);
  // Blobs are committed now, because the planner may read them. The last write's result can be committed while the
  // planner runs.
  const isLast = latestCalls(run).every(({ state }) => state === "finished");
  if (changes.length > 0 || (call.write && !isLast)) await writer.lease.flush();
  else if (call.write) writer.lease.urgent = true;
}

/** The event for a call that will not be sent. */
export function refusalOf({ id }: Call, text: string): RunEvent & { type: "result" } {
  return { type: "result", call: id, outcome: { status: "refused", text } };
}

/** The result for a call that we stop waiting for, while its server is still working on it. */
export function abandoned({ write }: Call, why: string): Executed {
  return {
    outcome: { status: write ? "unknown" : "failed", text: `It was left unfinished on its server. ${why}` },
    changes: [],
  };
}

function reportUnknownOutcome(
  deps: EngineDeps,
  writer: ThreadWriter,
  run: Run,
  call: Call,
  outcome: Outcome,
  approval?: Approval,
): void {
  const { thread, requester } = run.request;
  const { args, fingerprint = "" } = call;
  const text = `**Outcome unknown.** \`${call.tool}\` was sent, and may or may not have taken effect. ${outcome.text} Check the system, then say what you found on its card. It runs again only if someone approves it anew.`;
  const [id = ""] = approval ? [approval.id] : approvalsOn(newCardId(1));
  writer.lease.stage(...markUnknown(fingerprint, id), reply(run.request, text));
  if (approval) return;

  // A write that a rule allowed has no card yet, and people need one to say what they found.
  const verdict: Verdict = { decision: "allow", needs: [], matched: [] };
  const needs = needsUnder(deps.policy, requester, { args, verdict });
  const card: Approval = {
    ...newApproval(id, run, call, { toolVersion: "", args, fingerprint, needs }),
    status: "unknown",
  };
  writer.lease.stage(
    ...revise(deps, undefined, card).changes,
    ...keepErasable(deps.store, thread, [approvalRecord(id).address.key]),
    toOutbox(thread, { kind: "card", card: cardOf(id) }),
  );
}

/** Records a card's decision in the thread's log. */
export async function recordDecision(deps: EngineDeps, writer: ThreadWriter, id: string): Promise<void> {
  const [approval] = await loadApprovals(deps.store, [id], writer.lease.preloaded);
  if (!approval) return refuseUnreadable(writer, id);
  const call = writer.thread.calls.get(approval.call);
  const run = writer.thread.runs.get(approval.run);
  if (!call?.approval && approval.status === "approved") return withdrawUnknown(deps, writer, approval);
  if (!run || call?.approval !== id || call.state === "finished" || call.state === "running") return;

  writer.approvals.set(id, approval);
  const { status, by, detail, editedArgs } = approval;
  const who = by && (await deps.directory.person(by)).name;
  const decline = (text: string): void =>
    writer.record(
      run,
      { ...refusalOf(call, text), declined: true },
      by ? { names: { [by]: who } } : undefined,
    );
  if (status === "approved") writer.record(run, { type: "approved", call: call.id });
  else if (status === "denied") decline(`${who} denied it.${detail ? ` Their reason: ${detail}` : ""}`);
  else if (status === "withdrawn") decline(who ? `${who} withdrew the request.` : (detail ?? ""));
  else if (status === "expired") decline("Nobody approved it in time.");
  else if (editedArgs && by) writer.record(run, { type: "edited", call: call.id, args: editedArgs, by });
}

/** No call waits for this approval, because the entry that made it wait cannot be read. */
async function withdrawUnknown(deps: EngineDeps, { lease }: ThreadWriter, approval: Approval): Promise<void> {
  const detail = "Part of this thread's stored history cannot be read. Ask again.";
  const { guards, changes } = revise(deps, approval, { ...approval, status: "withdrawn", detail });
  await lease.commit(guards, changes);
}

function refuseUnreadable(writer: ThreadWriter, id: string): void {
  for (const run of writer.thread.open) {
    const call = latestCalls(run).find(({ approval, state }) => approval === id && state === "waiting");
    if (call) writer.record(run, refusalOf(call, UNREADABLE_APPROVAL));
  }
}
