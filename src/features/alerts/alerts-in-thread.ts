import type { Run, Thread } from "../../core/thread.ts";
import { triageInputOf, type TriageInput } from "./triage-input.ts";

/** How the notes on a triage run begin that say that its alert has ended. */
export const ENDING_NOTES = { resolved: "Alert resolved", replaced: "Alert fired anew" };

export interface ThreadAlert extends TriageInput {
  run: Run;
  ended?: { at: number; resolved: boolean };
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
    const about = run.request.requester.kind === "alert" && triageInputOf(run);
    return about ? [{ ...about, run, ended: endings.get(run.id) }] : [];
  });
}
