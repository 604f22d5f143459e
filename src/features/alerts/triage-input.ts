import { z } from "zod";
import type { Run } from "../../core/thread.ts";
import { Labels } from "./labels.ts";
import { Target } from "./target.ts";

export const TRIAGE = "triage";

/** What triage knows of an alert before it reads anything. */
export const Subject = z.object({
  /** The alert's labels, with `service` and `environment` from the catalogue. */
  labels: Labels,
  /** As the alert has them. */
  ownLabels: Labels.optional(),
  target: Target.optional(),
  firedAt: z.number(),
  /** When a person asked for it to be checked again, if it still fired then. */
  checkedAt: z.number().optional(),
  /** When its source says that it began. */
  startedAt: z.string().optional(),
  /** The link to its source, which may hold its expression. */
  url: z.string().optional(),
});
export type Subject = z.infer<typeof Subject>;

/** What a triage run is given about its alert. */
export const TriageInput = Subject.extend({
  title: z.string(),
  pagerduty: z.string().optional(),
  runbook: z.string().optional(),
  hasModel: z.boolean(),
  /** The id of its outage. */
  outage: z.string().optional(),
  /** Set if another alert leads the outage. */
  partOf: z.object({ title: z.string(), url: z.string().optional(), why: z.string() }).optional(),
  /** It gets checks, and proposes a fix only if its outage has none. */
  checksOnly: z.boolean().optional(),
  /** Markdown about the last time that it fired. */
  history: z.string().optional(),
});
export type TriageInput = z.infer<typeof TriageInput>;

/** Undefined for a run that is not a triage. */
export function triageInputOf({ planner, request }: Run): TriageInput | undefined {
  return planner === TRIAGE ? TriageInput.safeParse(request.input).data : undefined;
}
