import { isOpen, requestersOf } from "../../core/approval.ts";
import { isAmong, whyRefused, type Person } from "../../core/directory.ts";
import { nameOf, personBehind, type Request } from "../../core/request.ts";
import { latestCalls, runId, type Run } from "../../core/thread.ts";
import { rightsOf } from "../approvals/actor.ts";
import { approverEntries } from "../approvals/needs.ts";
import { loadApprovals } from "../approvals/records.ts";
import { notice, type Stop } from "../mailboxes.ts";
import type { EngineDeps } from "../deps.ts";
import { rejectRequest, waitingRequests } from "./intake.ts";
import type { ThreadWriter } from "./writer.ts";

const NOT_THEIRS = "Only whoever asked, or an admin, can stop this.";
const NOT_AN_APPROVER =
  "A call here is for its approvers to decide, so only someone who could deny it, or an admin, can stop it.";

/** Marks the runs that a Stop applies to, and drops such requests as have not begun. Returns those runs. */
export async function applyStop(deps: EngineDeps, writer: ThreadWriter, stop: Stop): Promise<Run[]> {
  const { by, place } = stop;
  const person = by.kind === "person" ? await deps.directory.person(by.id) : undefined;
  const named = (request: Request): boolean =>
    stop.run ? runId(request) === stop.run : request.at <= stop.at;
  const open = [...writer.thread.open].filter((run) => named(run.request) && !run.stopped);
  const waiting = waitingRequests(writer).filter(({ request }) => named(request));

  const refusals = new Map<Request, string>();
  for (const { request } of [...open, ...waiting]) {
    if (nameOf(request.requester) === nameOf(by)) continue;
    const refusal = person ? await whyNotTheirs(deps, writer, person, request) : NOT_THEIRS;
    if (refusal) refusals.set(request, refusal);
  }
  const runs = open.filter(({ request }) => !refusals.has(request));
  const unstarted = waiting.filter(({ request }) => !refusals.has(request));

  const why = stop.why ?? `Stopped by ${person?.name ?? nameOf(by)}.`;
  for (const run of runs) writer.record(run, { type: "stopped", by: nameOf(by), why });
  for (const message of unstarted) rejectRequest(deps, writer, message, why, { stoppedBy: nameOf(by) });
  const reasons = [...refusals.values()];
  const stoppedAny = runs.length + unstarted.length > 0;
  // Said even if other runs did stop, so that nobody thinks that an alert's pending fix has stopped too.
  const text =
    reasons.find((reason) => reason === NOT_AN_APPROVER) ??
    (stoppedAny ? undefined : (reasons[0] ?? "Nothing is running here."));
  if (person && text) writer.lease.stage(notice(person.id, place, text));
  return runs;
}

/** Why a person may not stop what another requester asked for, if they may not. */
async function whyNotTheirs(
  deps: EngineDeps,
  { thread }: ThreadWriter,
  person: Person,
  request: Request,
): Promise<string | undefined> {
  const { directory, policy, store } = deps;
  const isMember = !whyRefused(person, policy.guests);
  const owner = personBehind(request.requester);
  if (isMember && (owner === person.id || (await isAmong(directory, person.id, policy.admins, true))))
    return undefined;
  if (owner) return NOT_THEIRS;

  // No person owns this run. Stopping it withdraws its cards, which equals denying them, so it takes an approver.
  const run = thread.runs.get(runId(request));
  const calls = run ? latestCalls(run) : [];
  const ids = calls.flatMap(({ approval }) => approval ?? []);
  const cards = (await loadApprovals(store, ids)).filter(isOpen);
  if (cards.length > 0) {
    const { approves } = await rightsOf(deps, person.id, cards);
    const mayEnd = cards.every(
      (card) => approves(card) || (isMember && requestersOf(card).includes(person.id)),
    );
    return mayEnd ? undefined : NOT_AN_APPROVER;
  }
  if (!isMember) return NOT_THEIRS;

  // Stopping a runbook before its card, or a write that `pause` holds, also equals a denial.
  const approvers = approverEntries(policy);
  const acts = request.planner === "runbook" || calls.some(({ heldAt }) => heldAt);
  const isOpenToAll = !acts || approvers.length === 0;
  return isOpenToAll || (await isAmong(directory, person.id, approvers, true)) ? undefined : NOT_AN_APPROVER;
}
