import { ownsResults } from "../../core/ownership.ts";
import type { Run, Thread } from "../../core/thread.ts";
import type { Shelf } from "./shelf.ts";

/** The shelf without the results of other people's look-ups, which a run may neither read on in nor send. */
export function ownShelf(shelf: Shelf, thread: Thread, { request }: Run): Shelf {
  if (shelf.size === 0) return shelf;
  const others = [...thread.runs.values()].filter((other) => !ownsResults(request, other.request));
  const keys = new Set(
    others
      .flatMap(({ steps }) => steps.flatMap(({ calls }) => calls))
      .flatMap(({ id, outcome }) => [
        `result:${id}`,
        outcome?.whole?.key,
        ...(outcome?.files ?? []).map(({ key }) => key),
      ]),
  );
  return new Map([...shelf].filter(([key]) => !keys.has(key)));
}
