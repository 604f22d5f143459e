import { z } from "zod";
import { defineTool, type Tool } from "../../define-tool.ts";
import { about, assertWritable } from "../catalogue.ts";
import { checkUnowned } from "../check-unowned.ts";
import { ageInMinutes, formatAge, MINUTE } from "../duration.ts";
import { excerpt } from "../excerpt.ts";
import { formatLabels, narrow } from "../labels.ts";
import type { Alert, Ops } from "../operations.ts";
import { type Labels, labelsSchema } from "../settings.ts";
import { READS, writes } from "./annotations.ts";
import { table } from "../../table-hints.ts";

const MAX_ROWS = 200;
const MAX_LINES = 30;
const COLUMNS = ["alertname", "service", "severity", "state", "age_minutes", "summary"];

const alertname = z.string().trim().min(1).max(200).describe("Such as HighErrorRate");
const labels = labelsSchema.default({}).describe("Further labels that an alert must have, such as instance");

export function activeAlerts(ops: Ops): Tool {
  return defineTool({
    name: "active_alerts",
    description: "Lists the alerts that are active now, newest first: all of them, or one service's.",
    annotations: READS,
    input: { ...ops.catalogue.optionalInput, alertname: alertname.optional(), labels },
    async run(args, call) {
      const wanted = narrow(ops.catalogue.optionalTarget(args)?.labels ?? {}, args.labels);
      const { listAlerts } = await (ops.settings.alertmanager
        ? import("../backends/alertmanager.ts")
        : import("../backends/prometheus.ts"));
      const alerts = (await listAlerts({ ...ops, call }, wanted))
        .filter((alert) => args.alertname === undefined || isNamed(alert, args.alertname))
        .sort((a, b) => Date.parse(b.started_at) - Date.parse(a.started_at));

      const rows = alerts.slice(0, MAX_ROWS).map(toRow);
      const lines = rows.slice(0, MAX_LINES).map((row) => {
        const summary = row.summary ? `: ${excerpt(row.summary, 200)}` : "";
        return `${row.state} for ${formatAge(row.age_minutes)} ${formatLabels(row.labels)}${summary}`;
      });
      const scope = formatLabels({ ...wanted, ...(args.alertname && { alertname: args.alertname }) });
      const cut = alerts.length > lines.length ? `; the newest ${lines.length} follow` : "";
      const heading = `Active alerts${scope === "{}" ? "" : ` with ${scope}`}: ${alerts.length}${cut}.`;
      const notes =
        alerts.length > rows.length ? [`Only the newest ${rows.length} of ${alerts.length} are shown.`] : [];
      return {
        text: [heading, ...lines].join("\n"),
        data: { total: alerts.length, rows, notes, display: table("Active alerts", ...COLUMNS) },
      };
    },
  });
}

export function silenceAlert(ops: Ops, longestMs: number): Tool {
  const maxMinutes = Math.floor(longestMs / MINUTE);
  return defineTool({
    name: "silence_alert",
    description:
      "Mutes one alert in Alertmanager for a while. It fixes nothing. For an alert that has no service's labels, such as a node's, give labels in place of service.",
    annotations: writes({ destructive: true, idempotent: false }),
    input: {
      ...ops.catalogue.optionalInput,
      alertname,
      // A number and not "2h", so that a rule can compare it.
      minutes: z.int().min(1).max(maxMinutes).default(Math.min(60, maxMinutes)),
      reason: z.string().trim().min(1).max(1000),
      labels,
    },
    async check(args, call) {
      const { target, scope } = scopeOf(ops, args);
      const { listAlerts } = await import("../backends/alertmanager.ts");
      const active = await listAlerts({ ...ops, call }, scope).catch(() => undefined);
      if (!active) return;
      const matching = active.filter((alert) => isNamed(alert, args.alertname));
      if (!target) checkUnowned(ops.catalogue, args, matching);
      if (matching.length > 0) return;
      const names = [...new Set(active.flatMap((alert) => alert.labels.alertname ?? []))].slice(0, MAX_LINES);
      throw new Error(
        `No active alert is called ${args.alertname} and has ${formatLabels(scope)}. With those labels: ${names.join(", ") || "none"}.`,
      );
    },
    async run(args, call) {
      const context = { ...ops, call };
      const { target, scope } = scopeOf(ops, args);
      const { addSilence, listAlerts } = await import("../backends/alertmanager.ts");
      const matching = (await listAlerts(context, scope)).filter((alert) => isNamed(alert, args.alertname));
      if (!target) checkUnowned(ops.catalogue, args, matching);
      // Alertmanager is case-sensitive, so the name is spelt as the live alert spells it.
      const names = matching.flatMap((alert) => alert.labels.alertname ?? []);
      const name = names.includes(args.alertname) ? args.alertname : (names[0] ?? args.alertname);
      const muted = narrow({ ...target?.labels, alertname: name }, args.labels);
      const ms = args.minutes * MINUTE;
      const silence = await addSilence(context, { labels: muted, ms, reason: args.reason });
      const count = names.filter((other) => other === name).length;
      const effect =
        count > 0 ? `Active alerts covered: ${count}.` : "No active alert matches it; check the name.";
      return {
        text: `Silenced ${formatLabels(muted)} until ${silence.endsAt} (silence ${silence.id}). ${effect}`,
        data: {
          ...(target && about(target)),
          alertname: name,
          silence_id: silence.id,
          ends_at: silence.endsAt,
          matching_alerts: count,
        },
      };
    },
  });
}

/** The labels that a silence is for. */
function scopeOf({ catalogue }: Ops, args: { service?: string; environment?: string; labels: Labels }) {
  const target = catalogue.optionalTarget(args);
  if (target) assertWritable(target);
  return { target, scope: narrow(target?.labels ?? {}, args.labels) };
}

function isNamed(alert: Alert, name: string): boolean {
  return alert.labels.alertname?.toLowerCase() === name.toLowerCase();
}

function toRow({ annotations, ...alert }: Alert) {
  return {
    alertname: alert.labels.alertname ?? null,
    service: alert.labels.service ?? null,
    severity: alert.labels.severity ?? null,
    summary: annotations.summary ?? annotations.description ?? null,
    runbook_url: annotations.runbook_url ?? null,
    annotations,
    age_minutes: ageInMinutes(alert.started_at),
    ...alert,
  };
}
