import { cardOf, unmetNeeds, votersOf, type Approval } from "../../core/approval.ts";
import type { Need } from "../../core/policy.ts";
import { REPLICATE, type Commit } from "../../storage/index.ts";
import { latestCalls, type Call, type CallInRun, type Run, type Thread } from "../../core/thread.ts";
import type { Pause } from "../../core/tools.ts";
import { findGrant } from "../approvals/grants.ts";
import { needsUnder, whyNoApprovers } from "../approvals/needs.ts";
import { checkVotes, whyRequesterGone } from "../approvals/validity.ts";
import type { EngineDeps } from "../deps.ts";
import { traceCall } from "../origins/trace.ts";
import { covers } from "../rules/decide.ts";
import { findPreview, hasChanged } from "../rules/previews.ts";
import { circumstancesOf } from "./circumstances.ts";
import { whyFutile } from "./futile.ts";
import { judge, proposalOf, type Judged } from "./judge.ts";
import { seekJustification } from "./justify.ts";
import { readPreviews } from "./preview.ts";
import { unknownOutcomeOf } from "./unknown-outcomes.ts";

/** An approval is valid for only this long, because what the approver checked may have changed since. */
const APPROVAL_VALID_MS = 15 * 60_000;

/** The approving click has just checked the requester and voters, so a start within this time skips that check. */
const JUST_CHECKED_MS = 1000;

export type Ask = { kind: "ask"; judged: Judged; needs: Need[]; again?: string };

export interface Start extends Commit {
  kind: "start";
  judged: Judged;
  approvers: string[];
  /** What let it through, for the audit. */
  basis: string;
}

/** A call, with its approval if it has one. */
export type Subject = CallInRun & { approval?: Approval };

/** `pause` puts a form to the requester, and `wait` waits for the form of another call. */
export type Ruling =
  | { kind: "refuse"; text: string; judged?: Pick<Judged, "facts" | "verdict"> }
  | { kind: "pause"; pause: Pause }
  | { kind: "wait" }
  | Ask
  | Start;

/**
 * Decides whether a call starts, asks or is refused. An approved call is judged again in full. `optimistic` saves
 * an approved call a read: its start assumes that no outcome of the same call is unknown, and has a guard for that.
 */
export async function ruleOn(
  deps: EngineDeps,
  subject: Subject,
  { optimistic }: { optimistic: boolean },
): Promise<Ruling> {
  const { run, call, approval } = subject;
  const proposal = { ...proposalOf(run, call), circumstances: circumstancesOf(run, call) };
  const judged = await judge(
    deps,
    proposal,
    (needs, args) => readPreviews(deps, subject, needs, args),
    (tool, args) => traceCall(deps, subject, tool, args),
  );
  if ("refusal" in judged) return { kind: "refuse", text: judged.refusal, judged: judged.verdict && judged };
  let ruling = await ruleOnJudged(deps, subject, judged, optimistic && approval !== undefined);
  // A new card must warn of an unknown outcome, and has no guard that would find one.
  if (optimistic && approval && ruling.kind === "ask")
    ruling = await ruleOnJudged(deps, subject, judged, false);
  return ruling.kind === "refuse" ? { ...ruling, judged } : ruling;
}

