import type { z } from "zod";
import type { Call } from "../../core/thread.ts";
import { dataOf } from "../oncall/ops.ts";
import { withoutExporter } from "./kubernetes-labels.ts";
import { hasLabels, type Labels } from "./labels.ts";
import { serviceAt, unreachableIn } from "./log-clues.ts";
import { callOf, type Probe } from "./probes.ts";
import { Alerts, Causes, Deploys, ErrorRate, Expression, Health, Kubernetes, Logs } from "./readings.ts";
import { isBeyondDeploys, signalOf, type Signal } from "./signal.ts";
import type { Target } from "./target.ts";
import type { Subject } from "./triage-input.ts";

/** What was read of one service. A part is missing if it could not be read. */
export interface ServiceEvidence {
  target?: Target;
  health?: Health;
  errors?: ErrorRate;
  deploys?: Deploys;
  logs?: Logs;
  kubernetes?: Kubernetes;
}

/** All that a verdict rests on. */
export interface Evidence extends ServiceEvidence {
  signal: Signal;
  /** The trouble had begun by this time. */
  onset: number;
  expression?: Expression;
  causes?: Causes;
  /** The labels of the other alerts that fire. */
  otherAlerts?: Labels[];
  /** The other service that the rest points to. */
  lead?: ServiceEvidence;
}

/** `first` are the calls about the alert, and `second` those about its lead. */
export function readEvidence(subject: Subject, first: Call[], second: Call[] = []): Evidence {
  const { labels, ownLabels, target, firedAt, startedAt } = subject;
  const expression = read(first, "explain_alert", Expression);
  const causes = read(first, "find_cause", Causes);
  const firing = read(first, "active_alerts", Alerts)?.rows.filter(({ state }) => state === "firing");
  const isThis = (row: { labels: Labels }): boolean =>
    hasLabels(labels, row.labels) || hasLabels({ ...labels, ...ownLabels }, row.labels);

  const times = [
    firedAt,
    Date.parse(startedAt ?? ""),
    firing?.find(isThis)?.started_at,
    expression?.began_at ?? (causes?.cause === target?.service ? onsetOfCause(causes) : undefined),
  ];
  const evidence: Evidence = {
    ...readService(target, first),
    signal: signalOf(labels.alertname ?? "", expression?.metrics),
    onset: Math.min(...times.filter((time): time is number => time !== undefined && time > 0)),
    expression,
    causes,
    otherAlerts: firing
      ?.filter((row) => !isThis(row) && signalOf(row.labels.alertname ?? "") !== "heartbeat")
      .map((row) => withoutExporter(row.labels)),
  };
  const lead = leadOf(evidence);
  return lead && second.length > 0 ? { ...evidence, lead: readService(lead, second) } : evidence;
}

/** The other service that the logs or the metrics blame. */
export function leadOf({ target, signal, logs, onset, causes }: Evidence): Target | undefined {
  if (!target || isBeyondDeploys(signal)) return undefined;
  const host = unreachableIn(logs, onset)?.host;
  const service = [host && serviceAt(host), causes?.cause].find((name) => name && name !== target.service);
  return service ? { ...target, service } : undefined;
}

/** The blamed service had changed by this time. Metrics are read in steps, and the change lies within one. */
export function onsetOfCause(causes: Causes | undefined): number | undefined {
  const onset = causes?.cause ? causes.rows[0]?.onset : undefined;
  return onset && causes && onset + causes.compared.step_seconds * 1000;
}

function read<T>(calls: Call[], name: Probe, shape: z.ZodType<T>): T | undefined {
  return dataOf(callOf(calls, name)?.outcome, shape);
}

function readService(target: Target | undefined, calls: Call[]): ServiceEvidence {
  return {
    target,
    health: read(calls, "check_service_health", Health),
    errors: read(calls, "error_rate", ErrorRate),
    deploys: read(calls, "recent_deploys", Deploys),
    logs: read(calls, "service_logs", Logs),
    kubernetes: read(calls, "kubernetes_status", Kubernetes),
  };
}
