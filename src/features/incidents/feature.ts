import type { Uses } from "../dependencies.ts";
import type { Feature } from "../feature.ts";
import { incidentCommand } from "./command.ts";
import type { IncidentSettings } from "./config.ts";
import type { IncidentDeps } from "./incidents.ts";

type Deps = IncidentDeps & Uses<"reject" | "idOf"> & { settings: IncidentSettings };

/** Declares incidents, and keeps a card and a timeline for each. */
export function incidentsFeature({ settings, reject, idOf, ...deps }: Deps): Feature {
  const named = settings.incidents?.channel;
  const channel = named && idOf(named);
  if (channel && !deps.engine.agentIn(channel)) {
    const message = `No agent works in ${named}, so the buttons on a card there would do nothing. Add it to an agent's \`channels\`.`;
    reject([{ path: ["incidents", "channel"], message }]);
  }
  return { commands: [incidentCommand({ ...deps, channel })] };
}
