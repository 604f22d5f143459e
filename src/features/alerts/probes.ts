import type { JsonObject } from "../../core/json.ts";
import { getOrInsert } from "../../core/maps.ts";
import type { Call, PlannedCall } from "../../core/thread.ts";
import type { Tool } from "../../core/tools.ts";
import { listed, quoted } from "../../core/words.ts";
import { opsTool } from "../oncall/ops.ts";
import { objectOf } from "./kubernetes-labels.ts";
import type { Target } from "./target.ts";
import type { Subject } from "./triage-input.ts";

/** The reads of the ops server that triage makes, each with its heading in the report. */
export const PROBES = {
  explain_alert: "The alert's rule",
  error_rate: "Errors",
  recent_deploys: "Last deploy",
  service_logs: "Logs",
  kubernetes_status: "Kubernetes",
  check_service_health: "Health",
  find_cause: "Other services",
  active_alerts: "Other alerts",
};

export type Probe = keyof typeof PROBES;

const NAMES = Object.keys(PROBES) as Probe[];

type Wanted = Partial<Record<Probe, JsonObject>>;

function aboutService(target: Target): Wanted {
  return {
    error_rate: target,
    recent_deploys: target,
    service_logs: { ...target, patterns: true },
    kubernetes_status: target,
    check_service_health: target,
  };
}

/** A later check has more of the trouble to go by. Much later, the quiet time before it would leave the window. */
function comparedAt({ firedAt, checkedAt = firedAt }: Subject): string {
  return new Date(Math.min(checkedAt, firedAt + 30 * 60_000)).toISOString();
}

function aboutAlert(subject: Subject): Wanted {
  const { labels, ownLabels = labels, target, firedAt, url = "" } = subject;
  const at = new Date(firedAt).toISOString();
  const expression = URL.canParse(url) && new URL(url).searchParams.get("g0.expr");
  const object = objectOf(ownLabels);
  const environment = target?.environment ?? labels.environment;
  // A pod of a known service is read with its siblings.
  const named = object && (!target || !["Pod", "Node"].includes(object.kind));
  return {
    // A cause often lies in another service, so the alerts are not narrowed to this one.
    active_alerts: {},
    explain_alert: {
      alertname: labels.alertname ?? "",
      labels: ownLabels,
      at,
      ...(expression && { expression }),
    },
    ...(target && { ...aboutService(target), find_cause: { ...target, at: comparedAt(subject) } }),
    ...(named && { kubernetes_status: { ...object, ...(environment && { environment }) } }),
  };
}

function callsFor(tools: readonly Tool[], wanted: Wanted): PlannedCall[] {
  const reads = tools.filter(({ readOnly }) => readOnly);
  return NAMES.flatMap((name) => {
    const [tool, args] = [opsTool(reads, name), wanted[name]];
    return tool && args ? [{ tool, args }] : [];
  });
}

/** The first reads, made side by side. */
export const alertCalls = (tools: readonly Tool[], subject: Subject): PlannedCall[] =>
  callsFor(tools, aboutAlert(subject));

/** The reads of another service, which the first ones point to. */
export const serviceCalls = (tools: readonly Tool[], target: Target): PlannedCall[] =>
  callsFor(tools, aboutService(target));

export const callOf = (calls: Call[], name: Probe): Call | undefined =>
  calls.find(({ tool }) => tool.endsWith(`.${name}`));

/** The reads that triage could make, but that the config does not list under `read_only`. */
export function unlistedReads(tools: readonly Tool[]): string[] {
  const others = tools.filter(({ readOnly }) => !readOnly);
  const hasOps =
    opsTool(tools, "list_services") ??
    opsTool(tools, "check_service_health") ??
    opsTool(tools, "recent_deploys");
  return hasOps ? ["list_services", ...NAMES].flatMap((name) => opsTool(others, name) ?? []) : [];
}

/** The probes that did not answer, and why. */
export function gapsIn(calls: Call[], tools: readonly Tool[], subject: Subject): string[] {
  const wanted = aboutAlert(subject);
  const byReason = new Map<string, string[]>();
  for (const name of NAMES) {
    const outcome = callOf(calls, name)?.outcome;
    const tool = opsTool(tools, name);
    // Most teams have no Kubernetes or no Prometheus, and need no reminder of that in each report.
    const isOptional = ["explain_alert", "kubernetes_status", "find_cause"].includes(name);
    if (outcome?.status === "done" || (!outcome && !tool && isOptional)) continue;
    const reason = outcome
      ? quoted(outcome.text, 300)
      : !wanted[name]
        ? "the alert does not name one known service"
        : tool
          ? `add \`${name}\` to \`read_only\``
          : "not set up";
    const heading = name === "kubernetes_status" ? PROBES[name] : PROBES[name].toLowerCase();
    getOrInsert(byReason, reason, () => []).push(heading);
  }
  return [...byReason].map(([reason, headings]) => `${listed(headings)} (${reason})`);
}
