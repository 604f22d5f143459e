import type { Directory } from "../../core/directory.ts";
import type { Board } from "../../core/outlet.ts";
import type { Catalogue } from "../../core/tools.ts";
import type { Engine } from "../../engine/index.ts";
import type { Store } from "../../storage/index.ts";
import type { Reject } from "../feature-config.ts";
import type { ChannelIds, Feature } from "../feature.ts";
import { opsLookUp } from "../oncall/ops.ts";
import { incidentCommand } from "./command.ts";
import type { IncidentSettings } from "./config.ts";
import { Incidents } from "./incidents.ts";

interface Deps {
  settings: IncidentSettings;
  reject: Reject;
  idOf: ChannelIds;
  engine: Engine;
  store: Store;
  catalogue: Catalogue;
  directory: Directory;
  board: Board;
}

/** Declares incidents, and keeps a card and a timeline for each. */
export function incidentsFeature({ settings, reject, idOf, catalogue, ...deps }: Deps): Feature {
  const named = settings.incidents?.channel;
  const channel = named && idOf(named);
  if (channel && !deps.engine.agentIn(channel)) {
    const message = `No agent works in ${named}, so the buttons on a card there would do nothing. Add it to an agent's \`channels\`.`;
    reject([{ path: ["incidents", "channel"], message }]);
  }
  const lookUp = opsLookUp(deps.engine, catalogue);
  return { commands: [incidentCommand({ ...deps, incidents: new Incidents(deps.store), lookUp, channel })] };
}
