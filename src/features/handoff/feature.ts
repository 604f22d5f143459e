import type { Feature } from "../feature.ts";
import type { IncidentDeps } from "../incidents/incidents.ts";
import { handoffCommand } from "./command.ts";

/** Sums up for the next shift: open incidents, waiting approvals and recent alerts. */
export function handoffFeature(deps: IncidentDeps): Feature {
  return { commands: [handoffCommand(deps)] };
}
