import type { Approval, Click } from "../../core/approval.ts";
import { combine, Conflict, retryOnConflict, type Lease } from "../../storage/index.ts";
import { notice, toOutbox } from "../mailboxes.ts";
import type { EngineDeps } from "../deps.ts";
import { UNCHECKED } from "./act.ts";
import { actorFor, withCachedLookups } from "./actor.ts";
import { applyClick, targetsOf } from "./apply-click.ts";
import { applyDeadlines, nextDeadline } from "./deadlines.ts";
import { endUnreadable, loadCard } from "./records.ts";
import { reviewCard } from "./review.ts";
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
    const fresh = withCachedLookups(deps, { fresh: true });
    if (!giveUp) {
      // Whoever clicked is looked up while the review looks up the others. A failure shows when the click is applied.
      const needs = targetsOf(click, card).flatMap((approval) => approval.needs);
      actorFor(fresh, click.user, needs).catch(() => {});
      await update((now) => reviewCard(fresh, now));
      await update((now) => applyCardDeadlines(lease.id, now, click.at));
    }
    await update(async (now) => {
      const next = giveUp
        ? { after: now, changes: [notice(click.user, click.place, UNCHECKED)] }
        : await applyClick(fresh, now, click);
      return { ...next, ...combine(next, { changes: lease.taking(click) }) };
    });
    lease.resetAttempts();
  }
  await update((now) => applyCardDeadlines(lease.id, now, Date.now()));
  return nextDeadline(card);
}

function applyCardDeadlines(card: string, before: Approval[], now: number): Update {
  const after = before.map((approval) => applyDeadlines(approval, now));
  const rose = (measure: (approval: Approval) => number): boolean =>
    after.some((approval, index) => measure(approval) > measure(before[index] ?? approval));
  const escalated = rose(({ needs }) => needs.filter((need) => need.escalated).length);
  const reminded = rose((approval) => Number(approval.reminded ?? false));
  const kind = escalated ? "escalation" : "reminder";
  return {
    after,
    changes: escalated || reminded ? [toOutbox(after[0]?.thread ?? card, { kind, card })] : [],
  };
}
