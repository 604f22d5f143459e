import { messageOf } from "../../tool-error.ts";
import type { LogQuery, Logs, TargetContext } from "../operations.ts";
import { required } from "../required.ts";
import { connect, formatSelector } from "./kubernetes-api.ts";
import { pathOf } from "./kubernetes-kinds.ts";
import { findWorkload, type KubernetesObject as Pod, listObjects } from "./kubernetes-objects.ts";

const MAX_PODS = 3;

export async function readLogs(
  context: TargetContext,
  { lines, seconds, previous }: LogQuery,
): Promise<Logs> {
  const { namespace, deployment } = required(context.target.kubernetes, "kubernetes");
  const api = await connect(context);
  const { kind, spec } = await findWorkload(api, namespace, deployment);
  const path = pathOf("Pod", namespace);
  const items = spec.selector
    ? await listObjects(api, "Pod", namespace, { labelSelector: formatSelector(spec.selector) })
    : [];
  if (items.length === 0) return { rows: [], notes: [`The ${kind} has no pods.`] };

  // Pods in trouble come first, then the newest: that is where a bad release shows.
  const created = (pod: Pod) => Date.parse(pod.metadata.creationTimestamp);
  items.sort((a, b) => troubles(b).length - troubles(a).length || created(b) - created(a));
  // During a rollout, a pod of another revision shows whether the trouble is the release's own.
  const revisionOf = (pod?: Pod) => pod?.metadata.name.replace(/-[^-]+$/, "");
  const other = items.filter((pod) => revisionOf(pod) !== revisionOf(items[0])).slice(0, 1);
  const pods = [...new Set([...items.slice(0, MAX_PODS - 1), ...other, ...items])].slice(0, MAX_PODS);
  const notes = pods.flatMap((pod) => troubles(pod).map((trouble) => `${pod.metadata.name}: ${trouble}.`));
  if (items.length > pods.length) notes.push(`Read ${pods.length} of ${items.length} pods.`);

  const query = { tailLines: lines, sinceSeconds: seconds, timestamps: "true", previous: String(previous) };
  const failures: string[] = [];
  const read = async (pod: Pod) => {
    const source = pod.metadata.name;
    try {
      const container = containerOf(pod, context);
      const text = await api.getText(`${path}/${source}/log`, { ...query, container });
      return text
        .split("\n")
        .filter(Boolean)
        .map((line) => ({ source, ...splitTimestamp(line) }));
    } catch (error) {
      failures.push(`Cannot read ${source}: ${messageOf(error)}`);
      return [];
    }
  };
  const rows = (await Promise.all(pods.map(read))).flat();
  if (failures.length === pods.length) throw new Error([...failures, ...notes].join("\n"));
  rows.sort((a, b) => Date.parse(a.time) - Date.parse(b.time));
  return { rows, notes: [...notes, ...failures] };
}

function containerOf({ metadata, spec }: Pod, { target }: TargetContext): string {
  const preferred =
    target.kubernetes?.container ?? metadata.annotations["kubectl.kubernetes.io/default-container"];
  return preferred ?? spec.containers[0]?.name ?? "";
}

function troubles({ status }: Pod): string[] {
  const found = status.phase === "Running" ? [] : [`phase ${status.phase}`];
  for (const { name, ready, restartCount, state } of status.containerStatuses) {
    if (!ready) found.push(`${name} is not ready (${state.waiting?.reason ?? "no reason given"})`);
    if (restartCount > 0) found.push(`${name} has restarted ${restartCount} times`);
  }
  return found;
}

function splitTimestamp(stamped: string): { time: string; line: string } {
  const [time = "", ...words] = stamped.split(" ");
  return { time, line: words.join(" ") };
}
