import type { Approval, Click } from "../../core/approval.ts";
import { Conflict, retryOnConflict, type Change, type Guard, type Lease } from "../../storage/index.ts";
import { OWNER_ONLY, toolOf } from "../../core/tools.ts";
import { audit } from "../audit/record.ts";
import { markAnswered } from "../gate/unknown-outcomes.ts";
import { notice, toOutbox } from "../mailboxes.ts";
import type { EngineDeps } from "../deps.ts";
import { applyAct, type Refusal } from "./act.ts";
import { actorFor } from "./actor.ts";
import { applyDeadlines, nextDeadline } from "./deadlines.ts";
import { grantFrom } from "./grants.ts";
import { withPresentNeeds } from "./needs.ts";
import { endUnreadable, loadCard } from "./records.ts";
import { reviewCard, withCachedLookups } from "./review.ts";
import { commitOf, type Update } from "./update.ts";

const MOST_ATTEMPTS = 4;

/** The handler of a card's mailbox. Applies its clicks in order, and its deadlines. */
export async function settleClicks(deps: EngineDeps, lease: Lease<Click>): Promise<number | undefined> {
  let card = await loadCard(deps.store, lease.id, lease.preloaded);
  lease.stage(...(await endUnreadable(deps.store, lease.id, card)));

  /** Commits a change. If the thread changed an approval meanwhile, the change is computed again. */
  function update(change: (card: Approval[]) => Promise<Update> | Update): Promise<void> {
    return retryOnConflict(async (attempt) => {
      if (attempt > 1) card = await loadCard(deps.store, lease.id);
      const next = await change(card);
      const { guards, changes } = commitOf(deps, card, next);
      if (changes.length === 0) return;
      if (!(await lease.commit(guards, changes)).ok) throw new Conflict();
      card = next.after;
    });
  }

  for (const click of lease.messages) {
    if (lease.ending.aborted) return undefined;
    await update((now) => applyCardDeadlines(lease.id, now, click.at));
    const giveUp = lease.attempt > MOST_ATTEMPTS;
    const fresh = { ...deps, directory: withCachedLookups(deps.directory, true) };
    if (!giveUp) {
      // Whoever clicked is looked up while the review looks up the others. A failure shows when the click is applied.
      actorFor(fresh, click.user, targetsOf(click, card)).catch(() => {});
      await update((now) => reviewCard(fresh, now));
      await update((now) => applyCardDeadlines(lease.id, now, click.at));
    }
    const refuse = (now: Approval[]): Update => ({
      after: now,
      extra: [notice(click.user, click.place, UNCHECKED)],
    });
    await update(async (now) => {
      const next = giveUp ? refuse(now) : await applyClick(fresh, now, click);
      return { ...next, extra: [...next.extra, ...lease.taking(click)] };
    });
    lease.resetAttempts();
  }
  await update((now) => applyCardDeadlines(lease.id, now, Date.now()));
  return nextDeadline(card);
}

const UNCHECKED =
  "Your click did not count, because I could not look up who may approve. Try again; if it persists, run `countersign doctor`.";

function applyCardDeadlines(card: string, before: Approval[], now: number): Update {
  const after = before.map((approval) => applyDeadlines(approval, now));
  const rose = (measure: (approval: Approval) => number): boolean =>
    after.some((approval, index) => measure(approval) > measure(before[index] ?? approval));
  const escalated = rose(({ needs }) => needs.filter((need) => need.escalated).length);
  const reminded = rose((approval) => Number(approval.reminded ?? false));
  const kind = escalated ? "escalation" : "reminder";
  return { after, extra: escalated || reminded ? [toOutbox(after[0]?.thread ?? card, { kind, card })] : [] };
}

/** The gate would refuse such a call too, but by then the click would have used up its owner's card. */
async function whyOwnerOnly(
  { toolbox }: EngineDeps,
  approval: Approval,
  { act, user }: Click,
): Promise<Refusal | undefined> {
  const steers = act.kind === "edit" || (act.kind === "find" && act.is === "run_again");
  const owner = steers && (await toolOf(toolbox, approval))?.owner;
  return owner && owner !== user ? OWNER_ONLY : undefined;
}

function targetsOf({ targets }: Click, card: Approval[]): Approval[] {
  return card.filter(({ id }) => targets.some((target) => id === target || id.startsWith(`${target}.`)));
}

async function applyClick(deps: EngineDeps, card: Approval[], click: Click): Promise<Update> {
  const { act, user, at } = click;
  const chosen = await Promise.all(
    targetsOf(click, card)
      // Pending approvals have just been reviewed. One with an unknown outcome needs the current approvers too.
      .map(async (approval) => (approval.status === "unknown" ? withPresentNeeds(deps, approval) : approval)),
  );
  const actorOn = await actorFor(deps, user, chosen);
  const refusals = new Set<Refusal>(
    chosen.length > 0
      ? []
      : [
          "This card is so old that it is no longer kept, or it cannot be read. Nothing ran because of this click.",
        ],
  );
  const extra: Change[] = [];
  const guards: Guard[] = [];

  // "Approve all" applies to those still pending. The others are mentioned only if none is pending.
  const waiting = chosen.filter(({ status }) => status === "pending");
  const acted = new Map<string, Approval>();
  for (const approval of waiting.length > 0 ? waiting : chosen) {
    const actor = actorOn(approval);
    const result =
      typeof actor === "string"
        ? actor
        : ((await whyOwnerOnly(deps, approval, click)) ?? applyAct(approval, act, actor, at));
    if (typeof result === "string") {
      refusals.add(result);
      const { id, thread, tool } = approval;
      if (approval.status === "pending") {
        extra.push(
          audit(deps.secrets, {
            type: "refused_click",
            actor: user,
            thread,
            approval: id,
            tool,
            detail: { act: act.kind },
          }),
        );
      }
      continue;
    }
    acted.set(result.id, result);
    if (act.kind === "find") {
      const { guard, changes } = await markAnswered(deps.store, result);
      guards.push(guard);
      extra.push(...changes);
    }
    // A grant skips approval, so only someone whose vote alone meets every need may give one.
    const alone = result.votes.at(-1)?.needs.length === result.needs.length;
    if (act.kind === "approve" && act.grant && alone)
      extra.push(...(await grantFrom(deps, result, user, at)));
  }
  if (refusals.size > 0) extra.push(notice(user, click.place, [...refusals].slice(0, 5).join("\n")));
  return { after: card.map((approval) => acted.get(approval.id) ?? approval), extra, guards };
}
