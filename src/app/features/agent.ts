import type { Budget, Mind } from "../../planners/agent/index.ts";
import type { Wiring } from "../features.ts";

/** In tokens. A model behind a `url` is often a local one, with a far shorter context. */
const SUMMARISE_AFTER = { gemini: 100_000, other: 24_000 };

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
  const { AgentPlanner, Ledger, LineUp, newCommand, Stock, usageCommand } =
    await import("../../planners/agent/index.ts");

  function budgetOf(agent: string): Budget {
    const { per_run: perRun, per_day: perDay } = { ...settings.budget, ...settings.agents[agent]?.budget };
    return { perRun, perDay };
  }

  const minds = new Map<string, Mind>();
  for (const [agent, model] of models) {
    const {
      url,
      summarise_after: after,
      search_tools_above: above,
    } = settings.agents[agent]?.model ?? settings.model;
    const summariseAfter = after ?? SUMMARISE_AFTER[url ? "other" : "gemini"];
    minds.set(agent, { lineUp: new LineUp(model, above), budget: budgetOf(agent), summariseAfter });
  }
  const ledger = new Ledger(store, logger);
  hooks.planners.push(
    new AgentPlanner({ minds, ledger, stock: new Stock(store, retention), secrets, logger }),
  );
  hooks.commands.push(newCommand, usageCommand(ledger, budgetOf));
  hooks.workers.push(async () => () => ledger.save());
}
