import { stripVTControlCharacters } from "node:util";
import { loadConfig } from "../app/config/load.ts";
import { policyOf } from "../app/policy.ts";
import { nameMatcher } from "../core/patterns.ts";
import type { Rule } from "../core/policy.ts";
import type { Tool } from "../core/tools.ts";
import { usageOf } from "../planners/command/usage.ts";
import type { ConfigOption } from "./lifetime.ts";
import { saveTools } from "./save-tools.ts";
import { withToolbox } from "./with-toolbox.ts";

export async function tools(options: ConfigOption & { save?: boolean }): Promise<void> {
  const config = loadConfig(options.config);
  if (options.save) return withToolbox(config, (toolbox) => saveTools(options.config, config, toolbox));
  const { rules } = policyOf(config.settings);
  await withToolbox(config, (toolbox) => {
    for (const [name, { toolsets }] of Object.entries(config.settings.agents)) {
      const down = toolbox.status().filter((toolset) => toolset.problem && toolsets.includes(toolset.name));
      const lines = [
        ...toolbox.list(toolsets).map((tool) => describe(tool, rules)),
        ...down.map((toolset) => `down   ${toolset.name}: ${toolset.problem}`),
      ];
      const text = [name, ...(lines.length > 0 ? lines : ["no tools"])].join("\n  ");
      console.log(stripVTControlCharacters(config.secrets.maskSecretsAndTokens(text)));
    }
  });
}

function describe(tool: Tool, rules: Rule[]): string {
  const own = rules
    .filter((rule) => nameMatcher(rule.tools)(tool.name))
    .map(({ need, decision }) => `${need.source}: ${decision}`);
  const notes = [...own, ...(tool.readOnly ? [] : [own.length > 0 ? "otherwise asks" : "asks"])];
  return `${tool.readOnly ? "read " : "write"}  ${usageOf(tool)}${notes.length > 0 ? `  (${notes.join("; ")})` : ""}`;
}
