import { setTimeout as sleep } from "node:timers/promises";
import { cardOf } from "../../core/approval.ts";
import type { Directory } from "../../core/directory.ts";
import { messageOf, Problem } from "../../core/errors.ts";
import { cardMailbox } from "../mailboxes.ts";
import type { EngineDeps } from "../deps.ts";
import { indexes, loadCard } from "./records.ts";
import { isOutdated, reviewCard } from "./review.ts";
import { commitOf } from "./update.ts";

/** People leave without a restart, and during an upgrade the old config is still making cards. */
const EVERY_MS = 5 * 60_000;

/** Reviews every waiting card now, and again every few minutes, so that none needs a click to be right. */
export async function keepCardsCurrent(given: EngineDeps, signal: AbortSignal): Promise<void> {
  const deps = { ...given, directory: failingOnOutage(given.directory) };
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

/** Not left to the card's mailbox, since a process with the old config might be the one to take it. */
function bringUpToDate(deps: EngineDeps, id: string): Promise<void> {
  return deps.store.transact(async (transaction) => {
    const card = await loadCard(deps.store, id);
    if (!(await isOutdated(deps, card))) return;
    const { guards, changes } = commitOf(deps, card, await reviewCard(deps, card));
    transaction.require(...guards);
    // Its deadlines may have moved.
    if (changes.length > 0) transaction.write(...changes, cardMailbox.wake(id, Date.now()));
  });
}

/** A group that cannot be listed just now, such as whoever is on call, must not cost anyone their vote. */
function failingOnOutage(directory: Directory): Directory {
  return {
    ...directory,
    members: (group, options) =>
      directory.members(group, options).catch((error: unknown) => {
        throw error instanceof Problem && error.code !== "no_group" ? new Error(error.message) : error;
      }),
  };
}
