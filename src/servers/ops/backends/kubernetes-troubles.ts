import { MINUTE } from "../duration.ts";
import type { KubernetesObject } from "./kubernetes-objects.ts";

/** Something wrong, in Kubernetes' own words. */
export interface Trouble {
  kind: string;
  name: string;
  reason: string;
  detail: string;
  since: string | null;
  /** An event is a report of the past; a status is how things stand. */
  source: "status" | "event";
}

/** Kubernetes keeps events for an hour. A crash from before then, of a container that is ready, is history too. */
export const RECENT = 60 * MINUTE;

const GOOD_IF_TRUE = /^(?:Ready|Progressing|PodScheduled)$/;
const BAD_IF_TRUE = /Pressure|Unavailable|^Failed$|^ReplicaFailure$|Deadlock|Readonly|Problem|ResizePending/;
const STARTING = /^(?:ContainerCreating|PodInitializing)$/;

type Found = [reason: string, detail?: string | null, since?: string | null];

export function troublesOf(object: KubernetesObject, now: number): Trouble[] {
  const { kind, metadata, spec, status } = object;
  if (status.phase === "Succeeded") return [];
  const found = containerTroubles(object, now);
  if (status.reason) found.push([status.reason, status.message]);
  else if (kind !== "Pod" && /^(?:Pending|Lost|Failed)$/.test(status.phase ?? ""))
    found.push([status.phase ?? "", status.message, metadata.creationTimestamp]);
  if (spec.unschedulable) found.push(["Cordoned", "It takes no new pods."]);

  for (const { type, status: holds, reason, message, lastTransitionTime: since } of status.conditions ?? []) {
    if (GOOD_IF_TRUE.test(type) ? holds === "True" : !(BAD_IF_TRUE.test(type) && holds === "True")) continue;
    // A pod that is not ready says nothing new if a container has said why, or if it is shutting down.
    if (kind === "Pod" && type === "Ready" && (found.length > 0 || metadata.deletionTimestamp)) continue;
    found.push([type === "Ready" ? "NotReady" : kind === "Node" ? type : (reason ?? type), message, since]);
  }
  return found.map(([reason, detail, since]) => ({
    kind,
    name: metadata.name,
    reason,
    detail: detail ?? "",
    since: since ?? null,
    source: "status",
  }));
}

function containerTroubles({ spec, status }: KubernetesObject, now: number): Found[] {
  const unready = status.conditions?.find(({ type, status: holds }) => type === "Ready" && holds !== "True");
  return [...status.initContainerStatuses, ...status.containerStatuses].flatMap((container) => {
    const { name, ready, restartCount, state, lastState } = container;
    const found: Found[] = [];
    const { reason, message } = state.waiting ?? {};
    if (reason && !STARTING.test(reason))
      found.push([reason, message ?? `${name} is waiting`, unready?.lastTransitionTime]);

    const ended = state.terminated ?? lastState.terminated;
    const isPast = ready && !(now - Date.parse(ended?.finishedAt ?? "") < RECENT);
    if (!ended || isPast || (ended.exitCode === 0 && reason !== "CrashLoopBackOff")) return found;
    const limit = spec.containers.find((each) => each.name === name)?.resources?.limits?.memory;
    const detail = [
      `${name} exited with code ${ended.exitCode}`,
      ended.reason === "OOMKilled" && limit && `memory limit ${limit}`,
      restartCount > 0 && `restarts: ${restartCount}`,
      ended.message,
    ];
    return [...found, [ended.reason ?? "Error", detail.filter(Boolean).join("; "), ended.finishedAt]];
  });
}

/** How an object stands, in a few words. */
export function summaryOf({ kind, metadata, spec, status }: KubernetesObject): string {
  const wanted = spec.replicas ?? status.desiredNumberScheduled;
  const updated = status.updatedReplicas ?? status.updatedNumberScheduled ?? 0;
  const isReady = status.conditions?.some(({ type, status: holds }) => type === "Ready" && holds === "True");
  const words = [
    wanted !== undefined && `${status.readyReplicas ?? status.numberReady ?? 0} of ${wanted} ready`,
    wanted !== undefined && updated < wanted && `rollout at ${updated} of ${wanted}`,
    kind === "Job" &&
      `${status.active ?? 0} running, ${status.succeeded ?? 0} succeeded, ${status.failed ?? 0} failed`,
    status.phase,
    (kind === "Pod" || kind === "Node") && (isReady ? "ready" : "not ready"),
    status.capacity?.storage,
  ];
  return `${kind} ${metadata.name}: ${words.filter(Boolean).join(", ")}`;
}
