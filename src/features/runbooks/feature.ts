import { parseAssignments } from "../../planners/command/assignments.ts";
import { runbookCommand, runbookPlanner } from "../../planners/runbook/runbook-planner.ts";
import type { Labels, Runbook } from "../../planners/runbook/runbook.ts";
import type { Feature } from "../feature.ts";

/** Follows the steps of a runbook, with no model. */
export function runbooksFeature({ runbooks }: { runbooks: Runbook[] }): Feature {
  return { planners: [runbookPlanner(runbooks)], commands: [runbookCommand(runbooks, readLabels)] };
}

function readLabels(text: string): Labels {
  return Object.fromEntries(parseAssignments(text).map(({ key, value }) => [key.toLowerCase(), value]));
}
