import type { z } from "zod";
import type { JsonObject } from "../../core/json.ts";
import type { Agent, PlanContext } from "../../core/planner.ts";
import type { Requester } from "../../core/request.ts";
import type { Catalogue, Outcome, Tool } from "../../core/tools.ts";
import type { Engine } from "../../engine/index.ts";

const TIMEOUT_MS = 12_000;

/** Finds a tool of the ops server by its own name, whatever the config calls the toolset and wherever it runs. */
export function opsTool(tools: readonly Tool[], name: string): string | undefined {
  return tools.find((tool) => tool.name === `${tool.toolset}.${name}`)?.name;
}

/** A call's structured result, if it worked and has the shape that the ops server gives it. */
export function dataOf<T>(outcome: Outcome | undefined, shape: z.ZodType<T>): T | undefined {
  return outcome?.status === "done" ? shape.safeParse(outcome.data).data : undefined;
}

export interface Asker {
  agent: Agent;
  requester: Requester;
  channel: string;
  thread: string;
}

export function askerIn({ agent, run }: PlanContext): Asker {
  const { requester, place, thread } = run.request;
  return { agent, requester, thread, channel: place.channel };
}

/** Reads from the ops server, through the gate, outside any run. Undefined if the agent has no such tool. */
export type LookUp = (asker: Asker, name: string, args?: JsonObject) => Promise<Outcome | undefined>;

export function opsLookUp(engine: Engine, catalogue: Catalogue): LookUp {
  return async ({ agent, ...asker }, name, args = {}) => {
    const tool = opsTool(catalogue.list(agent.toolsets), name);
    if (!tool) return undefined;
    return engine.look({ ...asker, agent: agent.name, tool, args, basis: "look-up", timeout: TIMEOUT_MS });
  };
}
