import { z } from "zod";
import { defineTool, type Tool } from "../../define-tool.ts";
import type { Ops } from "../operations.ts";
import { required } from "../required.ts";
import { READS, writes } from "./annotations.ts";
import { table } from "../../table-hints.ts";

const incidentId = z
  .string()
  .regex(
    /^\s*[A-Za-z][A-Za-z0-9]{1,30}\s*$/,
    "Give the incident's id from list_incidents, such as Q1ABC2DEF",
  );

const loadPagerDuty = () => import("../backends/pagerduty.ts");

export function listIncidents(ops: Ops): Tool {
  return defineTool({
    name: "list_incidents",
    description: "Lists the open PagerDuty incidents, newest first: all of them, or one service's.",
    annotations: READS,
    input: { service: ops.catalogue.optionalInput.service },
    async run(args, call) {
      const service = args.service === undefined ? undefined : ops.catalogue.service(args.service);
      const id = service && required(service.pagerduty_service, `services.${service.name}.pagerduty_service`);
      const rows = await (await loadPagerDuty()).listIncidents({ ...ops, call }, id);
      rows.sort((a, b) => b.number - a.number);
      const lines = rows.map(
        (row) => `${row.id} | ${row.status} | ${row.urgency} | ${row.created_at} | ${row.title}`,
      );
      const display = {
        ...table("Open incidents", "id", "title", "status", "urgency", "created_at"),
        link: "url",
      };
      return {
        text: [`Open PagerDuty incidents: ${rows.length}.`, ...lines].join("\n"),
        data: { rows, display },
      };
    },
  });
}

export const acknowledgeIncident = statusTool(
  "acknowledge_incident",
  "acknowledged",
  "Acknowledges a PagerDuty incident, which stops it escalating.",
);

export const resolveIncident = statusTool("resolve_incident", "resolved", "Resolves a PagerDuty incident.");

function statusTool(name: string, status: "acknowledged" | "resolved", description: string) {
  return (ops: Ops): Tool =>
    defineTool({
      name,
      description,
      annotations: writes({ destructive: true, idempotent: true }),
      input: { incident_id: incidentId.describe("From list_incidents") },
      async run({ incident_id }, call) {
        const { setIncidentStatus } = await loadPagerDuty();
        const incident = await setIncidentStatus({ ...ops, call }, incident_id.trim().toUpperCase(), status);
        return {
          text: `PagerDuty incident ${incident.id} ${incident.changed ? "is now" : "was already"} ${incident.status}: ${incident.title}`,
          data: incident,
        };
      },
    });
}
