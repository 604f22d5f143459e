import { getOrInsert } from "../../core/maps.ts";
import type { Catalogue, Tool } from "../../core/tools.ts";

/** A fixed set of tools. Without `seenBy`, every requester is offered the same. */
export function catalogueOf(
  tools: Tool[],
  status: Catalogue["status"],
  seenBy?: Catalogue["seenBy"],
): Catalogue {
  const sorted = tools.toSorted((a, b) => (a.name < b.name ? -1 : 1));
  const byName = new Map(sorted.map((tool) => [tool.name, tool]));
  const lists = new Map<string, Tool[]>();
  const catalogue: Catalogue = {
    list: (toolsets) =>
      getOrInsert(lists, toolsets.join(), () => sorted.filter((tool) => toolsets.includes(tool.toolset))),
    find: (name) => byName.get(name),
    status,
    seenBy: seenBy ?? (async () => catalogue),
  };
  return catalogue;
}
