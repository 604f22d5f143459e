/** Where each kind that can be read lives. */
export const KINDS = {
  Deployment: { group: "apps", resource: "deployments" },
  StatefulSet: { group: "apps", resource: "statefulsets" },
  DaemonSet: { group: "apps", resource: "daemonsets" },
  Job: { group: "batch", resource: "jobs" },
  Pod: { group: "", resource: "pods" },
  PersistentVolumeClaim: { group: "", resource: "persistentvolumeclaims" },
  PersistentVolume: { group: "", resource: "persistentvolumes" },
  Node: { group: "", resource: "nodes" },
};

export type Kind = keyof typeof KINDS;

export const isClusterWide = (kind: Kind): boolean => kind === "Node" || kind === "PersistentVolume";

export function pathOf(kind: Kind, namespace: string): string {
  const { group, resource } = KINDS[kind];
  return `${group ? `/apis/${group}` : "/api"}/v1${isClusterWide(kind) ? "" : `/namespaces/${namespace}`}/${resource}`;
}
