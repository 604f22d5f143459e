import { writeFileSync } from "node:fs";
import { builtInTools } from "../adapters/mcp/built-in-tools.ts";
import type { McpToolbox } from "../adapters/mcp/toolbox.ts";
import type { Config } from "../app/config/load.ts";
import { digest } from "../core/ids.ts";
import { mapText } from "../core/json.ts";
import { count } from "../core/words.ts";
import {
  filtersOf,
  readSavedTools,
  savedToolsFile,
  type SavedTools,
  type SavedToolset,
} from "./saved-tools.ts";

/** Each toolset whose tools can be listed now, as it would be saved. */
async function listings({ settings, secrets }: Config, toolbox: McpToolbox): Promise<SavedTools["toolsets"]> {
  const listed: SavedTools["toolsets"] = {};
  for (const { name, problem, personal } of toolbox.status()) {
    const toolset = settings.toolsets[name];
    if (problem || !toolset) continue;
    const prompts = await toolbox.prompts(name, { kind: "client", id: "" });
    const ours = builtInTools(filtersOf(name, toolset), prompts).map(({ definition }) => definition.name);
    const tools = toolbox
      .list([name])
      .map(({ name: full, description, schema, resultSchema }) => ({
        name: full.slice(name.length + 1),
        description,
        inputSchema: schema as SavedToolset["tools"][number]["inputSchema"],
        ...(resultSchema && { resultSchema }),
      }))
      .filter((tool) => !ours.includes(tool.name));
    // Such a server lists its tools only to someone who has signed in.
    if (personal && tools.length === 0) continue;
    const lists = { tools: toolset.tools, read_only: toolset.read_only };
    listed[name] = { lists, ...mapText({ tools, prompts }, secrets.maskConfiguredSecrets) };
  }
  return listed;
}

/** Writes the tools' definitions beside the config. A toolset that cannot be listed keeps what was saved before. */
export async function saveTools(configFile: string, config: Config, toolbox: McpToolbox): Promise<void> {
  const [file, live] = [savedToolsFile(configFile), await listings(config, toolbox)];
  const toolsets: SavedTools["toolsets"] = {};
  for (const { name, problem = "It lists its tools only after a sign-in." } of toolbox.status()) {
    const listing = live[name] ?? readSavedTools(configFile)?.toolsets[name];
    if (listing) toolsets[name] = listing;
    if (live[name]) continue;
    const outcome = listing ? "keeps the tools that were saved before" : "is left out";
    console.error(config.secrets.maskSecretsAndTokens(`${name} ${outcome}: ${problem}`));
  }
  writeFileSync(file, `${JSON.stringify({ version: 1, toolsets } satisfies SavedTools, null, 2)}\n`);
  const saved = Object.values(toolsets).flatMap(({ tools }) => tools);
  console.log(`Saved ${count(saved.length, "tool")} in ${file}. Commit it.`);
}

/** For each toolset that is up and no longer as it was saved, how it differs. Undefined if nothing was saved. */
export async function driftOf(
  configFile: string,
  config: Config,
  toolbox: McpToolbox,
): Promise<{ toolset: string; changes: string[] }[] | undefined> {
  const saved = readSavedTools(configFile);
  if (!saved) return undefined;
  return Object.entries(await listings(config, toolbox))
    .map(([toolset, live]) => ({ toolset, changes: changesBetween(saved.toolsets[toolset], live) }))
    .filter(({ changes }) => changes.length > 0);
}

function changesBetween(saved: SavedToolset | undefined, live: SavedToolset): string[] {
  if (!saved) return ["it has not been saved"];
  const before = new Map(saved.tools.map((tool) => [tool.name, tool]));
  const changed = live.tools.flatMap(({ name, description, inputSchema, resultSchema }) => {
    const old = before.get(name);
    before.delete(name);
    if (!old) return [`${name} is new`];
    if (digest(old.inputSchema) !== digest(inputSchema)) return [`${name} has other arguments`];
    if (digest([old.resultSchema]) !== digest([resultSchema])) return [`${name} has another result`];
    return old.description === description ? [] : [`${name} has another description`];
  });
  return [
    ...changed,
    ...[...before.keys()].map((name) => `${name} is gone`),
    ...(digest(saved.prompts) === digest(live.prompts) ? [] : ["its prompts have changed"]),
  ];
}
