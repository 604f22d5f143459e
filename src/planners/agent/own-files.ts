import { ownsResults } from "../../core/ownership.ts";
import { allCalls, type Run, type Thread } from "../../core/thread.ts";
import type { ThreadFiles } from "./thread-files.ts";

/** The thread's files without the results of other people's calls, which this run may not read or send. */
export function ownFiles(threadFiles: ThreadFiles, thread: Thread, { request }: Run): ThreadFiles {
  if (threadFiles.size === 0) return threadFiles;
  const others = [...thread.runs.values()].filter((other) => !ownsResults(request, other.request));
  const keys = new Set(
    others
      .flatMap(allCalls)
      .flatMap(({ id, outcome }) => [
        `result:${id}`,
        outcome?.whole?.key,
        ...(outcome?.files ?? []).map(({ key }) => key),
      ]),
  );
  return new Map([...threadFiles].filter(([key]) => !keys.has(key)));
}
