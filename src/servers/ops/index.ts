import type { BundledServer } from "../bundled.ts";
import { serveTools, type Tool } from "../define-tool.ts";
import { Catalogue } from "./catalogue.ts";
import { ChangeGuard } from "./change-guard.ts";
import { checkSettings } from "./check-settings.ts";
import { backendOf } from "./choose-backend.ts";
import type { Operation, Ops } from "./operations.ts";
import { prepareCall } from "./prepare-call.ts";
import { type Settings, settingsSchema } from "./settings.ts";
import { activeAlerts, silenceAlert } from "./tools/alerts.ts";
import { findCause } from "./tools/cause.ts";
import { restartService, rollbackDeploy, scaleService } from "./tools/changes.ts";
import { recentDeploys } from "./tools/deploys.ts";
import { explainAlert } from "./tools/explain-alert.ts";
import { checkServiceHealth, errorRate } from "./tools/health.ts";
import { acknowledgeIncident, listIncidents, resolveIncident } from "./tools/incidents.ts";
import { kubernetesStatus } from "./tools/kubernetes.ts";
import { serviceLogs } from "./tools/logs.ts";
import { queryMetrics } from "./tools/metrics.ts";
import { whoIsOnCall } from "./tools/on-call.ts";
import { listServices } from "./tools/services.ts";
import { createTicket } from "./tools/tickets.ts";

/** A tool is offered only if the settings give it a back end, so nobody approves a call that cannot run. */
function offeredTools(ops: Ops): Tool[] {
  const { settings, catalogue } = ops;
  const { prometheus, alertmanager, pagerduty } = settings;
  const can = (operation: Operation) => catalogue.some((target) => backendOf(operation, target, settings));
  const guard = new ChangeGuard();
  return [
    listServices(ops),
    catalogue.some((target) => target.health_url) && checkServiceHealth(ops),
    can("error_rate") && errorRate(ops),
    prometheus && queryMetrics(ops),
    prometheus && findCause(ops),
    (alertmanager ?? prometheus) && activeAlerts(ops),
    prometheus && explainAlert(ops),
    catalogue.some((target) => target.kubernetes) && kubernetesStatus(ops),
    can("recent_deploys") && recentDeploys(ops),
    can("service_logs") && serviceLogs(ops),
    [settings, ...Object.values(settings.services)].some((owner) => owner.on_call) && whoIsOnCall(ops),
    createTicket(ops),
    can("restart_service") && restartService(ops, guard),
    can("rollback_deploy") && rollbackDeploy(ops, guard),
    can("scale_service") && scaleService(ops, guard),
    alertmanager && silenceAlert(ops, alertmanager.max_silence),
    pagerduty && listIncidents(ops),
    // PagerDuty refuses a change to an incident that is not made in some user's name.
    pagerduty?.from && acknowledgeIncident(ops),
    pagerduty?.from && resolveIncident(ops),
  ].flatMap((tool) => tool || []);
}

export default {
  settings: settingsSchema.superRefine(checkSettings, { when: ({ issues }) => issues.length === 0 }),
  open(settings, host) {
    const ops = { settings, host, catalogue: new Catalogue(settings) };
    return serveTools("ops", offeredTools(ops), { prepare: prepareCall(ops) });
  },
} satisfies BundledServer<Settings>;
