import { foldName } from "../choice.ts";
import type { Catalogue } from "./catalogue.ts";
import { formatLabels, hasLabels } from "./labels.ts";
import type { Alert } from "./operations.ts";
import type { Labels } from "./settings.ts";

/**
 * Rules judge a silence by its `service` and `environment`. So one that names no service must not reach a service's
 * alerts, nor those of another environment than it names.
 */
export function checkUnowned(
  { targets, defaultEnvironment }: Catalogue,
  args: { alertname: string; environment?: string; labels: Labels },
  matching: Alert[],
): void {
  const { alertname: _, ...given } = args.labels;
  if (Object.keys(given).length === 0)
    throw new Error('Give service, or labels that say which alert is meant, such as {"node": "n1"}.');
  if (matching.length === 0)
    throw new Error(`No active ${args.alertname} has ${formatLabels(given)}. Look at active_alerts.`);

  const asked = foldName(args.environment ?? "");
  for (const { labels } of matching) {
    const owner = targets.find((target) => hasLabels(labels, target.labels));
    if (owner) throw new Error(`That alert belongs to ${owner.title}. Set service to ${owner.service}.`);
    const stated = (labels.environment ?? labels.env)?.toLowerCase();
    // People write prod for production.
    const homes = targets.filter(({ environment, kubernetes }) =>
      stated ? environment.startsWith(stated) : kubernetes && kubernetes.namespace === labels.namespace,
    );
    const home =
      homes.length > 0 ? homes.map(({ environment }) => environment) : [stated ?? defaultEnvironment ?? ""];
    if (!home.includes(asked))
      throw new Error(
        home[0]
          ? `Set environment to ${home[0]}, where that alert is.`
          : "Leave out environment, as that alert names none.",
      );
  }
}
