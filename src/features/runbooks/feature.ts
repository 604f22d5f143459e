import type { PlanContext } from "../../core/planner.ts";
import { parseAssignments } from "../../planners/command/assignments.ts";
import { runbookCommand, runbookPlanner } from "../../planners/runbook/runbook-planner.ts";
import { startsOn, type Labels, type Runbook } from "../../planners/runbook/runbook.ts";
import { alertsIn } from "../alerts/alerts-in-thread.ts";
import type { Feature } from "../feature.ts";
import { verdictIn } from "./verdict.ts";

/** Follows the steps of a runbook, with no model. */
export function runbooksFeature({ runbooks }: { runbooks: Runbook[] }): Feature {
  return {
    planners: [runbookPlanner(runbooks, verdictIn)],
    commands: [runbookCommand(runbooks, labelsFor, verdictIn)],
  };
}

/** In an alert's thread, what is typed adds to that alert's labels. Of several, it is the first that fits best. */
function labelsFor(text: string, book: Runbook, { thread }: PlanContext): Labels {
  const typed = readLabels(text);
  const all = alertsIn(thread);
  const alerts = all.filter(({ labels }) => !typed.service || typed.service === labels.service);
  const open = alerts.filter(({ ended }) => !ended);
  const alert = open.find(({ labels }) => startsOn(book, labels)) ?? open[0] ?? alerts[0];
  // Another service has none of the alert's hosts or pods, but is meant in the same environment.
  const environment = all[0]?.labels.environment;
  return { ...(environment && { environment }), ...alert?.labels, ...typed };
}

function readLabels(text: string): Labels {
  return Object.fromEntries(parseAssignments(text).map(({ key, value }) => [key.toLowerCase(), value]));
}
