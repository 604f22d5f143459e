import type { Wiring } from "../features.ts";

export async function addClients(wiring: Wiring): Promise<void> {
  if (Object.keys(wiring.config.settings.clients).length > 0)
    (await import("../client-doors.ts")).openClientDoors(wiring);
}