async function ruleOnJudged(
  deps: EngineDeps,
  { thread, run, call, approval }: Subject,
  judged: Judged,
  optimistic: boolean,
): Promise<Ruling> {
  const { tool, fingerprint, verdict } = judged;
  const { requester } = run.request;
  const waited =
    call.heldAt !== undefined ||
    (approval !== undefined && Date.now() - (approval.approvedAt ?? 0) > JUST_CHECKED_MS);
  if (waited || (!approval && !tool.readOnly)) {
    const gone = await whyRequesterGone(deps, { ...run.request, agent: run.agent }, waited);
    if (gone) return refuse(gone);
  }

  const unknown = await unknownOutcomeOf(deps.store, judged, { assumeNone: optimistic && !waited });
  const start: Start = {
    kind: "start",
    judged,
    approvers: [],
    basis: verdict.matched.map(({ rule }) => rule.need.source).join(", ") || "read_only",
    guards: unknown.unchanged,
    changes: tool.readOnly ? [] : [REPLICATE],
  };
  async function ask(again?: string): Promise<Ruling> {
    const needs = needsUnder(deps.policy, requester, judged, again !== undefined || call.editors.length > 0);
    const text = whyNoApprovers(tool.name, needs) ?? (await whyFutile(deps, judged, needs));
    return text ? refuse(text) : { kind: "ask", judged, needs, again };
  }

  const repeated = !approval && whyRepeated(thread, run, fingerprint);
  if (repeated) return refuse(repeated);
  if (verdict.unjustified) {
    const text = await whyFutile(deps, judged, verdict.needs);
    return text ? refuse(text) : seekJustification(run, call, judged, verdict.unjustified);
  }

  if (approval) {
    const again =
      whyStale(approval, judged, needsUnder(deps.policy, requester, judged), unknown.since) ??
      afterUnknownOutcome(run, approval);
    if (again) return ask(again);
    const checked = waited ? await checkVotes(deps, approval) : undefined;
    const { valid: votes = approval.votes, kept = votes } = checked ?? {};
    if (unmetNeeds({ ...approval, votes: kept }).length > 0)
      return ask("Someone who approved the last card is no longer an approver.");
    if (unmetNeeds({ ...approval, votes }).length > 0)
      return ask("I could not check that those who approved the last card are still approvers.");
    const changes = [...start.changes, ...unknown.clear];
    return { ...start, approvers: votersOf({ ...approval, votes }), basis: "approval", changes };
  }

  if (unknown.since) return ask(OUTCOME_UNKNOWN);
  if (call.editors.length > 0) return ask();
  if (call.heldAt && Date.now() - call.heldAt > APPROVAL_VALID_MS)
    return ask("It waited over 15 minutes while writes were paused.");
  if (verdict.decision === "allow") return start;

  const found = await findGrant(deps, thread, requester, judged);
  if (!found) return ask();
  const { grant, guard } = found;
  return { ...start, approvers: [grant.by], basis: `grant ${grant.id}`, guards: [...start.guards, guard] };
}

function refuse(text: string): Ruling {
  return { kind: "refuse", text };
}

export const ALREADY_WAITING =
  "The same call is already waiting for approval in this thread, so it gets no second card.";

const OUTCOME_UNKNOWN =
  "The same call was sent before, and its outcome is unknown. Check before you approve it again.";

function whyStale(
  approval: Approval,
  { tool, args, fingerprint, facts, verdict }: Judged,
  needs: Need[],
  unknownSince?: number,
): string | undefined {
  const approvedAt = approval.approvedAt ?? 0;
  const sameTool =
    tool.version === approval.toolVersion ||
    (approval.callVersion !== undefined && approval.callVersion === tool.versionFor?.(args));
  if (!sameTool || fingerprint !== approval.fingerprint) {
    return "The tool, or the server behind it, changed while the last card waited.";
  }
  if (facts.previews?.some((now) => hasChanged(findPreview(approval.circumstances?.previews, now), now)))
    return "A value that the rules test in the preview has changed since the last card, or can no longer be read.";
  if (!covers(approval.needs, needs)) {
    const byTotal = verdict.matched.some(
      ({ rule }) => rule.totals.length > 0 && !covers(approval.needs, [rule.need]),
    );
    return byTotal
      ? "With the calls made since the last card, a total now needs more approval than that card had."
      : "The rules changed while the last card waited.";
  }
  if (Date.now() - approvedAt > APPROVAL_VALID_MS)
    return "It was approved over 15 minutes ago, and could not start then.";
  return unknownSince && unknownSince > approval.createdAt ? OUTCOME_UNKNOWN : undefined;
}

/** Calls on one card may depend on each other, so after an unknown outcome the rest need approval again. */
function afterUnknownOutcome(run: Run, { id }: Approval): string | undefined {
  const anyUnknown = latestCalls(run).some(
    ({ approval, outcome }) => approval && cardOf(approval) === cardOf(id) && outcome?.status === "unknown",
  );
  return anyUnknown ? "The outcome of another call on its card is unknown." : undefined;
}

/** Why a call gets no card of its own: the thread has the same one waiting, or people have turned it down. */
function whyRepeated({ open, declined }: Thread, run: Run, fingerprint: string): string | undefined {
  const sameIn = (runs: Run[]): Call[] =>
    runs.flatMap(latestCalls).filter((call) => call.fingerprint === fingerprint);
  if (sameIn([...open]).some(({ state }) => state === "waiting" || state === "approved"))
    return ALREADY_WAITING;
  if (sameIn([...open].filter((other) => other !== run && !other.stopped)).some(({ heldAt }) => heldAt))
    return "The same call is already waiting in this thread for a pause to end, and will not be made twice.";
  if (!declined.has(fingerprint)) return undefined;
  return "This call was turned down. It is not asked again until a person asks for it.";
}
