import type { Uses } from "../dependencies.ts";
import type { Feature } from "../feature.ts";
import { runbookCommand, runbookPlanner } from "./planner.ts";

/** Follows the steps of a runbook, with no model. */
export function runbooksFeature({ runbooks }: Uses<"runbooks">): Feature {
  return { planners: [runbookPlanner(runbooks)], commands: [runbookCommand(runbooks)] };
}
