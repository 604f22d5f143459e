import type { BundledServer } from "../bundled.ts";
import { serveTools } from "../define-tool.ts";
import { Catalogue } from "./catalogue.ts";
import { checkSettings } from "./check-settings.ts";
import { prepareCall } from "./prepare-call.ts";
import { type Settings, settingsSchema } from "./settings.ts";
import { activeAlerts, silenceAlert } from "./tools/alerts.ts";
import { findCause } from "./tools/cause.ts";
import { changeTools } from "./tools/changes.ts";
import { recentDeploys } from "./tools/deploys.ts";
import { explainAlert } from "./tools/explain-alert.ts";
import { checkServiceHealth, errorRate } from "./tools/health.ts";
import { incidentTools } from "./tools/incidents.ts";
import { kubernetesStatus } from "./tools/kubernetes.ts";
import { serviceLogs } from "./tools/logs.ts";
import { queryMetrics } from "./tools/metrics.ts";
import { whoIsOnCall } from "./tools/on-call.ts";
import { listServices } from "./tools/services.ts";
import { createTicket } from "./tools/tickets.ts";

// Each offers its tools only if the settings give them a back end, so nobody approves a call that cannot run.
const OFFERS = [
  listServices,
  checkServiceHealth,
  errorRate,
  queryMetrics,
  findCause,
  activeAlerts,
  explainAlert,
  kubernetesStatus,
  recentDeploys,
  serviceLogs,
  whoIsOnCall,
  createTicket,
  changeTools,
  silenceAlert,
  incidentTools,
];

export default {
  settings: settingsSchema.superRefine(checkSettings, { when: ({ issues }) => issues.length === 0 }),
  open(settings, host) {
    const ops = { settings, host, catalogue: new Catalogue(settings) };
    const tools = OFFERS.flatMap((offer) => offer(ops));
    return serveTools("ops", tools, { prepare: prepareCall(ops) });
  },
} satisfies BundledServer<Settings>;
