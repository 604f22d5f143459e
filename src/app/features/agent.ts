import type { AgentSetup } from "../../planners/agent/index.ts";
import type { Wiring } from "../features.ts";
import { budgetOf } from "../models.ts";

/** In tokens. A model behind a `url` is often a local one, with a far shorter context. */
const SUMMARISE_AFTER = { gemini: 100_000, other: 24_000 };
const MAX_TOOL_CALLS = 200;

export async function addAgent({
  config: { settings },
  hooks,
  models,
  store,
  retention,
  secrets,
  logger,
}: Wiring): Promise<void> {
  if (models.size === 0) return;
  const { AgentPlanner, UsageTracker, ModelWithFallback, newCommand, BlobCache, usageCommand } =
    await import("../../planners/agent/index.ts");

  const minds = new Map<string, AgentSetup>();
  for (const [agent, model] of models) {
    const {
      url,
      summarise_after: after,
      search_tools_above: above,
    } = settings.agents[agent]?.model ?? settings.model;
    const summariseAfter = after ?? SUMMARISE_AFTER[url ? "other" : "gemini"];
    const maxToolCalls = settings.agents[agent]?.max_tool_calls ?? MAX_TOOL_CALLS;
    minds.set(agent, {
      model: new ModelWithFallback(model, above),
      budget: budgetOf(settings, agent),
      maxToolCalls,
      summariseAfter,
    });
  }
  const ledger = new UsageTracker(store, logger);
  hooks.planners.push(
    new AgentPlanner({ minds, ledger, stock: new BlobCache(store, retention), secrets, logger }),
  );
  hooks.commands.push(
    newCommand,
    usageCommand(ledger, (agent) => budgetOf(settings, agent)),
  );
  hooks.workers.push(async () => () => ledger.save());
}
