/** What an alert measures. The first that fits counts, so that DiskErrors is about a disk. */
const SIGNALS = {
  heartbeat: /\b(?:watchdog|dead ?mans? ?(?:switch|snitch)|info inhibitor)\b/,
  certificate:
    /\b(?:certs?|certificates?|certmanager|ssl|tls|x509)\b.*\b(?:expir\w*|not after|renew\w*)|\bexpir\w*.*\b(?:certs?|certificates?)\b/,
  disk: /\b(?:disks?|filesystem|inodes?|persistent ?volume|volume stats|pvc|(?:storage|free) (?:space|full|usage|capacity))\b/,
  machine: /^(?:kube )?(?:node|host)\b(?! js)|^kubelet\b|\b(?:clock|ntp|raid|temperature|battery)\b/,
  housekeeping: /\b(?:backups?|quota|expir(?:es|y|ing|ation)|overcommit)\b/,
  workload:
    /^kube (?:pod|container|deployment|stateful set|daemon set|job)\b|\b(?:crash\w*|oom\w*|restart\w*|rollout|replicas|image pull)\b/,
  errors: /\b(?:errors?|5 ?xx|50\d|fail\w*|exceptions?|panics?|burn|success rate)\b/,
  latency: /\b(?:latency|slow\w*|duration|response times?|p ?9\d|timeouts?|apdex)\b/,
  availability: /\b(?:down|up|unavailable|availability|unhealthy|unreachable|health\w*|not ready|probe)\b/,
  resources: /\b(?:cpu|memory|heap|throttl\w*|goroutines|threads)\b/,
};

export type Signal = keyof typeof SIGNALS | "other";

/** Reads an alert's name, and failing that the names of the metrics in its expression. */
export function signalOf(name: string, metrics: string[] = []): Signal {
  const kinds = Object.keys(SIGNALS) as (keyof typeof SIGNALS)[];
  const [named, ...measured] = [name, ...metrics].map((text) => {
    const words = text
      .replace(/([a-z])([A-Z\d])|([A-Z])([A-Z][a-z])/g, "$1$3 $2$4")
      .replace(/[^a-z\d]+/gi, " ")
      .toLowerCase();
    return kinds.find((kind) => SIGNALS[kind].test(words));
  });
  // A certificate's metric outranks a name such as ProbeFailing.
  return measured.find((kind) => kind === "certificate") ?? named ?? measured.find(Boolean) ?? "other";
}

/** Whether neither a service's code nor its dependencies explain such a signal. */
export function isBeyondDeploys(signal: Signal): boolean {
  return ["heartbeat", "certificate", "disk", "machine", "housekeeping"].includes(signal);
}
