import { isPair, isScalar, visit, type Document } from "yaml";
import { loadConfig, type Config } from "../app/config/load.ts";
import type { Catalogue } from "../core/tools.ts";
import { readSavedTools, savedCatalogue } from "./saved-tools.ts";

const DOORS = ["clients", "alert_webhooks"];
const CONNECTION = ["command", "args", "env", "cwd", "url", "a2a", "headers", "auth", "module", "settings"];

/**
 * Loads a config with its tools, for a command that calls none: the saved tools if there are any, or else the servers'.
 * A variable need not be set if it only serves a connection that is not made, so CI needs no production secrets.
 */
export async function withCatalogue<T>(
  file: string,
  use: (config: Config, catalogue: Catalogue, isSaved: boolean) => Promise<T>,
  { needsModel = false } = {},
): Promise<T> {
  const saved = readSavedTools(file);
  const isUnused = ([top = "", name, key = ""]: string[], document: Document): boolean =>
    DOORS.includes(top) ||
    (saved !== undefined && top === "toolsets" && CONNECTION.includes(key)) ||
    // A bundled server lists its tools without reaching anything.
    (key === "settings" && document.hasIn([top, name, "builtin"])) ||
    top === "services" ||
    (!needsModel && (top === "model" || (top === "agents" && key === "model")));
  const config = loadConfig(file, undefined, {
    amend: (document) => giveDefaults(document, (keys) => isUnused(keys, document)),
  });
  if (saved) return use(config, savedCatalogue(config, saved), true);
  const { withToolbox } = await import("./with-toolbox.ts");
  return withToolbox(config, (toolbox) => use(config, toolbox, false));
}

/** The default passes for an address and for a token. No host has a name that ends in `.invalid`. */
function giveDefaults(document: Document, isUnused: (keys: string[]) => boolean): void {
  visit(document, {
    Scalar(role, node, ancestors) {
      if (role === "key" || typeof node.value !== "string" || !node.value.includes("${")) return;
      const keys = ancestors.flatMap((each) =>
        isPair(each) && isScalar(each.key) ? [String(each.key.value)] : [],
      );
      if (!isUnused(keys)) return;
      node.value = node.value.replace(/(?<!\$)\$\{(\w+)\}/g, "${$1:-https://variable-not-set.invalid/$1}");
    },
  });
}
