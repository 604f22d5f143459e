import type { Wiring } from "../features.ts";
import { onCallEntriesIn } from "../policy.ts";

export async function addOnCall(wiring: Wiring): Promise<void> {
  const { settings } = wiring.config;
  const has = (entries: object): boolean => Object.keys(entries).length > 0;
  const hasAlerts =
    has(settings.alert_webhooks) || Object.values(settings.agents).some(({ alerts }) => has(alerts));
  const entries = onCallEntriesIn(settings);

  const books = has(settings.runbooks) ? (await import("./oncall-runbooks.ts")).addRunbooks(wiring) : [];
  if (hasAlerts) (await import("./oncall-alerts.ts")).addAlerts(wiring, books);
  if (hasAlerts || settings.incidents || has(settings.schedules))
    (await import("./oncall-incidents.ts")).addIncidents(wiring);
  if (has(settings.schedules)) (await import("./oncall-schedules.ts")).addSchedules(wiring, books);
  if (has(entries)) await (await import("./oncall-approvers.ts")).addOnCallApprovers(wiring, entries);
}
