import type { Prompt, Tool as Definition } from "@modelcontextprotocol/client";
import { digest } from "../../core/ids.ts";
import type { JsonObject } from "../../core/json.ts";
import { nameMatcher } from "../../core/patterns.ts";
import type { Tool } from "../../core/tools.ts";
import type { Listing } from "./listing.ts";
import { builtInTools, type BuiltInTool } from "./built-in-tools.ts";
import type { Filters } from "./spec.ts";

export interface Entry {
  tool: Tool;
  definition: Definition & Pick<Tool, "resultSchema">;
  run?: BuiltInTool["run"];
}

/** What the config lets through of a server's listing. */
export interface Selection {
  /** By the tool's full name. */
  entries: Map<string, Entry>;
  tools: Tool[];
  prompts: Prompt[];
}

/** `reads` names the tools that are reads. `owner` is the person whose account the tools would use. */
export function selectTools(spec: Filters, listing: Listing, reads?: Set<string>, owner?: string): Selection {
  const prompts = only(spec.prompts, listing.prompts);
  const offered: Omit<Entry, "tool">[] = [
    ...only(spec.tools, listing.tools).map((definition) => ({ definition })),
    // Last, so that a server's tool of the same name cannot take the place of one that filters.
    ...builtInTools(spec, prompts),
  ];
  const entries = new Map<string, Entry>();
  for (const { definition, run } of offered) {
    const { name, description = "", inputSchema, resultSchema } = definition;
    const tool: Tool = {
      name: `${spec.name}.${name}`,
      toolset: spec.name,
      description,
      schema: inputSchema as JsonObject,
      resultSchema,
      readOnly: run !== undefined || reads?.has(name) === true,
      version: digest([spec.target, name, description, inputSchema]).slice(0, 24),
      versionFor: (args) => {
        const target = spec.targetOf?.(args);
        return target && digest([target, name, description, withoutDescriptions(inputSchema)]).slice(0, 24);
      },
      owner,
    };
    entries.set(tool.name, { tool, definition, run });
  }
  return { entries, tools: [...entries.values()].map(({ tool }) => tool), prompts };
}

function only<T extends { name: string }>(patterns: string[], items: T[]): T[] {
  const matches = nameMatcher(patterns);
  return items.filter(({ name }) => matches(name));
}

/** An argument's description may list the other targets, and a change to those must not void an approval. */
function withoutDescriptions(schema: object): string {
  return JSON.stringify(schema, (key, value: unknown) =>
    key === "description" && typeof value === "string" ? undefined : value,
  );
}
