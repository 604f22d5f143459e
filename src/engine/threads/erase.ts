import type { Change, Store } from "../../storage/backend.ts";
import type { ThreadEvent } from "../../core/thread.ts";
import { approvalKey } from "../approvals/records.ts";
import { ThreadCache } from "./thread-cache.ts";

/**
 * Erases a thread's log, with the files, long results and approvals that it points to, and returns how many requests
 * it held. While any is `open` nothing is erased, since a card or a call under way could then never be settled.
 */
export async function eraseThread(store: Store, id: string): Promise<{ erased: number; open: number }> {
  for (;;) {
    const { events, runs, open } = await new ThreadCache(store).read(id);
    if (open.size > 0) return { erased: 0, open: open.size };
    const deletions = events.flatMap(keysIn).map((key): Change => ({ do: "delete", key }));
    const failed = await store.commit(
      [{ is: "entries", log: id, count: events.length }],
      [{ do: "keep", log: id, ttl: 0 }, ...deletions],
    );
    if (!failed) return { erased: runs.size, open: 0 };
  }
}

function keysIn(event: ThreadEvent): string[] {
  const keysOf = (stored: { key: string }[] = []): string[] => stored.map(({ key }) => key);
  if (event.type === "request") return keysOf(event.files);
  if (event.type === "step") return keysOf(event.step.files);
  if (event.type === "asked") return [approvalKey(event.approval)];
  if (event.type !== "result") return [];
  // A long result is stored under this key, whether the engine or a planner cut it.
  return [`result:${event.call}`, ...keysOf(event.outcome.files)];
}
