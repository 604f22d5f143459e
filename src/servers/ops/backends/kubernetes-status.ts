import { z } from "zod";
import { messageOf } from "../../tool-error.ts";
import { type Api, Refusal } from "../api.ts";
import { formatSelector } from "./kubernetes-api.ts";
import { isClusterWide } from "./kubernetes-kinds.ts";
import { type KubernetesObject, listObjects, readObject } from "./kubernetes-objects.ts";
import { RECENT, summaryOf, type Trouble, troublesOf } from "./kubernetes-troubles.ts";

/** The pods of one workload mostly fail alike. */
const MAX_PODS = 3;
const MAX_EVENTS = 10;

const time = z.string().nullish();
const eventSchema = z.object({
  involvedObject: z.object({ kind: z.string().default(""), name: z.string().default("") }),
  reason: z.string().default(""),
  message: z.string().default(""),
  firstTimestamp: time,
  lastTimestamp: time,
  eventTime: time,
  series: z.object({ lastObservedTime: time }).nullish(),
});

interface Status {
  summary: string;
  troubles: Trouble[];
  /** The reads that failed, each with the permission that it lacks if that is why. */
  unread: string[];
}

/** What is wrong with an object, its pods, and the nodes and volumes of those in trouble. */
export async function readStatus(api: Api, namespace: string, object: KubernetesObject): Promise<Status> {
  const now = Date.now();
  const unread = new Set<string>();
  const attempt = <T>(permission: string, read: Promise<T>): Promise<T | never[]> =>
    read.catch((error: unknown) => {
      const isForbidden = error instanceof Refusal && error.status === 403;
      unread.add(isForbidden ? `lacks the permission to ${permission}` : messageOf(error));
      return [];
    });

  const { kind, spec } = object;
  const labelSelector = kind !== "PersistentVolumeClaim" && spec.selector && formatSelector(spec.selector);
  const own = labelSelector
    ? await attempt(`list pods in ${namespace}`, listObjects(api, "Pod", namespace, { labelSelector }))
    : [];
  const pods = (kind === "Pod" ? [object] : own)
    // An evicted pod stays listed for days after its replacement has started.
    .filter((pod) => kind === "Job" || pod === object || !isLongOver(pod, now))
    .filter((pod) => troublesOf(pod, now).length > 0)
    .sort((a, b) => Date.parse(b.metadata.creationTimestamp) - Date.parse(a.metadata.creationTimestamp))
    .slice(0, MAX_PODS);

  const nodes = new Set(pods.flatMap((pod) => pod.spec.nodeName ?? []));
  const claims = new Set(
    pods
      .filter((pod) => pod.status.phase === "Pending")
      .flatMap((pod) => pod.spec.volumes.flatMap((volume) => volume.persistentVolumeClaim?.claimName ?? [])),
  );
  const eventsIn = isClusterWide(kind) ? "default" : namespace;
  const [events, ...related] = await Promise.all([
    attempt(`list events in ${eventsIn}`, readWarnings(api, eventsIn, now)),
    ...[...nodes].map((name) => attempt("list nodes", readObject(api, "Node", "", name))),
    ...[...claims].map((name) =>
      attempt(
        `get persistentvolumeclaims in ${namespace}`,
        readObject(api, "PersistentVolumeClaim", namespace, name),
      ),
    ),
  ]);

  const objects = [...new Set([object, ...pods, ...related.flat()])];
  const isAbout = (event: Trouble): boolean =>
    objects.some((each) => each.kind === event.kind && each.metadata.name === event.name);
  return {
    summary: summaryOf(object),
    troubles: [
      ...objects.flatMap((each) => troublesOf(each, now)),
      ...events.filter(isAbout).slice(0, MAX_EVENTS),
    ],
    unread: [...unread],
  };
}

function isLongOver({ metadata, status }: KubernetesObject, now: number): boolean {
  const changes = (status.conditions ?? []).flatMap(({ lastTransitionTime: at }) => at ?? []);
  const latest = Math.max(...[metadata.creationTimestamp, ...changes].map(Date.parse));
  return status.phase === "Failed" && now - latest > RECENT;
}

/** Newest first. */
async function readWarnings(api: Api, namespace: string, now: number): Promise<Trouble[]> {
  const path = `/api/v1/namespaces/${namespace}/events`;
  const { items } = await api.get(path, z.object({ items: z.array(eventSchema) }), {
    fieldSelector: "type=Warning",
  });
  const last = (event: (typeof items)[number]): number =>
    Date.parse(event.series?.lastObservedTime ?? event.lastTimestamp ?? event.eventTime ?? "") || now;
  return items
    .filter((event) => now - last(event) < RECENT)
    .sort((a, b) => last(b) - last(a))
    .map(({ involvedObject, reason, message, firstTimestamp, eventTime }) => ({
      ...involvedObject,
      reason,
      detail: message,
      since: firstTimestamp ?? eventTime ?? null,
      source: "event",
    }));
}
