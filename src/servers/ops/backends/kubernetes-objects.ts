import { z } from "zod";
import { type Api, Refusal } from "../api.ts";
import { metadataSchema, selectorSchema } from "./kubernetes-api.ts";
import { type Kind, pathOf } from "./kubernetes-kinds.ts";

const text = z.string().nullish();
const amount = z.number().optional();

const state = z.object({
  waiting: z.object({ reason: text, message: text }).optional(),
  terminated: z.object({ reason: text, message: text, exitCode: z.number(), finishedAt: text }).optional(),
});

const containerStatus = z.object({
  name: z.string(),
  ready: z.boolean(),
  restartCount: z.number(),
  state: state.prefault({}),
  lastState: state.prefault({}),
});

const container = z.object({
  name: z.string(),
  resources: z.object({ limits: z.object({ memory: text }).optional() }).optional(),
});

const volume = z.object({ persistentVolumeClaim: z.object({ claimName: z.string() }).optional() });

const condition = z.object({
  type: z.string(),
  status: z.string(),
  reason: text,
  message: text,
  lastTransitionTime: text,
});

/** One shape for every kind: each has some of these fields. */
const objectSchema = z.object({
  metadata: metadataSchema.omit({ uid: true, ownerReferences: true }).extend({ deletionTimestamp: text }),
  spec: z.object({
    replicas: amount,
    selector: selectorSchema.optional(),
    nodeName: text,
    unschedulable: z.boolean().optional(),
    containers: z.array(container).default([]),
    volumes: z.array(volume).default([]),
  }),
  status: z
    .object({
      phase: text,
      reason: text,
      message: text,
      conditions: z.array(condition).nullish(),
      containerStatuses: z.array(containerStatus).default([]),
      initContainerStatuses: z.array(containerStatus).default([]),
      addresses: z.array(z.object({ address: z.string() })).default([]),
      capacity: z.object({ storage: text }).optional(),
      readyReplicas: amount,
      updatedReplicas: amount,
      desiredNumberScheduled: amount,
      numberReady: amount,
      updatedNumberScheduled: amount,
      active: amount,
      succeeded: amount,
      failed: amount,
    })
    .prefault({}),
});

export type KubernetesObject = z.output<typeof objectSchema> & { kind: Kind };

export async function listObjects(
  api: Api,
  kind: Kind,
  namespace: string,
  query: Record<string, string>,
): Promise<KubernetesObject[]> {
  const { items } = await api.get(pathOf(kind, namespace), z.object({ items: z.array(objectSchema) }), query);
  return items.map((item) => ({ ...item, kind }));
}

/** A node may be named by its address, as node-exporter's alerts do. */
export async function readObject(
  api: Api,
  kind: Kind,
  namespace: string,
  name: string,
): Promise<KubernetesObject> {
  if (kind !== "Pod" && kind !== "Node")
    return { ...(await api.get(`${pathOf(kind, namespace)}/${name}`, objectSchema)), kind };
  // Both are listed, so that one permission serves every read of them.
  let [found] = await listObjects(api, kind, namespace, { fieldSelector: `metadata.name=${name}` });
  if (!found && kind === "Node")
    found = (await listObjects(api, kind, namespace, {})).find(({ status }) =>
      status.addresses.some(({ address }) => address === name),
    );
  if (found) return found;
  throw new Error(`Kubernetes has no ${kind} ${name}${kind === "Pod" ? ` in ${namespace}` : ""}.`);
}

/** A service runs as a Deployment, or failing that as a StatefulSet or a DaemonSet of the same name. */
export async function findWorkload(api: Api, namespace: string, name: string): Promise<KubernetesObject> {
  const read = (kind: Kind) => readObject(api, kind, namespace, name);
  return read("Deployment").catch((error: unknown) => {
    if (!(error instanceof Refusal && error.status === 404)) throw error;
    return Promise.any([read("StatefulSet"), read("DaemonSet")]).catch(({ errors }: AggregateError) => {
      const forbidden = (errors as unknown[]).find((each) => each instanceof Refusal && each.status === 403);
      throw forbidden instanceof Error ? new Error(`${error.message} ${forbidden.message}`) : error;
    });
  });
}
