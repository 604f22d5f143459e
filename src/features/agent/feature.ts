import type { Logger } from "../../core/logger.ts";
import type { Model } from "../../core/model.ts";
import type { Planner } from "../../core/planner.ts";
import type { Secrets } from "../../core/secrets.ts";
import {
  AgentPlanner,
  BlobCache,
  ModelWithFallback,
  newCommand,
  usageCommand,
  UsageTracker,
  type AgentSetup,
} from "../../planners/agent/index.ts";
import type { Store } from "../../storage/index.ts";
import type { Feature } from "../feature.ts";
import { budgetOf, type AgentSettings } from "./config.ts";

/** In tokens. A model behind a `url` is often a local one, with a far shorter context. */
const SUMMARISE_AFTER = { vendor: 100_000, other: 24_000 };
const MAX_TOOL_CALLS = 200;

interface Deps {
  settings: AgentSettings;
  /** By the name of the agent. */
  models: ReadonlyMap<string, Model>;
  /** What the other features add to the agents' instructions. */
  instructions: NonNullable<Feature["instructions"]>;
  store: Store;
  secrets: Secrets;
  logger: Logger;
}

/** Answers plain words with a model. */
export function agentFeature({ settings, models, instructions, store, secrets, logger }: Deps): Feature {
  const agents = new Map([...models].map(([agent, model]) => [agent, setupOf(settings, agent, model)]));
  const usageTracker = new UsageTracker(store, logger);
  const planner = new AgentPlanner({ agents, usageTracker, blobs: new BlobCache(store), secrets, logger });
  return {
    planners: [withInstructions(planner, instructions)],
    commands: [newCommand, usageCommand(usageTracker, (agent) => budgetOf(settings, agent))],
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

function withInstructions(planner: Planner, instructions: Deps["instructions"]): Planner {
  return {
    name: planner.name,
    accepts: (request, agent) => planner.accepts(request, agent),
    next({ agent, ...context }) {
      const added = instructions.filter((each) => each.agent === agent.name).map(({ text }) => text);
      const instruction = [agent.instruction, ...added].join("\n\n");
      return planner.next({ ...context, agent: { ...agent, instruction } });
    },
  };
}
