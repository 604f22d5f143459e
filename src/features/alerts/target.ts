import { z } from "zod";
import type { AlertEvent } from "./alert-event.ts";
import { belongsTo, objectOf, withoutExporter } from "./kubernetes-labels.ts";
import { hasLabels, Labels, withUsualNames } from "./labels.ts";

export const Target = z.object({ service: z.string(), environment: z.string().optional() });
export type Target = z.infer<typeof Target>;

export const Services = z.object({
  default_environment: z.string().nullable(),
  rows: z.array(
    z.object({
      service: z.string(),
      environment: z.string(),
      labels: Labels,
      kubernetes: z.object({ namespace: z.string(), workload: z.string() }).nullish(),
    }),
  ),
});
export type Services = z.infer<typeof Services>;

type Entry = Services["rows"][number];

/** The entry of the catalogue that an alert is about. If that is unclear there is none, so that no fix goes to the wrong service. */
export function findTarget(event: AlertEvent, catalogue: Services | undefined): Target | undefined {
  const { post } = event;
  const labels = withUsualNames(withoutExporter(event.labels));
  const environment = labels.environment ?? labels.env;
  if (!catalogue)
    return labels.service ? { service: labels.service, ...(environment && { environment }) } : undefined;

  const words = labels.alertname
    ? Object.values(labels).map((value) => value.toLowerCase())
    : (post?.words ?? []);
  const isNamed = (name: string, label: string | undefined): boolean =>
    label ? label.toLowerCase() === name.toLowerCase() : words.includes(name.toLowerCase());
  // People write prod for production.
  const isInEnvironment = (entry: Entry): boolean =>
    entry.environment.toLowerCase().startsWith(environment?.toLowerCase() ?? "");
  const object = objectOf(event.labels);
  const owners = catalogue.rows.filter(
    ({ kubernetes }) =>
      object &&
      kubernetes &&
      kubernetes.namespace === object.namespace &&
      belongsTo(object, kubernetes.workload),
  );
  const fits = (entry: Entry): boolean =>
    Object.entries(entry.labels).every(
      ([name, value]) => (labels[name] ?? value).toLowerCase() === value.toLowerCase(),
    ) &&
    isInEnvironment(entry) &&
    // A workload of the same name in another namespace is another workload.
    !(
      object?.namespace &&
      !labels.service &&
      entry.kubernetes &&
      entry.kubernetes.namespace !== object.namespace
    );

  const possible = catalogue.rows.filter(fits);
  const labelled = possible.filter(
    (entry) => Object.keys(entry.labels).length > 0 && hasLabels(labels, entry.labels),
  );
  const running = labels.service ? [] : owners.filter(isInEnvironment);
  const byName = possible.filter(({ service }) => isNamed(service, labels.service));
  const named = [running, labelled].find((entries) => entries.length > 0) ?? byName;
  if (new Set(named.map(({ service }) => service)).size !== 1) return undefined;
  const entry =
    (named.length === 1 ? named[0] : named.find((each) => isNamed(each.environment, environment))) ??
    named.find((each) => each.environment === catalogue.default_environment);
  return entry && { service: entry.service, environment: entry.environment };
}
