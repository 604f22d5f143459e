import type { Labels } from "./labels.ts";

type KubernetesObject = { kind: string; name: string; namespace?: string };

const EXPORTER = /kube-state-metrics|node[-_]exporter|kubelet|cadvisor/;

/** The labels that name an alert's subject in kube-prometheus-stack, the most specific first. */
const KINDS = {
  persistentvolumeclaim: "PersistentVolumeClaim",
  job_name: "Job",
  statefulset: "StatefulSet",
  daemonset: "DaemonSet",
  deployment: "Deployment",
  pod: "Pod",
};

/** An alert's labels without those that name the exporter which measured it, and so say nothing of its subject. */
export function withoutExporter(labels: Labels): Labels {
  const isAboutExporter = /^(?:TargetDown|KubeStateMetrics)/.test(labels.alertname ?? "");
  if (isAboutExporter || !EXPORTER.test(`${labels.job} ${labels.service}`)) return labels;
  const isOwn = ([name, value]: [string, string]): boolean =>
    ["service", "job", "pod", "container"].includes(name)
      ? EXPORTER.test(value)
      : name === "instance" && !isFromNode(labels);
  return Object.fromEntries(Object.entries(labels).filter((label) => !isOwn(label)));
}

/** The Kubernetes object that an alert's labels name. A node may be named by its address. */
export function objectOf(all: Labels): KubernetesObject | undefined {
  const labels = withoutExporter(all);
  const { namespace, persistentvolume } = labels;
  for (const [label, kind] of Object.entries(KINDS)) {
    const name = labels[label];
    if (name && namespace) return { kind, name, namespace };
  }
  if (persistentvolume) return { kind: "PersistentVolume", name: persistentvolume };
  const node = nodeOf(all);
  return node ? { kind: "Node", name: node } : undefined;
}

export function nodeOf(labels: Labels): string | undefined {
  return labels.node ?? (isFromNode(labels) ? labels.instance?.replace(/:\d+$/, "") : undefined);
}

/** Whether an object is a workload, or one of its pods. A Deployment's pods end in two hashes, the others' in one part. */
export function belongsTo({ kind, name }: KubernetesObject, workload: string): boolean {
  if (kind !== "Pod") return name === workload && /^(?:Deployment|StatefulSet|DaemonSet)$/.test(kind);
  const suffix = /^(?:(?:[a-z\d]{6,10}-)?[a-z\d]{5}|\d+)$/;
  const [hash = "", ...rest] = name.slice(workload.length + 1).split("-");
  // A template's hash has no vowels, which tells checkout-7d9f8b6c5-x2x4z from checkout-worker-x2x4z.
  const isOtherWorkload = rest.length > 0 && /^[a-z]+$/.test(hash) && /[aeiou]/.test(hash);
  return name.startsWith(`${workload}-`) && suffix.test([hash, ...rest].join("-")) && !isOtherWorkload;
}

const isFromNode = ({ job, service }: Labels): boolean => /node[-_]exporter/.test(`${job} ${service}`);
