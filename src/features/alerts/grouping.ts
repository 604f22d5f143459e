import { z } from "zod";
import type { Asker, LookUp } from "../oncall/ops.ts";
import type { AlertEvent } from "./alert-event.ts";
import { causeKeys } from "./cause-keys.ts";
import { nodeOf, withoutExporter } from "./kubernetes-labels.ts";
import { withUsualNames, type Labels } from "./labels.ts";
import { signalOf } from "./signal.ts";
import { findTarget, Target, type Services } from "./target.ts";

/** What an alert is about, which decides the outage that it belongs to. */
export const Grouping = z.object({
  target: Target.optional(),
  environment: z.string(),
  /** Alerts that share one of these belong together. */
  keys: z.array(z.string()),
  /** Whether `keys` has those of its cause yet, which take some reads to find. */
  complete: z.boolean(),
});
export type Grouping = z.infer<typeof Grouping>;

/** Its labels, with `service` and `environment` from the catalogue. */
export function labelsOf({ name, labels }: AlertEvent, grouping: Grouping | undefined): Labels {
  return { alertname: name, ...withUsualNames(labels), ...grouping?.target };
}

export function groupingOf(event: AlertEvent, catalogue: Services | undefined): Grouping {
  const labels = withUsualNames(event.labels);
  const target = findTarget({ ...event, labels }, catalogue);
  const known = [...new Set(catalogue?.rows.map((row) => row.environment))];
  const said = (labels.environment ?? labels.env)?.toLowerCase();
  const environment =
    target?.environment ??
    (said
      ? (known.find((each) => each.toLowerCase().startsWith(said)) ?? said)
      : (catalogue?.default_environment ?? (known.length === 1 ? known[0] : undefined) ?? ""));

  const [service, node] = [target?.service ?? withoutExporter(labels).service, nodeOf(labels)];
  const keys = [...(service ? [`service:${service.toLowerCase()}`] : []), ...(node ? [`node:${node}`] : [])];
  const signal = signalOf(event.name);
  if (signal === "heartbeat") return { target, environment, keys: [], complete: true };
  // A warning of trouble to come explains no outage now, so it goes only with its like.
  if (signal === "certificate" || signal === "housekeeping")
    return { target, environment, keys: keys.map((key) => `${signal} of ${key}`), complete: true };
  return { target, environment, keys, complete: !target };
}

export async function withCauses(
  lookUp: LookUp,
  asker: Asker,
  event: AlertEvent,
  grouping: Grouping,
): Promise<Grouping> {
  if (grouping.complete) return grouping;
  const alert = { labels: labelsOf(event, grouping), target: grouping.target, at: event.at };
  const causes = (await causeKeys(lookUp, asker, alert)).map((key) => key.toLowerCase());
  return { ...grouping, keys: [...new Set([...grouping.keys, ...causes])], complete: true };
}

/** When the source says that it began, or else when it was first heard of. */
export function beganAt({ at, startedAt }: AlertEvent): number {
  return Math.min(at, Date.parse(startedAt ?? "") || at);
}

/** 0 for a notice, 1 for a warning, and 2 for the rest, which includes an alert that gives no severity. */
export function rankOf({ labels: { severity = "" }, text }: AlertEvent): number {
  if (/^(?:none|info)/i.test(severity)) return 0;
  return /^(?:warn|low|minor|ticket)/i.test(severity) || /^\W*warn(?:ing)?\b/i.test(text) ? 1 : 2;
}
