import { z } from "zod";
import { messageOf } from "../../tool-error.ts";
import type { LogQuery, Logs, TargetJob } from "../operations.ts";
import { metadataSchema, readWorkload } from "./kubernetes-api.ts";

const MAX_PODS = 3;

const containerStatus = z.object({
  name: z.string(),
  ready: z.boolean(),
  restartCount: z.number(),
  state: z.object({ waiting: z.object({ reason: z.string().optional() }).optional() }).optional(),
});

const podSchema = z.object({
  metadata: metadataSchema,
  spec: z.object({ containers: z.array(z.object({ name: z.string() })) }),
  status: z.object({ phase: z.string(), containerStatuses: z.array(containerStatus).default([]) }),
});

type Pod = z.output<typeof podSchema>;

export async function readLogs(context: TargetJob, { lines, seconds, previous }: LogQuery): Promise<Logs> {
  const { api, namespace, labelSelector } = await readWorkload(context);
  const path = `/api/v1/namespaces/${namespace}/pods`;
  const { items } = await api.get(path, z.object({ items: z.array(podSchema) }), { labelSelector });
  if (items.length === 0) return { rows: [], notes: ["The Deployment has no pods."] };

  // Pods in trouble come first, then the newest: that is where a bad release shows.
  const created = (pod: Pod) => Date.parse(pod.metadata.creationTimestamp);
  const pods = items
    .sort((a, b) => troubles(b).length - troubles(a).length || created(b) - created(a))
    .slice(0, MAX_PODS);
  const notes = pods.flatMap((pod) => troubles(pod).map((trouble) => `${pod.metadata.name}: ${trouble}.`));
  if (items.length > pods.length) notes.push(`Read ${pods.length} of ${items.length} pods.`);

  const query = { tailLines: lines, sinceSeconds: seconds, timestamps: "true", previous: String(previous) };
  const failures: string[] = [];
  const read = async (pod: Pod) => {
    const source = pod.metadata.name;
    try {
      const text = await api.getText(`${path}/${source}/log`, {
        ...query,
        container: containerOf(pod, context),
      });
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
  return {
    rows: rows.sort((a, b) => Date.parse(a.time) - Date.parse(b.time)),
    notes: [...notes, ...failures],
  };
}

function containerOf({ metadata, spec }: Pod, { target }: TargetJob): string {
  const preferred =
    target.kubernetes?.container ?? metadata.annotations["kubectl.kubernetes.io/default-container"];
  return preferred ?? spec.containers[0]?.name ?? "";
}

function troubles({ status }: Pod): string[] {
  const found = status.phase === "Running" ? [] : [`phase ${status.phase}`];
  for (const { name, ready, restartCount, state } of status.containerStatuses) {
    if (!ready) found.push(`${name} is not ready (${state?.waiting?.reason ?? "no reason given"})`);
    if (restartCount > 0) found.push(`${name} has restarted ${restartCount} times`);
  }
  return found;
}

function splitTimestamp(stamped: string): { time: string; line: string } {
  const [time = "", ...words] = stamped.split(" ");
  return { time, line: words.join(" ") };
}
