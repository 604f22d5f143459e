import { blob, type Change, type Store } from "../../storage/index.ts";
import type { ThreadEvent } from "../../core/thread.ts";
import { approvalRecord } from "../approvals/records.ts";
import { ThreadCache, threadLog } from "./thread-cache.ts";

/**
 * Erases a thread's log, with the files, long results and approvals that it points to, and returns how many requests
 * it held. While any is `open` nothing is erased, since a card or a call under way could then never be settled.
 */
export function eraseThread(store: Store, id: string): Promise<{ erased: number; open: number }> {
  return store.transact(async (transaction) => {
    const { events, runs, open } = await new ThreadCache(store).read(id);
    if (open.size > 0) return { erased: 0, open: open.size };
    transaction.require(threadLog(id).hasLength(events.length));
    transaction.write(threadLog(id).delete(), ...events.flatMap(deletionsFor));
    return { erased: runs.size, open: 0 };
  });
}

function deletionsFor(event: ThreadEvent): Change[] {
  const deleting = (stored: { key: string }[] = []): Change[] => stored.map(({ key }) => blob(key).delete());
  if (event.type === "request") return deleting(event.files);
  if (event.type === "step") return deleting(event.step.files);
  if (event.type === "asked") return [approvalRecord(event.approval).delete()];
  if (event.type !== "result") return [];
  // A long result is stored under this key, whether the engine or a planner cut it.
  return deleting([{ key: `result:${event.call}` }, ...(event.outcome.files ?? [])]);
}
