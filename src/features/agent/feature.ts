import type { Model } from "../../core/model.ts";
import type { Command, Planner } from "../../core/planner.ts";
import type { Secrets } from "../../core/secrets.ts";
import { isAnswer } from "../../core/thread.ts";
import { AgentPlanner, type AgentSetup } from "../../planners/agent/agent-planner.ts";
import { BlobCache } from "../../planners/agent/blob-cache.ts";
import { ModelWithFallback } from "../../planners/agent/model-with-fallback.ts";
import { UsageTracker } from "../../planners/agent/usage-tracker.ts";
import { withBuiltIns } from "../../planners/command/commands.ts";
import { commandsInstruction, commandsOffered } from "../../planners/command/offered-commands.ts";
import type { Uses } from "../dependencies.ts";
import type { Feature } from "../feature.ts";
import { newCommand, usageCommand } from "./commands.ts";
import { budgetOf, type AgentSettings } from "./config.ts";
import type { UsageDeps } from "./usage-breakdown.ts";

/** In tokens. A model behind a `url` is often a local one, with a far shorter context. */
const SUMMARISE_AFTER = { vendor: 100_000, other: 24_000 };
const MAX_TOOL_CALLS = 200;

interface Deps extends Omit<UsageDeps, "usageTracker">, Uses<"store" | "secrets" | "logger"> {
  /** Those of the other features, for the model to offer. */
  commands: readonly Command[];
}

/** Answers plain words with a model. Without one, `usage` still shows how long approvals wait. */
export function agentFeature(deps: Deps): Feature {
  const { settings, models, commands, store, secrets, logger } = deps;
  const agents = new Map([...models].map(([agent, model]) => [agent, setupOf(settings, agent, model)]));
  const usageTracker = new UsageTracker(store, logger);
  const planner = new AgentPlanner({ agents, usageTracker, blobs: new BlobCache(store), secrets, logger });
  const own = [...(models.size > 0 ? [newCommand] : []), usageCommand({ ...deps, usageTracker })];
  const all = withBuiltIns([...commands, ...own], ({ name }) => models.has(name));
  return {
    planners: [offeringCommands(planner, all, secrets)],
    commands: own,
    // There is nothing to start, but a worker must save its token counts when it stops.
    start: async () => () => usageTracker.save(),
  };
}

function setupOf(settings: AgentSettings, agent: string, model: Model): AgentSetup {
  const own = settings.agents[agent];
  const { url, summarise_after: after, search_tools_above: above } = own?.model ?? settings.model;
  return {
    model: new ModelWithFallback(model, above),
    budget: budgetOf(settings, agent),
    maxToolCalls: own?.max_tool_calls ?? MAX_TOOL_CALLS,
    summariseAfter: after ?? SUMMARISE_AFTER[url ? "other" : "vendor"],
  };
}

/** Tells the model of the commands, and gives a button to each that it suggests. */
function offeringCommands(planner: Planner, commands: readonly Command[], secrets: Secrets): Planner {
  return {
    name: planner.name,
    accepts: (request, agent) => planner.accepts(request, agent),
    async next(context) {
      const { agent, run } = context;
      // A client is outside Slack, and has no buttons.
      if (run.request.requester.kind === "client") return planner.next(context);
      const instruction = `${commandsInstruction(commands, agent)}\n\n${agent.instruction}`;
      const step = await planner.next({ ...context, agent: { ...agent, instruction } });
      const offers = commandsOffered(commands, isAnswer(step) ? (step.text ?? "") : "", context).filter(
        ({ command }) => secrets.maskSecretsAndTokens(command) === command,
      );
      return offers.length > 0 ? { ...step, offers } : step;
    },
  };
}
