import { isIPv6 } from "node:net";
import { resolve } from "node:path";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import { messageOf } from "../../tool-error.ts";
import { Api } from "../api.ts";
import type { TargetContext } from "../operations.ts";
import { required } from "../required.ts";
import { accessOf, readKubeContext, type KubeContext } from "./kubeconfig.ts";
import { pathOf } from "./kubernetes-kinds.ts";
import { withPluginCredential } from "./kubernetes-plugin.ts";

const SERVICE_ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount";

const NOT_RENEWED =
  ". The kubeconfig's auth-provider token is never renewed, so replace it with an exec plugin such as kubelogin";

// Long enough that a credential plugin does not run for each call, short enough to notice a rotated file.
const configs = new LRUCache<string, KubeContext>({ max: 100, ttl: 60_000 });

const textMap = z.record(z.string(), z.string());

export const metadataSchema = z.object({
  name: z.string(),
  uid: z.string(),
  creationTimestamp: z.string(),
  annotations: textMap.default({}),
  ownerReferences: z.array(z.object({ uid: z.string() })).default([]),
});

/** Loose, as a rollback sends a template back and must lose none of its fields. */
export const templateSchema = z.looseObject({
  metadata: z.looseObject({ labels: textMap, annotations: textMap.optional() }),
  spec: z.looseObject({ containers: z.array(z.looseObject({ name: z.string(), image: z.string() })) }),
});

export const selectorSchema = z.object({
  matchLabels: textMap.default({}),
  matchExpressions: z
    .array(z.object({ key: z.string(), operator: z.string(), values: z.array(z.string()).default([]) }))
    .default([]),
});

const deploymentSchema = z.object({
  metadata: metadataSchema.extend({ generation: z.number() }),
  spec: z.object({
    replicas: z.number(),
    paused: z.boolean().default(false),
    template: templateSchema,
    selector: selectorSchema,
  }),
  status: z.object({
    observedGeneration: z.number().default(0),
    replicas: z.number().default(0),
    updatedReplicas: z.number().default(0),
    availableReplicas: z.number().default(0),
    conditions: z
      .array(z.object({ type: z.string(), reason: z.string(), lastUpdateTime: z.string() }))
      .default([]),
  }),
});

export type Template = z.output<typeof templateSchema>;
export type Deployment = z.output<typeof deploymentSchema>;

/** A target's current Deployment, and the API client for it. */
export interface Workload {
  api: Api;
  namespace: string;
  path: string;
  deployment: Deployment;
  /** Selects its ReplicaSets and pods. */
  labelSelector: string;
}

export async function readWorkload(context: TargetContext): Promise<Workload> {
  const { namespace, deployment: name } = required(context.target.kubernetes, "kubernetes");
  const api = await connect(context);
  const path = `${pathOf("Deployment", namespace)}/${name}`;
  const deployment = await api.get(path, deploymentSchema);
  return { api, namespace, path, deployment, labelSelector: formatSelector(deployment.spec.selector) };
}

export function formatSelector({ matchLabels, matchExpressions }: Deployment["spec"]["selector"]): string {
  const expressions = matchExpressions.map(({ key, operator, values }) => {
    if (operator === "Exists") return key;
    return operator === "DoesNotExist" ? `!${key}` : `${key} ${operator.toLowerCase()} (${values.join(",")})`;
  });
  return [...Object.entries(matchLabels).map(([key, value]) => `${key}=${value}`), ...expressions].join(",");
}

export async function connect(context: TargetContext): Promise<Api> {
  try {
    const { kubeconfig } = context.settings;
    const config = kubeconfig ? await fromFile(context, kubeconfig) : inCluster(context);
    const isStored = config.user["auth-provider"] && !config.user.token;
    const credentials = `the credentials and their Role (docs/ops-kubernetes.md has one)${isStored ? NOT_RENEWED : ""}`;
    return new Api({ name: "Kubernetes", ...accessOf(config), credentials }, context);
  } catch (error) {
    const cause = messageOf(error).split("\n")[0];
    throw new Error(`Cannot get Kubernetes credentials (${cause}). Check kubeconfig in the ops settings.`);
  }
}

function fromFile(context: TargetContext, kubeconfig: string): Promise<KubeContext> {
  const file = resolve(context.host.directory, kubeconfig);
  const kubeContext = context.target.kubernetes?.context;
  const key = JSON.stringify([file, kubeContext]);
  let config = configs.get(key);
  if (!config) {
    config = readKubeContext(file, kubeContext);
    configs.set(key, config);
  }
  return withPluginCredential(context, config);
}

function inCluster({ host: { env } }: TargetContext): KubeContext {
  const { KUBERNETES_SERVICE_HOST: address, KUBERNETES_SERVICE_PORT: port = "443" } = env;
  if (!address) throw new Error("this is not a pod, and no kubeconfig is set");
  const server = `https://${isIPv6(address) ? `[${address}]` : address}:${port}`;
  return {
    cluster: { server, "certificate-authority": "ca.crt" },
    user: { tokenFile: "token" },
    directory: SERVICE_ACCOUNT,
  };
}
