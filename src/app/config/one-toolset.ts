import { isMap, isScalar, YAMLMap, type Document } from "yaml";
import { builtinIn } from "./include.ts";
import { loadConfig, type Config } from "./load.ts";

/**
 * A config with only the toolset that has a name, or failing that, the one that is that bundled server.
 * The rest of the file is not read, so it needs no agents, and none of the other variables.
 */
export function loadOneToolset(file: string, name: string): Config {
  return loadConfig(file, undefined, { narrow: (document) => narrow(document, name) });
}

function narrow(document: Document, name: string): void {
  const toolsets = document.get("toolsets");
  const pairs = isMap(toolsets) ? toolsets.items : [];
  const chosen = pairs.find(({ key }) => isScalar(key) && key.value === name) ?? builtinIn(document, name);
  const kept = new YAMLMap();
  if (chosen) kept.items.push(chosen);
  // The least that makes it a valid config. No bot runs on it.
  const include = document.get("include", true) ?? [];
  document.contents = document.createNode({
    include,
    approvers: "@nobody",
    agents: { none: {} },
    toolsets: kept,
  });
}
