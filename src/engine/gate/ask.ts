import { approvalsOn, newCardId, type Approval } from "../../core/approval.ts";
import { Circumstances } from "../../core/facts.ts";
import type { Need } from "../../core/policy.ts";
import type { Change } from "../../storage/index.ts";
import { isModelsCall, type Call, type Run, type Thread } from "../../core/thread.ts";
import { clip } from "../../core/words.ts";
import { expiryOf, nextDeadline } from "../approvals/deadlines.ts";
import { fixedArguments } from "../approvals/fixed-arguments.ts";
import { revise } from "../approvals/records.ts";
import { judgedDetail } from "../audit/authority.ts";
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
  const approvals = await Promise.all(
    toAsk.map(async ({ call, ask }, index): Promise<Approval> => {
      const { tool, args, fingerprint } = ask.judged;
      const shown = await previewsAndSummary(
        deps,
        { thread: writer.thread, run, call },
        ask.judged,
        ask.needs,
      );
      const facts = { toolVersion: tool.version, args, fingerprint, needs: ask.needs };
      return {
        ...newApproval(ids[index] ?? "", run, call, facts),
        callVersion: tool.versionFor?.(args),
        ...shown,
        request: quoteFor(deps, writer.thread, run, call),
        circumstances: Circumstances.parse(ask.judged.facts),
        totals: shownTotals(ask.judged.totals, ask.judged),
        fixed: fixedArguments(deps.policy, tool, args, ask.needs),
        again: ask.again,
      };
    }),
  );
  writer.lease.stage(...(await postIntro()));

  const revisions = [
    ...toAsk.flatMap(({ replaces, ask }) =>
      replaces ? [revise(deps, replaces, { ...replaces, status: "replaced", detail: ask.again })] : [],
    ),
    ...approvals.map((approval, index) => {
      const judged = toAsk[index]?.ask.judged;
      return revise(deps, undefined, approval, {
        ...(judged && judgedDetail(deps.policy, judged)),
        ...run.steps.at(-1)?.madeBy,
      });
    }),
  ];
  const deadline = nextDeadline(approvals);
  const { ok } = await writer.commit(
    run,
    approvals.map(({ call, id, fingerprint }) => ({ type: "asked", call, approval: id, fingerprint })),
    revisions.flatMap(({ guards }) => guards),
    [
      ...revisions.flatMap(({ changes }) => changes),
      ...cards.map((card) => toOutbox(writer.thread.id, { kind: "card", card })),
      ...(deadline === undefined ? [] : cards.map((card) => cardMailbox.wake(card, deadline))),
    ],
  );
  return ok;
}

/** The request as it read when the model made the call. An alert's words are ours, and a typed command's are its arguments. */
function quoteFor({ secrets }: EngineDeps, thread: Thread, run: Run, call: Call): string | undefined {
  if (!isModelsCall(run, call) || run.request.requester.kind === "alert") return undefined;
  const passages = Conversation.of(thread).passages(call);
  const { text } = passages.findLast(({ message, by }) => by && message === run.request.id) ?? {};
  // Masked before it is cut, since half a secret is no longer recognised.
  return text ? clip(secrets.maskSecretsAndTokens(text), LONGEST_QUOTE) : undefined;
}

export function newApproval(
  id: string,
  run: Run,
  call: Call,
  facts: Pick<Approval, "toolVersion" | "args" | "fingerprint"> & { needs: Need[] },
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
