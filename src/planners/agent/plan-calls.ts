import { asText } from "../../core/json.ts";
import type { ModelCall } from "../../core/model.ts";
import type { PlannedCall } from "../../core/thread.ts";
import { clip, didYouMean } from "../../core/words.ts";
import type { Declarations } from "./declarations.ts";
import { FILE_TOOLS, runFileTool, type ThreadFiles } from "./thread-files.ts";
import type { BlobCache } from "./blob-cache.ts";
import { findTools, SEARCH_TOOLS } from "./tool-search.ts";

/** Turns a model's calls into calls for the gate, and answers those of the planner's own tools, which reach no server. */
export async function planCalls(
  calls: ModelCall[],
  declarations: Declarations,
  threadFiles: ThreadFiles,
  blobs: BlobCache,
): Promise<{ calls: PlannedCall[]; found: string[] }> {
  const found = new Set<string>();
  const planned = calls.map(async ({ name, args }): Promise<PlannedCall> => {
    const declared = declarations.get(name);
    if (declared) return { tool: declared.tool.name, args };
    const own = { tool: name, args };
    if (FILE_TOOLS.some((tool) => tool.name === name))
      return { ...own, outcome: await runFileTool(name, args, threadFiles, blobs) };
    if (name === SEARCH_TOOLS) {
      const { names, text } = findTools(declarations, asText(args.query ?? ""));
      for (const each of names) found.add(each);
      return { ...own, outcome: { status: "done", text } };
    }
    const text = `There is no tool \`${clip(name, 100)}\`.${didYouMean(name, [...declarations.keys()])}`;
    return { ...own, outcome: { status: "refused", text } };
  });
  return { calls: await Promise.all(planned), found: [...found] };
}
