/** Made-up incidents, one for each row of the table in docs/triage.md. Times are in minutes before now. */

/** A signal that is `before` until `minutes` ago, and `after` since. */
const step = (before, after, minutes) => (ago) => (ago > minutes ? before : after);
const flat = (value) => () => value;
const lines = (minutes, line) => ({ minutes, line });

const ERRORS = { name: "HighErrorRate", metric: "errors", test: "> 0.05" };
const SLOW = { name: "HighLatency", metric: "latency", test: "> 1" };
const REFUSED =
  '{"level":"error","msg":"query failed","err":{"message":"connect ECONNREFUSED postgres:5432"}}';
const TYPE_ERROR = "ERROR TypeError: Cannot read properties of undefined (reading 'currency')";

/** The alert is about `web`, which depends on `db`. `deploys` say how long ago each went from v1 to v2. */
export const MEASURED: Record<string, any> = {
  "A bad release": {
    rule: ERRORS,
    web: { errors: step(0.001, 0.3, 8) },
    deploys: { web: 9 },
    logs: lines(8, TYPE_ERROR),
    says: /Likely cause:.* the deploy of .v2.*\n.*Confidence:.* high[^]*became true at[^]*TypeError.*\(new\)/,
    fix: "web",
  },
  "A release that slows a service": {
    rule: SLOW,
    web: { latency: step(0.2, 2, 8) },
    deploys: { web: 10 },
    says: /Likely cause:.* the deploy of .v2.*\n.*Confidence:.* medium[^]*Ruled out:.*db.*as usual/,
    fix: "web",
  },
  "A feature flag, flipped 15 minutes after a deploy": {
    rule: ERRORS,
    web: { errors: step(0.001, 0.3, 8) },
    deploys: { web: 23 },
    logs: lines(8, TYPE_ERROR),
    says: /Possible cause:.* the deploy of .v2.*\n.*Confidence:.* low.*had served for 1[45] minutes/,
  },
  "Errors that began before a deploy": {
    rule: ERRORS,
    web: { errors: step(0.001, 0.3, 20) },
    deploys: { web: 5 },
    says: /what, is not known[^]*Ruled out:.*deploy of .v2.*began 1[45] minutes before it/,
  },
  "Errors that were climbing before a deploy, and crossed the threshold after it": {
    rule: ERRORS,
    web: { errors: (ago) => Math.max(0.001, (20 - ago) * 0.004) },
    deploys: { web: 10 },
    says: /Ruled out:.*deploy of .v2.*before it[^]*having begun to move/,
  },
  "A certificate that expires, beside a deploy": {
    rule: { name: "CertificateExpiresSoon", metric: "days_left", test: "< 10" },
    web: { days_left: step(11, 9, 3) },
    deploys: { web: 10 },
    says: /Likely cause:.* a certificate[^]*Ruled out:.*deploy of .v2[^]*renew it/,
  },
  "A dead database, beside a deploy": {
    rule: ERRORS,
    web: { errors: step(0.001, 0.9, 6) },
    deploys: { web: 10 },
    logs: lines(6, REFUSED),
    says: /Likely cause:.*postgres. cannot be reached/,
  },
  "A slow dependency, beside a deploy": {
    rule: SLOW,
    web: { latency: step(0.2, 2.2, 8) },
    db: { latency: step(0.02, 2, 8) },
    deploys: { web: 10 },
    says: /Likely cause:.* another service, .db/,
    charts: 2,
  },
  "A bad release of a dependency": {
    rule: ERRORS,
    web: { errors: step(0.001, 0.3, 8) },
    db: { errors: step(0.001, 0.5, 8) },
    deploys: { db: 9 },
    says: /Likely cause:.* another service, .db.*deploy of .v2/,
    fix: "db",
    charts: 2,
  },
  "A surge of traffic, beside a deploy": {
    rule: SLOW,
    web: { latency: step(0.2, 2, 8), traffic: step(100, 900, 8) },
    deploys: { web: 12 },
    says: /Likely cause:.* a surge of traffic/,
  },
  "A full disk, beside a deploy": {
    rule: { name: "DiskAlmostFull", metric: "used", test: "> 0.95" },
    web: { used: step(0.9, 1, 5) },
    deploys: { web: 10 },
    logs: lines(5, "ERROR write /data/wal: no space left on device"),
    says: /Likely cause:.* a disk is full[^]*Ruled out:.*deploy of .v2/,
  },
  "A backlog, with healthy logs": {
    rule: { name: "QueueBacklog", metric: "waiting", test: "> 1000" },
    web: { waiting: step(10, 5000, 15) },
    says: /Likely cause:.* not known[^]*Ruled out:.*deploy of .v2.*db.*as usual[^]*Logs:.* no errors/,
  },
  "Slow responses, with nothing else changed": {
    rule: SLOW,
    web: { latency: step(0.2, 2, 8) },
    says: /Possible cause:.*web. itself; what, is not known[^]*Ruled out:.*db.*as usual/,
  },
  "A process that has run out of file handles": {
    rule: ERRORS,
    web: { errors: step(0.001, 0.5, 5) },
    logs: lines(5, "ERROR accept: too many open files"),
    says: /Likely cause:.* its process is stuck/,
    fix: "restart",
  },
};

export const USUAL = { errors: flat(0.001), latency: flat(0.2), traffic: flat(100) };

/** Each starts as a workload whose images have the `tags`, in turn. `labels` are what kube-prometheus-stack adds. */
export const IN_KUBERNETES: Record<string, any> = {
  "A release that crashes": {
    kind: "Deployment",
    tags: ["v1", "crash"],
    alert: "KubePodCrashLooping",
    says: /Likely cause:.* the deploy of .shop:crash.*\n.*high.*CrashLoopBackOff/,
    fix: "rollback",
  },
  "A release whose image is missing": {
    kind: "Deployment",
    tags: ["v1", "missing"],
    alert: "KubeContainerWaiting",
    says: /Likely cause:.* the deploy of .shop:missing.*\n.*ImagePullBackOff/,
    fix: "rollback",
  },
  "A release that crashes because its database is down": {
    kind: "Deployment",
    tags: ["v1", "crash"],
    alert: "KubePodCrashLooping",
    log: "panic: dial tcp 10.0.0.9:5432: connect: connection refused",
    says: /Likely cause:.*10.0.0.9. cannot be reached/,
  },
  "Pods that no node has room for": {
    kind: "Deployment",
    tags: ["v1", "huge"],
    alert: "KubePodNotReady",
    says: /Likely cause:.* no node can take its pods.*\n.*Insufficient memory/,
  },
  "A StatefulSet that runs out of memory": {
    kind: "StatefulSet",
    tags: ["oom"],
    alert: "KubeStatefulSetReplicasMismatch",
    label: "statefulset",
    says: /Likely cause:.* runs out of memory.*\n.*code 137; memory limit 64Mi[^]*Logs:/,
  },
  "A DaemonSet in a crash loop": {
    kind: "DaemonSet",
    tags: ["crash"],
    alert: "KubeDaemonSetRolloutStuck",
    label: "daemonset",
    says: /Possible cause:.* its process exits, for a reason that is not known[^]*0 of 1 ready/,
  },
  "A Job that fails": {
    kind: "Job",
    tags: ["fail"],
    alert: "KubeJobFailed",
    label: "job_name",
    says: /Possible cause:.*not known.*\n.*code 2/,
  },
};
