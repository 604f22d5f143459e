import { stringify } from "safe-stable-stringify";
import { z } from "zod";
import type { Deploy } from "../operations.ts";
import {
  type Deployment,
  metadataSchema,
  type Template,
  templateSchema,
  type Workload,
} from "./kubernetes-api.ts";

export const RESTARTED_AT = "kubectl.kubernetes.io/restartedAt";
export const CHANGE_CAUSE = "kubernetes.io/change-cause";
const REVISION = "deployment.kubernetes.io/revision";
const EARLIER_REVISIONS = "deployment.kubernetes.io/revision-history";

const replicaSetSchema = z.object({ metadata: metadataSchema, spec: z.object({ template: templateSchema }) });
type ReplicaSet = z.output<typeof replicaSetSchema>;

export interface Revision extends Deploy {
  template: Template;
}

/** The Deployment's revisions, newest first. */
export async function readHistory(workload: Workload): Promise<Revision[]> {
  const { api, namespace, deployment, labelSelector } = workload;
  const path = `/apis/apps/v1/namespaces/${namespace}/replicasets`;
  const { items } = await api.get(path, z.object({ items: z.array(replicaSetSchema) }), { labelSelector });
  const owned = items
    .filter((set) => set.metadata.ownerReferences.some((owner) => owner.uid === deployment.metadata.uid))
    .sort((a, b) => revisionOf(b) - revisionOf(a));

  const revisions = owned.flatMap((set, index) => {
    const template = templateOf(set);
    // Just after a change no ReplicaSet is current, until the controller has caught up.
    const current = index === 0 && stringify(template) === stringify(deployment.spec.template);
    const latest: Revision = {
      revision: String(revisionOf(set)),
      version: template.spec.containers.map((container) => container.image).join(", "),
      build: buildOf(set),
      current,
      status: current ? rolloutStatus(deployment) : "replaced",
      deployed_at: deployedAt(set, current ? deployment : undefined),
      by: null,
      description: describe(set, owned[index + 1]),
      template,
    };
    return [latest, ...earlierRevisions(set, latest)];
  });
  return revisions.sort((a, b) => Number(b.revision) - Number(a.revision));
}

/** A rollback renumbers the ReplicaSet that it reuses. Without its old numbers, it would pass for a new release. */
function earlierRevisions({ metadata }: ReplicaSet, latest: Revision): Revision[] {
  return (metadata.annotations[EARLIER_REVISIONS]?.split(",") ?? []).map((revision, index) => ({
    ...latest,
    revision,
    current: false,
    status: "replaced",
    deployed_at: index === 0 ? metadata.creationTimestamp : null,
    description: null,
  }));
}

function revisionOf(set: ReplicaSet): number {
  return Number(set.metadata.annotations[REVISION] ?? 0);
}

function templateOf(set: ReplicaSet): Template {
  const template = structuredClone(set.spec.template);
  delete template.metadata.labels["pod-template-hash"];
  return template;
}

function buildOf(set: ReplicaSet): string {
  const { metadata, spec } = templateOf(set);
  const annotations = { ...metadata.annotations, [RESTARTED_AT]: "" };
  return String(stringify({ spec, labels: metadata.labels, annotations }));
}

function progress({ status }: Deployment) {
  return status.conditions.find((condition) => condition.type === "Progressing");
}

function rolloutStatus(deployment: Deployment): Deploy["status"] {
  const { metadata, spec, status } = deployment;
  if (status.observedGeneration < metadata.generation) return "progressing";
  if (progress(deployment)?.reason === "ProgressDeadlineExceeded") return "failed";
  const counts = [status.replicas, status.updatedReplicas, status.availableReplicas];
  return counts.every((count) => count === spec.replicas) ? "succeeded" : "progressing";
}

/** A rollback reuses an old ReplicaSet, whose age then says nothing. Only the live rollout has a time. */
function deployedAt({ metadata }: ReplicaSet, live: Deployment | undefined): string | null {
  if (!metadata.annotations[EARLIER_REVISIONS]) return metadata.creationTimestamp;
  return (live && progress(live)?.lastUpdateTime) ?? null;
}

function describe(set: ReplicaSet, before: ReplicaSet | undefined): string | null {
  const { [CHANGE_CAUSE]: cause, [EARLIER_REVISIONS]: earlier } = set.metadata.annotations;
  // The cause is copied forward until someone sets another, so an unchanged one is stale.
  if (cause && cause !== before?.metadata.annotations[CHANGE_CAUSE]) return cause;
  if (earlier) return `Return to revision ${earlier.split(",").at(-1)}`;
  return before && buildOf(before) === buildOf(set) ? "Restart" : null;
}
