import { z } from "zod";
import { onlyReads, startsOn } from "../../planners/runbook/runbook.ts";
import { dataOf, type Asker } from "../oncall/ops.ts";
import type { AlertEvent } from "./alert-event.ts";
import type { AlertChannel, AlertDeps } from "./deps.ts";
import { hasLabels, Labels } from "./labels.ts";

/** With more, their messages would bury the verdict. */
const MOST_READING = 10;

const annotated = z.object({ rows: z.array(z.object({ labels: Labels, annotations: Labels })) });

/**
 * The runbooks that an alert starts: every one that only reads, as evidence, and the first that may change something.
 * `labels` are the alert's, with its target's.
 */
export async function matchRunbooks(
  { catalogue, lookUp }: Pick<AlertDeps, "catalogue" | "lookUp">,
  { runbooks }: AlertChannel,
  asker: Asker,
  event: AlertEvent,
  labels: Labels,
): Promise<{ reading: string[]; fixing?: string; annotations: Labels }> {
  let { annotations } = event;
  // A Slack post has no annotations, and Alertmanager is asked for them only if a runbook has a use for them.
  if (!annotations && JSON.stringify(runbooks).includes("annotations")) {
    const active = dataOf(await lookUp(asker, "active_alerts", { alertname: event.name }), annotated);
    annotations = active?.rows.find((row) => hasLabels(row.labels, event.labels))?.annotations;
  }
  const matching = runbooks.filter((runbook) => startsOn(runbook, labels, annotations));
  const reading = matching.filter((runbook) => onlyReads(runbook, catalogue));
  return {
    reading: reading.slice(0, MOST_READING).map(({ name }) => name),
    fixing: matching.find((runbook) => !reading.includes(runbook))?.name,
    annotations: annotations ?? {},
  };
}
