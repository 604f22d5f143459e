import { AgentPlanner } from "../../planners/agent/agent-planner.ts";
import type { Wiring } from "../features.ts";

export function addAgent({ hooks, models, secrets }: Wiring): void {
  hooks.planners.push(new AgentPlanner(models, secrets));
}
