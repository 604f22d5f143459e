import type { PlanContext } from "../../core/planner.ts";
import { mayShow } from "../../core/visibility.ts";
import { getIncident, incidentIn, noIncident, type Incident, type IncidentDeps } from "./incidents.ts";

/** An incident can be named, and so changed, only where its card may be shown or in the thread where it began. */
export async function numbered(
  { store, directory }: IncidentDeps,
  { thread, run }: PlanContext,
  number: number,
): Promise<Incident> {
  const incident = await getIncident(store, number);
  if (incident.origin?.thread === thread.id || (await mayShow(directory, incident, run.request)))
    return incident;
  throw noIncident(number);
}

/** The incident that a command with no number is about. */
export async function ownIncident(deps: IncidentDeps, context: PlanContext): Promise<Incident | undefined> {
  const { thread, run } = context;
  const last = await incidentIn(deps.store, thread.id);
  const { place } = run.request;
  if (!last || !place.direct) return last;
  // A person's direct messages are one thread to the engine, but a reply under an older message is not about the latest.
  const declaredIn = thread.runs.get(last.history[0]?.run ?? "")?.request.place.thread;
  const isElsewhere = place.thread !== place.message && place.thread !== declaredIn;
  return !isElsewhere && (await mayShow(deps.directory, last, run.request)) ? last : undefined;
}
