import type { McpToolbox } from "../../adapters/mcp/toolbox.ts";
import { asText, type JsonObject } from "../../core/json.ts";
import { nameMatcher } from "../../core/patterns.ts";
import type { Catalogue, Tool, Toolbox, ToolReply } from "../../core/tools.ts";
import type { Result } from "./schema.ts";
import { holdsPart } from "./values.ts";

export interface CaseToolbox extends Toolbox, Pick<McpToolbox, "provide" | "prompts"> {
  /** The reads that were called and had no result. */
  unanswered: Set<string>;
}

/** Tools that answer from a case. It is given only their definitions, so it has no way to reach a server. */
export function caseToolbox(catalogue: Catalogue, results: Result[]): CaseToolbox {
  const used = new Set<Result>();

  /** The results that fit a call are given in turn, and the last one from then on. */
  function replyTo(tool: Tool, args: JsonObject): ToolReply {
    const fitting = results.filter(
      (each) => nameMatcher([each.tool])(tool.name) && holdsPart(args, each.with),
    );
    // Of those, only the ones that name the most arguments count, so that a general result can be a default.
    const most = Math.max(...fitting.map((each) => Object.keys(each.with).length));
    const closest = fitting.filter((each) => Object.keys(each.with).length === most);
    const found = closest.find((each) => !used.has(each)) ?? closest.at(-1);
    if (!found && !tool.readOnly) return { status: "done", text: "Done." };
    if (!found) {
      toolbox.unanswered.add(tool.name);
      return { status: "failed", text: "There is no result for this call." };
    }
    used.add(found);
    const { result, text = asText(result), error } = found;
    if (error !== undefined) return { status: "failed", text: error };
    return { status: "done", text, data: typeof result === "object" ? result : undefined };
  }

  const toolbox: CaseToolbox = {
    unanswered: new Set(),
    list: (toolsets) => catalogue.list(toolsets),
    find: (name) => catalogue.find(name),
    status: () => catalogue.status().map((toolset) => ({ ...toolset, signIn: undefined })),
    seenBy: async () => toolbox,
    call: async (tool, args) => replyTo(tool, args),
    check: async () => undefined,
    provide: async () => {},
    prompts: async () => [],
  };
  return toolbox;
}
