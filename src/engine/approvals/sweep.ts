import { setTimeout as sleep } from "node:timers/promises";
import { cardOf } from "../../core/approval.ts";
import { messageOf } from "../../core/errors.ts";
import { cardMailbox } from "../mailboxes.ts";
import type { EngineDeps } from "../deps.ts";
import { endUnreadable, indexes, loadCard } from "./records.ts";
import { isOutdated, reviewCard } from "./review.ts";
import { commitOf } from "./update.ts";

/** A review at start-up is not enough: people leave, and during an upgrade the old config still makes cards. */
const EVERY_MS = 5 * 60_000;

/** Reviews every pending card now and every few minutes, so that cards are correct before anyone clicks. */
export async function keepCardsCurrent(deps: EngineDeps, signal: AbortSignal): Promise<void> {
  const warn = (error: unknown): void => {
    if (!signal.aborted) deps.logger.warn({ cause: messageOf(error) }, "could not review a waiting card");
  };
  while (!signal.aborted) {
    const waiting = await deps.store.members(indexes.pending()).catch(warn);
    for (const card of new Set(waiting?.map(cardOf))) {
      if (signal.aborted) return;
      await bringUpToDate(deps, card).catch(warn);
    }
    await sleep(EVERY_MS, undefined, { signal, ref: false }).catch(() => {});
  }
}

/** This does not go through the card's mailbox, because a process with the old config might take that. */
function bringUpToDate(deps: EngineDeps, id: string): Promise<void> {
  return deps.store.transact(async (transaction) => {
    const card = await loadCard(deps.store, id);
    transaction.write(...(await endUnreadable(deps.store, id, card)));
    if (!(await isOutdated(deps, card))) return;
    const { guards, changes } = commitOf(deps, card, await reviewCard(deps, card));
    transaction.require(...guards);
    // Its deadlines may have moved.
    if (changes.length > 0) transaction.write(...changes, cardMailbox.wake(id, Date.now()));
  });
}
