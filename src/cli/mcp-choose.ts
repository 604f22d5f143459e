import { chooseTools, type ChosenTools } from "../app/choose-tools.ts";
import { Problem } from "../core/errors.ts";
import { nameMatcher } from "../core/patterns.ts";
import type { Served } from "./open-served.ts";
import type { Tool } from "../doors/gateway/sdk.ts";

export interface Choice {
  tools?: string[];
  allowWrites?: boolean;
}

/** The tools that both the command line and the toolset let through. */
export async function choose(
  { server, toolset }: Served,
  { tools, allowWrites }: Choice,
): Promise<ChosenTools> {
  const patterns = tools?.flatMap((each) => each.split(/[\s,]+/)).filter(Boolean) ?? [];
  const [isAsked, isListed] = [nameMatcher(tools ? patterns : ["*"]), nameMatcher(toolset?.tools ?? ["*"])];
  // With no toolset to say which are reads, the server's annotations are trusted, as it is the operator's own code.
  const isRead = ({ name, annotations }: Tool): boolean =>
    toolset ? nameMatcher(toolset.read_only)(name) : annotations?.readOnlyHint === true;
  const chosen = await chooseTools(
    server,
    (tool) => isAsked(tool.name) && isListed(tool.name) && (allowWrites === true || isRead(tool)),
  );

  const unmet = patterns.find((pattern) => !chosen.served.some(nameMatcher([pattern])));
  if (unmet === undefined && chosen.served.length > 0) return chosen;
  const reads = toolset ? "is under the toolset's `read_only`" : "has `readOnlyHint: true`";
  throw new Problem(
    "no_tools",
    `${unmet ? `"${unmet}" matches no tool that may be served` : "No tool may be served"}. The server has: ${[...chosen.served, ...chosen.withheld].join(", ")}.${allowWrites ? "" : ` Without --allow-writes, a tool is served only if it ${reads}.`}`,
  );
}
