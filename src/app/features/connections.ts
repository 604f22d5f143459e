import type { Wiring } from "../features.ts";

/** The parts of MCP that need more than a connection: sampling, prompts and people's own accounts. */
export async function addConnections(wiring: Wiring): Promise<void> {
  const { config, toolbox, hooks } = wiring;
  const toolsets = Object.entries(config.settings.toolsets);
  for (const [name, { sampling }] of toolsets) {
    if (!sampling) continue;
    const { samplerFor } = await import("../sampling.ts");
    await toolbox.provide(name, { sample: samplerFor(wiring, name, sampling) });
  }
  if (toolsets.some(([, { prompts }]) => prompts.length > 0)) {
    const { promptCommands } = await import("../prompt-command.ts");
    hooks.commands.push(...promptCommands(wiring));
  }
  if (toolsets.some(([, { auth }]) => auth?.per_user)) {
    const { addAccounts } = await import("../accounts.ts");
    await addAccounts(wiring);
  }
}
