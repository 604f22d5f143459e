import { LRUCache } from "lru-cache";
import { nameMatcher } from "../core/patterns.ts";
import type { Scope } from "../core/policy.ts";
import type { Settings } from "./config/schema.ts";

/** `channels` gives the id of each channel that the config names. */
export function scopeOf({ toolsets, agents }: Settings, channels: Scope["channels"] = {}): Scope {
  const entries = Object.entries(toolsets).map(([name, { tools, read_only, resources, prompts, auth }]) => {
    // The reads that the bot itself adds to a toolset.
    const added = [
      ...(resources.length > 0 ? ["list_resources", "read_resource"] : []),
      ...(prompts.length > 0 ? ["get_prompt"] : []),
      ...(auth ? ["connect_account"] : []),
    ];
    return [name, { tools: [...tools, ...added], readOnly: [...read_only, ...added] }];
  });
  return {
    toolsets: Object.fromEntries(entries),
    agents: Object.fromEntries(Object.entries(agents).map(([name, agent]) => [name, agent.toolsets])),
    channels,
  };
}

/** Tells from the config alone whether a tool is a read, a write, or not listed. */
export function toolKinds({ toolsets }: Scope): (tool: string) => "read" | "write" | "none" {
  const known = new LRUCache<string, "read" | "write" | "none">({
    max: 10_000,
    memoMethod(tool) {
      const [, set = "", name = ""] = /^([^.]*)\.(.*)$/s.exec(tool) ?? [];
      const { tools = [], readOnly = [] } = toolsets[set] ?? {};
      if (!nameMatcher(tools)(name)) return "none";
      return nameMatcher(readOnly)(name) ? "read" : "write";
    },
  });
  return (tool) => known.memo(tool);
}
