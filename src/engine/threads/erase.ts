import { blob, defineIndex, type Change, type Store } from "../../storage/index.ts";
import type { ThreadEvent } from "../../core/thread.ts";
import { approvalRecord } from "../approvals/records.ts";
import { ThreadCache, threadLog } from "./thread-cache.ts";

/** The keys of a thread's records that its log does not point to, by when each was listed here. */
const orphans = defineIndex({ key: (thread: string) => `orphans:${thread}`, ttl: "retention" });

/**
 * Erases a thread's log, with the files, long results and approvals that it points to, and returns how many requests
 * it held. While any is `open` nothing is erased, since a card or a call under way could then never be settled.
 */
export function eraseThread(store: Store, id: string): Promise<{ erased: number; open: number }> {
  return store.transact(async (transaction) => {
    const { events, runs, open } = await new ThreadCache(store).read(id);
    if (open.size > 0) return { erased: 0, open: open.size };
    transaction.require(threadLog(id).hasLength(events.length));
    const orphaned = await store.members(orphans(id));
    transaction.write(threadLog(id).delete());
    for (const key of orphaned) transaction.write(orphans(id).remove(key));
    for (const key of [...orphaned, ...events.flatMap(keysIn)]) transaction.write(blob(key).delete());
    return { erased: runs.size, open: 0 };
  });
}

/** Lets `eraseThread` find records that the log does not point to. */
export function keepErasable(
  { retention }: Pick<Store, "retention">,
  thread: string,
  keys: string[],
): Change[] {
  const [index, now] = [orphans(thread), Date.now()];
  return [index.removeBelow(now - retention), ...keys.map((key) => index.add(key, now))];
}

/** The keys of the records that an entry points to. */
export function keysIn(event: ThreadEvent): string[] {
  const keysOf = (files: { key: string }[] = []): string[] => files.map(({ key }) => key);
  if (event.type === "request" || event.type === "note") return keysOf(event.files);
  if (event.type === "step") return keysOf(event.step.files);
  if (event.type === "asked") return [approvalRecord(event.approval).address.key];
  // A long result is stored under this key, whether the engine or a planner cut it.
  return event.type === "result" ? [`result:${event.call}`, ...keysOf(event.outcome.files)] : [];
}
