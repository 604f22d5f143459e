import { z } from "zod";
import type { Run, Thread } from "../../core/thread.ts";
import { Labels } from "./alert-event.ts";

/** The part of a triage run's input that says which alert it is about. */
const About = z.object({
  title: z.string(),
  labels: Labels,
  target: z.object({ service: z.string(), environment: z.string().optional() }).optional(),
  firedAt: z.number(),
  pagerduty: z.string().optional(),
  runbook: z.string().optional(),
  /** The id of its outage. */
  outage: z.string().optional(),
  /** Set if another alert leads the outage. */
  partOf: z.object({ title: z.string(), url: z.string().optional(), why: z.string() }).optional(),
  /** It gets checks, but no fix of its own. */
  checksOnly: z.boolean().optional(),
  /** Markdown about the last time that it fired. */
  history: z.string().optional(),
});
export type About = z.infer<typeof About>;

/** How the notes on a triage run begin that say that its alert has ended. */
export const ENDING_NOTES = { resolved: "Alert resolved", replaced: "Alert fired anew" };

export interface ThreadAlert extends About {
  run: Run;
  ended?: { at: number; resolved: boolean };
}

export function aboutOf({ planner, request }: Run): About | undefined {
  return planner === "triage" ? About.safeParse(request.input).data : undefined;
}

/** The alerts that were triaged in a thread, oldest first. A check that a person asked for again is not another alert. */
export function alertsIn({ runs, events }: Thread): ThreadAlert[] {
  const endings = new Map<string, ThreadAlert["ended"]>();
  for (const event of events) {
    if (event.type !== "note" || !Object.values(ENDING_NOTES).some((note) => event.text.startsWith(note)))
      continue;
    endings.set(event.run, { at: event.at, resolved: event.text.startsWith(ENDING_NOTES.resolved) });
  }
  return [...runs.values()].flatMap((run) => {
    const about = run.request.requester.kind === "alert" && aboutOf(run);
    return about ? [{ ...about, run, ended: endings.get(run.id) }] : [];
  });
}
