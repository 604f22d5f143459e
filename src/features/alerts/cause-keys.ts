import { dataOf, type Asker, type LookUp } from "../oncall/ops.ts";
import { nodeOf } from "./kubernetes-labels.ts";
import type { Labels } from "./labels.ts";
import { isLoopback, serviceAt, unreachableIn } from "./log-clues.ts";
import { Causes, Logs } from "./readings.ts";
import { isBeyondDeploys, signalOf } from "./signal.ts";
import type { Target } from "./target.ts";

/**
 * What the evidence blames for an alert, as keys such as `service:db`, `host:10.0.0.7` and `node:n1`. Alerts that
 * share a key share a cause. It makes two reads at most, and raises no card.
 */
export async function causeKeys(
  lookUp: LookUp,
  asker: Asker,
  { labels, target, at }: { labels: Labels; target: Target | undefined; at: number },
): Promise<string[]> {
  // A dependency that is down neither makes a certificate expire nor fills a disk.
  const [causes, logs] =
    target && !isBeyondDeploys(signalOf(labels.alertname ?? ""))
      ? await Promise.all([
          lookUp(asker, "find_cause", { ...target, at: new Date(at).toISOString() }),
          lookUp(asker, "service_logs", { ...target, patterns: true }),
        ])
      : [];
  const ranked = dataOf(causes, Causes);
  const blamed = ranked?.confidence !== "low" && ranked?.cause;
  const host = unreachableIn(dataOf(logs, Logs), at)?.host;
  const node = nodeOf(labels);
  const named = host && serviceAt(host);
  const keys = [
    blamed && `service:${blamed}`,
    host && !isLoopback(host) && `host:${host}`,
    named && `service:${named}`,
    node && `node:${node}`,
  ];
  return [...new Set(keys.filter((key): key is string => Boolean(key)))];
}
