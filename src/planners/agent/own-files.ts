import { ownsResults } from "../../core/ownership.ts";
import type { Run, Thread } from "../../core/thread.ts";
import type { ThreadFiles } from "./thread-files.ts";

/** The shelf without the results of other people's look-ups, which a run may neither read on in nor send. */
export function ownFiles(threadFiles: ThreadFiles, thread: Thread, { request }: Run): ThreadFiles {
  if (threadFiles.size === 0) return threadFiles;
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
  return new Map([...threadFiles].filter(([key]) => !keys.has(key)));
}
