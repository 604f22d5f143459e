import { existsSync, readFileSync } from "node:fs";
import { format, parse } from "node:path";
import { z } from "zod";
import { catalogueOf } from "../adapters/mcp/catalogue.ts";
import { Listing } from "../adapters/mcp/listing.ts";
import { selectTools } from "../adapters/mcp/selection.ts";
import type { Filters } from "../adapters/mcp/spec.ts";
import type { Config } from "../app/config/load.ts";
import type { ToolsetConfig } from "../app/config/toolsets.ts";
import { agentsOf, policyOf } from "../app/policy.ts";
import { messageOf, Problem } from "../core/errors.ts";
import { nameMatcher } from "../core/patterns.ts";
import type { Catalogue, Tool } from "../core/tools.ts";
import { didYouMean } from "../core/words.ts";
import { SLACK_IDS } from "../doors/slack/ids.ts";
import type { Flaw } from "../engine/rules/check-arguments.ts";
import { checkPolicy } from "../engine/rules/check-rules.ts";

export const SAVE = "Run `countersign tools --save`.";

/** What the config let through of one server. Which tools are reads is not saved, so a change to that is tested. */
const SavedToolset = Listing.extend({
  /** The config's lists at the time, which the server was known to fit. */
  lists: z.object({ tools: z.array(z.string()), read_only: z.array(z.string()) }),
});
export type SavedToolset = z.infer<typeof SavedToolset>;

const SavedTools = z.object({ version: z.literal(1), toolsets: z.record(z.string(), SavedToolset) });
export type SavedTools = z.infer<typeof SavedTools>;

/** A file that belongs to a config: `countersign.yml` has `countersign.tools.json`. */
export function besideConfig(config: string, ending: string): string {
  const { dir, name } = parse(config);
  return format({ dir, base: `${name}.${ending}` });
}

export const savedToolsFile = (config: string): string => besideConfig(config, "tools.json");

export function readSavedTools(config: string): SavedTools | undefined {
  const file = savedToolsFile(config);
  if (!existsSync(file)) return undefined;
  try {
    return SavedTools.parse(JSON.parse(new TextDecoder().decode(readFileSync(file))));
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    throw new Problem("bad_saved_tools", `Cannot read ${file}: ${cause}\nDelete it. ${SAVE}`);
  }
}

export function filtersOf(name: string, { tools, prompts, resources, auth }: ToolsetConfig): Filters {
  const remote = auth?.per_user && ({ credential: "per_user" } as const);
  return { name, target: "saved", tools, prompts, resources, remote };
}

/** The saved tools, as this config would offer them. The rules are checked against them, as at the bot's start. */
export function savedCatalogue({ settings, reject }: Config, saved: SavedTools): Catalogue {
  const toolsets = Object.entries(settings.toolsets).map(([name, toolset]) => ({
    name,
    toolset,
    listing: saved.toolsets[name],
  }));
  reject(toolsets.flatMap(({ name, toolset, listing }) => unsavedIn(name, toolset, listing)));
  const catalogue: Catalogue = catalogueOf(
    toolsets.flatMap(({ name, toolset, listing }) => (listing ? toolsOf(name, toolset, listing) : [])),
    () =>
      toolsets.map(({ name, listing }) => ({
        name,
        tools: catalogue.list([name]).length,
        problem: listing ? undefined : `Its tools have not been saved. ${SAVE}`,
      })),
  );
  reject(checkPolicy(policyOf(settings), agentsOf(settings), catalogue, SLACK_IDS));
  return catalogue;
}

function toolsOf(name: string, toolset: ToolsetConfig, listing: Listing): Tool[] {
  const reads = new Set(listing.tools.map((tool) => tool.name).filter(nameMatcher(toolset.read_only)));
  return selectTools(filtersOf(name, toolset), listing, reads).tools;
}

/** What the config now asks of a server that the file cannot answer. */
function unsavedIn(name: string, toolset: ToolsetConfig, saved: SavedToolset | undefined): Flaw[] {
  if (!saved) {
    const mayBeAbsent = toolset.optional || toolset.auth?.per_user;
    return mayBeAbsent
      ? []
      : [{ path: ["toolsets", name], message: `Its tools have not been saved. ${SAVE}` }];
  }
  const names = saved.tools.map((tool) => tool.name);
  const isKnown = {
    // A new pattern may match tools that the old ones kept out of the file.
    tools: (entry: string) =>
      names.includes(entry) || (saved.lists.tools.includes("*") && names.some(nameMatcher([entry]))),
    read_only: (entry: string) => names.some(nameMatcher([entry])),
  };
  return (["tools", "read_only"] as const).flatMap((key) =>
    toolset[key]
      .filter((entry) => !saved.lists[key].includes(entry) && !isKnown[key](entry))
      .map((entry) => ({
        path: ["toolsets", name, key],
        message: `"${entry}" is not among the saved tools.${didYouMean(entry, names)} ${SAVE}`,
      })),
  );
}
