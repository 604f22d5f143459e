import { dataOf, type Asker, type LookUp } from "../oncall/ops.ts";
import type { Labels } from "./alert-event.ts";
import { nodeOf } from "./kubernetes-labels.ts";
import { Causes, Logs, unreachableIn } from "./readings.ts";
import { signalOf } from "./signal.ts";
import type { Target } from "./target.ts";

const LOOPBACK = /^(?:localhost|127\.|0\.0\.0\.0|\[::1?\])/;

/**
 * What the evidence blames for an alert, as keys such as `service:db`, `host:10.0.0.7` and `node:n1`. Alerts that
 * share a key share a cause. It makes two reads at most, and raises no card.
 */
export async function causeKeys(
  lookUp: LookUp,
  asker: Asker,
  { labels, target, at }: { labels: Labels; target: Target | undefined; at: number },
): Promise<string[]> {
  // A dependency that is down does not make a certificate expire.
  const [causes, logs] =
    target && signalOf(labels.alertname ?? "") !== "certificate"
      ? await Promise.all([
          lookUp(asker, "find_cause", { ...target, at: new Date(at).toISOString() }),
          lookUp(asker, "service_logs", { ...target, patterns: true }),
        ])
      : [];
  const blamed = dataOf(causes, Causes)?.cause;
  const host = unreachableIn(dataOf(logs, Logs))?.host;
  const node = nodeOf(labels);
  const named = host && serviceAt(host);
  const keys = [
    blamed && `service:${blamed}`,
    // Each service has a loopback of its own.
    host && !LOOPBACK.test(host) && `host:${host}`,
    named && `service:${named}`,
    node && `node:${node}`,
  ];
  return [...new Set(keys.filter((key): key is string => Boolean(key)))];
}

/** The service that a host's name stands for inside a cluster: `db`, or `db.shop.svc`. */
export function serviceAt(host: string): string | undefined {
  return LOOPBACK.test(host) ? undefined : /^([a-z][\w-]*)(?:$|\.[\w-]+\.svc\b)/.exec(host)?.[1];
}
