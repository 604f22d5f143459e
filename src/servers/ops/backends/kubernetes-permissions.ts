import { z } from "zod";
import { isPattern } from "../catalogue.ts";
import type { CallContext } from "../operations.ts";
import { required } from "../required.ts";
import { connect } from "./kubernetes-api.ts";

/** Each is a verb, a resource and its API group. */
const READS = {
  namespaced: [
    ["get", "deployments", "apps"],
    ["get", "statefulsets", "apps"],
    ["get", "daemonsets", "apps"],
    ["list", "replicasets", "apps"],
    ["get", "jobs", "batch"],
    ["list", "pods", ""],
    ["get", "pods/log", ""],
    ["list", "events", ""],
    ["get", "persistentvolumeclaims", ""],
  ],
  clusterWide: [
    ["list", "nodes", ""],
    ["get", "persistentvolumes", ""],
  ],
};

const REVIEWS = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews";
const review = z.object({ status: z.object({ allowed: z.boolean() }) });

/** The reads that Kubernetes would refuse, such as `list events in shop`. Asking changes nothing. */
export async function missingPermissions(context: CallContext): Promise<string[]> {
  const { configured, templates } = context.catalogue;
  const targets = [...configured, ...templates].filter((target) => target.kubernetes);
  const places = new Map(
    targets.map((each) => [`${each.kubernetes?.context} ${each.kubernetes?.namespace}`, each]),
  );
  const missing = new Set<string>();
  for (const target of places.values()) {
    const api = await connect({ ...context, target });
    const { namespace, context: cluster, deployment } = required(target.kubernetes, "kubernetes");
    const ask = async ([verb, path = "", group]: string[], within?: string): Promise<string[]> => {
      const [resource, subresource] = path.split("/");
      // A Role may allow only the Deployments that it names.
      const name = resource === "deployments" && !isPattern(deployment) ? deployment : undefined;
      const spec = { resourceAttributes: { verb, resource, subresource, group, name, namespace: within } };
      const { status } = await api.write("POST", REVIEWS, { spec }, review);
      const words = [verb, path, within && `in ${within}`, cluster && `(${cluster})`];
      return status.allowed ? [] : [words.filter(Boolean).join(" ")];
    };
    const refused = await Promise.all([
      ...READS.namespaced.map((read) => ask(read, isPattern(namespace) ? undefined : namespace)),
      ...READS.clusterWide.map((read) => ask(read)),
    ]);
    for (const permission of refused.flat()) missing.add(permission);
  }
  return [...missing];
}
