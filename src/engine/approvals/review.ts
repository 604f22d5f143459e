import { approversOf, cardOf, isUnconfirmed, unmetNeeds, type Approval } from "../../core/approval.ts";
import { digest } from "../../core/ids.ts";
import { judge, proposalOf } from "../gate/judge.ts";
import { previewsAndSummary } from "../gate/preview.ts";
import { toOutbox } from "../mailboxes.ts";
import type { EngineDeps } from "../deps.ts";
import { ThreadCache } from "../threads/thread-cache.ts";
import { withCachedLookups } from "./actor.ts";
import { expiryOf } from "./deadlines.ts";
import { fixedArguments } from "./fixed-arguments.ts";
import { presentNeeds } from "./needs.ts";
import { checkVotes, whyRequesterGone } from "./validity.ts";
import type { Update } from "./update.ts";

const VOTES_LOST = "The rules or the approvers changed, so not every earlier approval still counts.";

/** Updates a card's pending approvals to match the current config and people. It never approves one. */
export async function reviewCard(deps: EngineDeps, card: Approval[]): Promise<Update> {
  const fresh = withCachedLookups(deps, { fresh: true });
  const after = await Promise.all(
    card.map(async (each) => withPreviews(deps, each, await reviewOne(fresh, each))),
  );
  const asking = after.find((each, index) => needsReminder(card[index] ?? each, each));
  return {
    after,
    changes: asking && [toOutbox(asking.thread, { kind: "reminder", card: cardOf(asking.id) })],
  };
}

/** Whether a review is likely to change a card, going by cached people. Approvals past their expiry are skipped. */
export async function isOutdated(deps: EngineDeps, card: Approval[]): Promise<boolean> {
  const live = card.filter(({ expiresAt = Infinity }) => expiresAt > Date.now());
  const cached = withCachedLookups(deps, { fresh: false });
  return (await Promise.all(live.map(async (each) => (await reviewOne(cached, each)) !== each))).includes(
    true,
  );
}

async function reviewOne(deps: EngineDeps, approval: Approval): Promise<Approval> {
  if (approval.status !== "pending") return approval;
  const [present, gone] = await Promise.all([
    presentNeeds(deps, approval),
    whyRequesterGone(deps, approval, true),
  ]);
  const refusal = gone ?? present?.refusal;
  if (refusal) return { ...approval, status: "withdrawn", detail: refusal };

  // If the rules cannot be evaluated, the old needs can stay, because the gate will refuse the call.
  const needs = present?.needs ?? approval.needs;
  const { kept } = await checkVotes(deps, approval, needs);
  // Only a click may approve. So if the old votes already meet the new rules, people must vote again.
  const isNewlyMet = !isUnconfirmed(approval) && unmetNeeds({ ...approval, needs, votes: kept }).length === 0;
  const votes = isNewlyMet ? [] : kept;
  const tool = deps.toolbox.find(approval.tool);
  const shown = {
    totals: present ? present.totals : approval.totals,
    fixed: tool ? fixedArguments(deps.policy, tool, approval.args, needs) : approval.fixed,
  };
  if (digest([needs, votes]) === digest([approval.needs, approval.votes])) {
    const isSame = digest(shown) === digest({ totals: approval.totals, fixed: approval.fixed });
    return isSame ? approval : { ...approval, ...shown };
  }
  return {
    ...approval,
    ...shown,
    needs,
    votes,
    again: approval.again ?? (votes.length < approval.votes.length ? VOTES_LOST : undefined),
    expiresAt: expiryOf(approval.createdAt, needs),
    reviewedAt: Date.now(),
  };
}

/** Makes the previews again if the rules now name others. */
async function withPreviews(deps: EngineDeps, before: Approval, after: Approval): Promise<Approval> {
  const named = ({ needs }: Approval): string => digest(needs.flatMap(({ preview }) => preview ?? []));
  if (named(before) === named(after)) return after;
  const thread = await new ThreadCache(deps.store).read(after.thread);
  const [run, call] = [thread.runs.get(after.run), thread.calls.get(after.call)];
  if (!run || !call) return after;
  const judged = await judge(deps, { ...proposalOf(run, call), circumstances: after.circumstances });
  const { needs } = after;
  if (!("refusal" in judged))
    return { ...after, ...(await previewsAndSummary(deps, { thread, run, call }, judged, needs)) };
  const previews = needs.flatMap(({ preview }) =>
    preview ? [{ tool: preview.tool, ok: false, text: judged.refusal }] : [],
  );
  return { ...after, previews };
}

/** Whether a review needs a vote from someone who does not know it. Editing a card notifies nobody. */
function needsReminder(before: Approval, after: Approval): boolean {
  if (after === before || after.status !== "pending") return false;
  const told = unmetNeeds(before).flatMap(approversOf);
  const asked = unmetNeeds(after).flatMap(approversOf);
  return after.votes.length < before.votes.length || asked.some((entry) => !told.includes(entry));
}
