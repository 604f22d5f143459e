import MiniSearch from "minisearch";
import { getOrInsert, groupBy } from "../../core/maps.ts";
import type { Declaration } from "../../core/model.ts";
import { clipLine, count } from "../../core/words.ts";
import type { Declarations } from "./declarations.ts";

export const SEARCH_TOOLS = "search_tools";

const MOST_FOUND = 8;
const LONGEST_QUERY = 300;

const searchTools = new WeakMap<Declarations, Declaration>();
const indexes = new WeakMap<Declarations, MiniSearch>();

/** The tool that is offered when there are too many tools to declare them all. */
export function searchTool(declarations: Declarations): Declaration {
  return getOrInsert(searchTools, declarations, () => {
    const toolsets = [...groupBy(declarations.values(), ({ tool }) => tool.toolset)]
      .map(([name, tools]) => `${name} (${count(tools.length, "tool")})`)
      .join(", ");
    return {
      name: SEARCH_TOOLS,
      description: `Finds tools by keyword, and lets you call them from your next step on. Search before you say that something cannot be done. The toolsets are: ${toolsets}.`,
      schema: {
        type: "object",
        properties: { query: { type: "string", description: "A few words, such as: github list issues" } },
        required: ["query"],
      },
    };
  });
}

/** The names of the best matches, and what the model is told of them. */
export function findTools(declarations: Declarations, query: string): { names: string[]; text: string } {
  const index = getOrInsert(indexes, declarations, () => indexOf(declarations));
  const matches = index.search(query.slice(0, LONGEST_QUERY)).map(({ id }) => String(id));
  const exact = query.trim().replace(".", "__");
  const best = declarations.has(exact) ? [exact, ...matches] : matches;
  const names = [...new Set(best)].slice(0, MOST_FOUND);
  const lines = names.map(
    (name) => `${name}: ${clipLine(declarations.get(name)?.tool.description ?? "", 150)}`,
  );
  return { names, text: lines.join("\n") || "No tool matches. Try other words, or a toolset's name." };
}

function indexOf(declarations: Declarations): MiniSearch {
  const index = new MiniSearch({
    fields: ["name", "description"],
    tokenize: (text) => text.replace(/(?<=[a-z])(?=[A-Z])/g, " ").match(/[\p{L}\p{N}]+/gu) ?? [],
    processTerm: (term) => term.toLowerCase().replace(/(?<=..[^s])s$/, ""),
    searchOptions: { boost: { name: 4 }, prefix: (term) => term.length > 3, fuzzy: 0.15 },
  });
  for (const [id, { tool }] of declarations)
    index.add({ id, name: tool.name, description: tool.description.slice(0, 1000) });
  return index;
}
