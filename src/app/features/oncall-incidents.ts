import { incidentCommand } from "../../features/incidents/command.ts";
import { Incidents } from "../../features/incidents/incidents.ts";
import { handoffCommand } from "../../features/oncall/handoff.ts";
import { opsLookUp } from "../../features/oncall/ops.ts";
import type { Wiring } from "../features.ts";

export function addIncidents(wiring: Wiring): void {
  const { config, hooks, engine, toolbox, store, retention, idOf } = wiring;
  const named = config.settings.incidents?.channel;
  const channel = named && idOf(named);
  if (channel && !engine.agentIn(channel)) {
    const message = `No agent works in ${named}, so the buttons on a card there would do nothing. Add it to an agent's \`channels\`.`;
    config.reject([{ path: ["incidents", "channel"], message }]);
  }
  const parts = {
    ...wiring,
    incidents: new Incidents(store, retention),
    lookUp: opsLookUp(engine, toolbox),
    channel,
  };
  hooks.commands.push(incidentCommand(parts), handoffCommand(parts));
}
