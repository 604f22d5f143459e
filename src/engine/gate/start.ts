import type { Approval } from "../../core/approval.ts";
import { nameOf } from "../../core/request.ts";
import type { RunEvent } from "../../core/thread.ts";
import { combine, type Commit } from "../../storage/index.ts";
import { revise } from "../approvals/records.ts";
import { judgedDetail } from "../audit/authority.ts";
import { namesOf } from "../audit/names.ts";
import { audit } from "../audit/record.ts";
import type { EngineDeps } from "../deps.ts";
import type { Start, Subject } from "./ruling.ts";
import { countCall } from "./totals.ts";

/** What puts the start of a call on record: its event, its totals, its running approval and its audit record. */
export async function startRecords(
  deps: EngineDeps,
  { thread, run, call, approval }: Subject,
  start: Start,
): Promise<Commit & { event: RunEvent; running?: Approval }> {
  const { judged, approvers, basis } = start;
  const { tool, fingerprint, facts } = judged;
  const write = !tool.readOnly;
  const names = write ? await namesOf(deps.directory, [facts.person, ...approvers]) : undefined;
  const about = { thread: thread.id, run: run.id, call: call.id, approval: approval?.id, tool: tool.name };
  const record = audit(
    deps.secrets,
    {
      type: "call",
      actor: nameOf(run.request.requester),
      ...about,
      detail: judgedDetail(deps.policy, judged, run),
    },
    { names, fingerprint, basis, approvers, justification: facts.justification },
  );
  const totals = countCall(judged.totals, { approved: approval !== undefined });
  const counted = totals.counted.length > 0 ? totals.counted : undefined;
  const allowedBy = write && !approval ? basis : undefined;
  const running: Approval | undefined = approval && { ...approval, status: "running" };
  return {
    ...combine(totals, start, running && revise(deps, approval, running), { changes: [record] }),
    event: { type: "started", call: call.id, fingerprint, write, allowedBy, counted },
    running,
  };
}
