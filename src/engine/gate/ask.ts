import { approvalsOn, newCardId, type Approval } from "../../core/approval.ts";
import { Circumstances } from "../../core/facts.ts";
import { combine, type Change } from "../../storage/index.ts";
import { isModelsCall, type Call, type CallInRun, type Run, type RunEvent } from "../../core/thread.ts";
import { expiryOf, nextDeadline } from "../approvals/deadlines.ts";
import { fixedArguments } from "../approvals/fixed-arguments.ts";
import { revise } from "../approvals/records.ts";
import { judgedDetail } from "../audit/authority.ts";
import { excerpt } from "../audit/record.ts";
import { cardMailbox, toOutbox } from "../mailboxes.ts";
import type { EngineDeps } from "../deps.ts";
import { Conversation } from "../origins/conversation.ts";
import type { ThreadWriter } from "../threads/writer.ts";
import { previewsAndSummary } from "./preview.ts";
import { shownTotals } from "./totals.ts";
import type { Ask } from "./ruling.ts";

/** A step with more calls than this gets one card for all of them. */
const MOST_SEPARATE_CARDS = 5;
const LONGEST_QUOTE = 500;

export interface CallToAsk {
  call: Call;
  ask: Ask;
  /** The approval that no longer covers the call. */
  replaces?: Approval;
}

/**
 * Creates the approvals for one step's calls, and posts their cards after what `postIntro` posts.
 * Returns false, having changed nothing, if someone got to a replaced approval first.
 */
export async function postCards(
  deps: EngineDeps,
  writer: ThreadWriter,
  run: Run,
  toAsk: CallToAsk[],
  postIntro: () => Promise<Change[]>,
): Promise<boolean> {
  const isShared = toAsk.length > MOST_SEPARATE_CARDS || toAsk.some(({ ask }) => ask.judged.verdict.overflow);
  const cards = isShared ? [newCardId(toAsk.length)] : toAsk.map(() => newCardId(1));
  const ids = cards.flatMap(approvalsOn);
  const { thread } = writer;
  const approvals = await Promise.all(
    toAsk.map(({ call, ask }, index) => approvalFor(deps, { thread, run, call }, ask, ids[index] ?? "")),
  );
  writer.lease.stage(...(await postIntro()));

  const deadline = nextDeadline(approvals);
  const commit = combine(
    ...toAsk.map(
      ({ replaces, ask }) =>
        replaces && revise(deps, replaces, { ...replaces, status: "replaced", detail: ask.again }),
    ),
    ...approvals.map((approval, index) => {
      const judged = toAsk[index]?.ask.judged;
      return revise(deps, undefined, approval, judged && judgedDetail(deps.policy, judged, run));
    }),
    { changes: cards.map((card) => toOutbox(thread.id, { kind: "card", card })) },
    { changes: deadline === undefined ? [] : cards.map((card) => cardMailbox.wake(card, deadline)) },
  );
  const events = approvals.map(({ call, id, fingerprint }): RunEvent => ({
    type: "asked",
    call,
    approval: id,
    fingerprint,
  }));
  return (await writer.commit(run, events, commit)).ok;
}

async function approvalFor(deps: EngineDeps, subject: CallInRun, ask: Ask, id: string): Promise<Approval> {
  const { judged, needs, again } = ask;
  const { tool, args, fingerprint } = judged;
  const shown = await previewsAndSummary(deps, subject, judged, needs);
  return {
    ...newApproval(id, subject.run, subject.call, { toolVersion: tool.version, args, fingerprint, needs }),
    callVersion: tool.versionFor?.(args),
    ...shown,
    request: quoteFor(deps, subject),
    circumstances: Circumstances.parse(judged.facts),
    totals: shownTotals(judged),
    fixed: fixedArguments(deps.policy, tool, args, needs),
    again,
  };
}

/** The request as it read when the model made the call. An alert's words are ours, and a typed command's are its arguments. */
function quoteFor({ secrets }: EngineDeps, { thread, run, call }: CallInRun): string | undefined {
  if (!isModelsCall(run, call) || run.request.requester.kind === "alert") return undefined;
  const passages = Conversation.of(thread).passages(call);
  const { text } = passages.findLast(({ message, by }) => by && message === run.request.id) ?? {};
  return text ? excerpt(secrets, text, LONGEST_QUOTE) : undefined;
}

export function newApproval(
  id: string,
  run: Run,
  call: Call,
  facts: Pick<Approval, "toolVersion" | "args" | "fingerprint" | "needs">,
): Approval {
  const { thread, place, requester } = run.request;
  const createdAt = Date.now();
  return {
    id,
    thread,
    run: run.id,
    call: call.id,
    agent: run.agent,
    place,
    requester,
    editors: call.editors,
    tool: call.tool,
    ...facts,
    previews: [],
    createdAt,
    expiresAt: expiryOf(createdAt, facts.needs),
    status: "pending",
    votes: [],
  };
}
