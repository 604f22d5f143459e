import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { connectOps } from "../servers/ops/connect-ops.ts";
import { startTeam, textOf, until } from "../support/team.ts";
import { IN_KUBERNETES, MEASURED, USUAL } from "./support/incidents.ts";
import { startKubelet } from "./support/kubelet.ts";
import { type Cluster, manualAccount, startKubernetes } from "./support/kubernetes.ts";
import { startAlertmanager, startPrometheus } from "./support/monitoring.ts";

const TOKEN = "a-token-for-alertmanager";
const NOW = Date.now();
const EXPORTER = { service: "prometheus-kube-state-metrics", job: "kube-state-metrics" };
const [measured, inKubernetes] = [MEASURED, IN_KUBERNETES].map((all) =>
  Object.entries(all).map(([name, incident], index) => ({ name, id: `case${index}`, ...incident })),
);
const ago = (minutes) => new Date(NOW - minutes * 60_000).toISOString();

let cluster: Cluster;
let alertmanager, prometheus, kubelet, kubeconfig;

/** Two hours of every signal, with a little noise, as OpenMetrics. */
function history() {
  const series = measured.flatMap((incident) =>
    ["web", "db"].flatMap((service) =>
      Object.entries<any>({ ...USUAL, ...incident[service] }).map(([metric, valueAt]) =>
        Array.from({ length: 241 }, (_, index) => {
          const minutes = 120 - index / 2;
          const value = valueAt(minutes) * (1 + Math.sin(index * 7.3 + service.length) / 100);
          return `${metric}{case="${incident.id}",service="${service}"} ${value} ${Math.floor(NOW / 1000) - minutes * 60}`;
        }).join("\n"),
      ),
    ),
  );
  return `${series.sort().join("\n")}\n# EOF\n`;
}

beforeAll(async () => {
  [cluster, alertmanager] = await Promise.all([startKubernetes(), startAlertmanager()]);
  const rules = measured.map(({ id, rule }) => ({
    alert: rule.name,
    expr: `${rule.metric}{case="${id}",service="web"} ${rule.test}`,
  }));
  prometheus = await startPrometheus({
    scrape: [],
    alertmanager: alertmanager.url,
    rules,
    history: history(),
  });
  kubeconfig = cluster.kubeconfig(await manualAccount(cluster));
  const logOf = (url) => inKubernetes.find(({ id }) => url.includes(`/${id}-`))?.log ?? "INFO started";
  kubelet = await startKubelet(cluster, "shop", logOf);
});

afterAll(async () => {
  kubelet?.stop();
  await Promise.all([cluster, alertmanager, prometheus].map((program) => program?.stop()));
});

/** Hands an alert that Alertmanager has to a bot with no model, and returns the report. */
async function triage({ reads, ...settings }: any, labels, files = {}) {
  const team = await startTeam({
    bots: 0,
    config: {
      toolsets: {
        ops: {
          builtin: "ops",
          tools: ["*"],
          read_only: ["list_services", ...reads],
          settings: { ...settings, alertmanager: { url: alertmanager.url } },
        },
      },
      helper: { alerts: ["#alerts"] },
      alert_webhooks: { alertmanager: { token: TOKEN, channel: "#alerts" } },
    },
  });
  for (const [name, text] of Object.entries<string>(files)) writeFileSync(join(team.folder, name), text);
  const { url } = await team.addBot();
  const alert = await until(async () => {
    const all: any = await (await fetch(`${alertmanager.url}/api/v2/alerts`)).json();
    return all.find((each) => Object.entries(labels).every(([name, value]) => each.labels[name] === value));
  });
  await fetch(`${url}/webhooks/alertmanager`, {
    method: "POST",
    headers: { authorization: `Bearer ${TOKEN}` },
    body: JSON.stringify({ alerts: [{ ...alert, status: "firing" }] }),
  });
  const thread = await until(() => team.slack.messages("C0ALERTS")[0]);
  const message = await team.said(thread, /cause:/);
  await team.settled();
  const charts = team
    .replies(thread)
    .flatMap(({ files: images = [], blocks = [] }) => [
      ...images,
      ...blocks.filter(({ type }) => type === "data_visualization"),
    ]);
  return { text: textOf(message), charts: charts.length };
}

const fixesIn = (text) => text.match(/\[(?:Roll back|Restart)\]/g) ?? [];

test.each(measured)("$name", async ({ id, deploys = {}, logs, says, fix, charts = 1 }) => {
  const commands = {
    recent_deploys: ["cat", "{service}.deploys"],
    service_logs: ["cat", "{service}.logs"],
    restart_service: ["true"],
    rollback_deploy: ["true", "{to_revision}"],
  };
  const environments = { production: { commands } };
  const signals = Object.fromEntries(Object.keys(USUAL).map((name) => [name, `${name}{case="${id}"}`]));
  const settings = {
    reads: ["error_rate", "active_alerts", "explain_alert", "recent_deploys", "service_logs", "find_cause"],
    prometheus: { url: prometheus.url, error_rate_query: `errors{case="${id}",$labels}` },
    signals,
    services: { web: { depends_on: ["db"], environments }, db: { environments } },
  };
  const files = ["web", "db"].flatMap((service) => {
    const releases = [
      { revision: "v2", deployed_at: ago(deploys[service] ?? 3000) },
      { revision: "v1", deployed_at: ago(9000) },
    ];
    const log = Array.from({ length: 60 }, (_, index) => {
      const minutes = 30 - index / 2;
      const isBad = service === "web" && minutes <= logs?.minutes;
      return `${ago(minutes)} ${isBad ? logs.line : '{"level":"info","msg":"served","error":null}'}`;
    });
    return [
      [`${service}.deploys`, JSON.stringify(releases)],
      [`${service}.logs`, log.join("\n")],
    ];
  });

  const report = await triage(settings, { case: id }, Object.fromEntries(files));
  expect(report.text).toMatch(says);
  expect(report.charts).toBe(charts);
  expect(fixesIn(report.text)).toEqual(fix ? [fix === "restart" ? "[Restart]" : "[Roll back]"] : []);
  if (fix === "db") expect(report.text).toMatch(/Proposed fix:.* in .db., roll back to .v1/);
});

async function fire(labels) {
  const body = JSON.stringify([{ labels }]);
  const headers = { "content-type": "application/json" };
  expect((await fetch(`${alertmanager.url}/api/v2/alerts`, { method: "POST", headers, body })).ok).toBe(true);
  return labels;
}

const inShop = (service, config = kubeconfig) => ({
  kubeconfig: config,
  services: { [service]: { environments: { production: { kubernetes: { namespace: "shop" } } } } },
});
const KUBERNETES_READS = { reads: ["active_alerts", "recent_deploys", "service_logs", "kubernetes_status"] };

test.each(inKubernetes)("$name", async ({ id, kind, tags, alert, label, says, fix }) => {
  const path = `/apis/${kind === "Job" ? "batch" : "apps"}/v1/namespaces/shop/${kind.toLowerCase()}s`;
  const template = (tag) => ({
    metadata: { labels: { app: id } },
    spec: {
      containers: [{ name: "web", image: `shop:${tag}`, resources: { limits: { memory: "64Mi" } } }],
      tolerations: [{ operator: "Exists" }],
      ...(kind === "Job" && { restartPolicy: "Never" }),
    },
  });
  const own = kind === "Job" ? { backoffLimit: 0 } : { selector: { matchLabels: { app: id } } };
  let pod;
  for (const [index, tag] of tags.entries()) {
    const spec = { ...own, template: template(tag) };
    await (index === 0
      ? cluster.admin("POST", path, { metadata: { name: id }, spec })
      : cluster.admin("PATCH", `${path}/${id}`, { spec }));
    pod = await until(async () => {
      const { items } = await cluster.admin("GET", `/api/v1/namespaces/shop/pods?labelSelector=app=${id}`);
      // Binding a pod already gives it a condition, before the kubelet has said how its container fares.
      const hasFate = ({ type, status }) => type === "Ready" || status === "False";
      return items.find(
        (each) => each.spec.containers[0].image.endsWith(tag) && each.status.conditions?.some(hasFate),
      );
    });
  }
  const subject = label ? { [label]: id } : { pod: pod.metadata.name };
  const labels = await fire({ alertname: alert, namespace: "shop", ...EXPORTER, ...subject });

  const { text } = await triage({ ...inShop(id), ...KUBERNETES_READS }, labels);
  expect(text).toMatch(says);
  expect(text.split("\n")[0]).not.toContain("kube-state-metrics");
  expect(fixesIn(text)).toEqual(fix ? ["[Roll back]"] : []);
});

test("A volume that cannot be provisioned", async () => {
  const spec = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } };
  await cluster.admin("POST", "/api/v1/namespaces/shop/persistentvolumeclaims", {
    metadata: { name: "data" },
    spec,
  });
  await cluster.admin("POST", "/api/v1/namespaces/shop/events", {
    metadata: { name: "data.1" },
    involvedObject: { kind: "PersistentVolumeClaim", name: "data", namespace: "shop" },
    ...{ type: "Warning", reason: "ProvisioningFailed", message: "no such class", lastTimestamp: ago(0) },
  });
  const about = { namespace: "shop", persistentvolumeclaim: "data" };
  const labels = await fire({ alertname: "KubePersistentVolumeClaimPending", ...about, ...EXPORTER });
  const { text } = await triage({ ...inShop("other"), ...KUBERNETES_READS }, labels);
  expect(text).toMatch(
    /Likely cause:.* the volume .data. is not available[^]*ProvisioningFailed: no such class/,
  );
  expect(fixesIn(text)).toEqual([]);
});

test("A node that is down", async () => {
  const conditions = [{ type: "Ready", status: "Unknown", message: "Kubelet stopped posting node status." }];
  const addresses = [{ type: "InternalIP", address: "192.0.2.7" }];
  await cluster.admin("POST", "/api/v1/nodes", {
    metadata: { name: "n2" },
    status: { conditions, addresses },
  });
  const labels = await fire({ alertname: "KubeNodeNotReady", node: "n2", ...EXPORTER });
  const { text } = await triage({ ...inShop("other"), ...KUBERNETES_READS }, labels);
  expect(text).toMatch(/Likely cause:.* the node .n2. is not ready.*\n.*Kubelet stopped posting/);
  expect(fixesIn(text)).toEqual([]);

  const ops = await connectOps({ ...inShop("other"), alertmanager: { url: alertmanager.url } });
  expect(await ops.data("kubernetes_status", { kind: "Node", name: "192.0.2.7" })).toMatchObject({
    summary: "Node n2: not ready",
  });
  const silence = { alertname: "KubeNodeNotReady", reason: "Being replaced" };
  expect(await ops.error("silence_alert", silence)).toContain("Give service, or labels");
  expect(
    await ops.error("silence_alert", { ...silence, labels: { node: "n2" }, environment: "staging" }),
  ).toContain("Set environment to production");
  expect(await ops.data("silence_alert", { ...silence, labels: { node: "n2" } })).toMatchObject({
    matching_alerts: 1,
  });
  expect((await ops.data("active_alerts", { labels: { node: "n2" } })).rows).toMatchObject([
    { state: "silenced" },
  ]);
});

test("triage and doctor name the permissions that an older Role lacks, and the manual's lack none", async () => {
  const { admin } = cluster;
  const accounts = "/api/v1/namespaces/countersign/serviceaccounts";
  const rbac = "/apis/rbac.authorization.k8s.io/v1/namespaces/shop";
  await admin("POST", accounts, { metadata: { name: "old" } });
  const rules = [
    {
      apiGroups: ["", "apps"],
      resources: ["deployments", "replicasets", "pods", "pods/log"],
      verbs: ["get", "list"],
    },
  ];
  await admin("POST", `${rbac}/roles`, { metadata: { name: "old" }, rules });
  await admin("POST", `${rbac}/rolebindings`, {
    metadata: { name: "old" },
    roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "Role", name: "old" },
    subjects: [{ kind: "ServiceAccount", name: "old", namespace: "countersign" }],
  });
  const old = cluster.kubeconfig((await admin("POST", `${accounts}/old/token`, { spec: {} })).status.token);
  const labels = await fire({ alertname: "Unwell", service: "case0" });
  const { text } = await triage({ ...inShop("case0", old), ...KUBERNETES_READS }, labels);
  expect(text).toMatch(/Not checked:.*permission to list events in shop/);

  const team = await startTeam({ bots: 0 });
  const doctor = async (config) => {
    const ops = { builtin: "ops", tools: ["*"], settings: inShop("case0", config) };
    team.configure({ toolsets: { ops }, helper: { alerts: ["#alerts"] } });
    return (await team.cli("doctor")).stdout;
  };
  expect(await doctor(old)).toMatch(
    /warn.*Kubernetes.*get statefulsets in shop.*list events in shop.*list nodes/,
  );
  expect(await doctor(kubeconfig)).toMatch(/ok .*Kubernetes/);
});

test("the manual's table has these incidents, and no other", () => {
  const table = /## Kinds of incident[^]*?\n\| -.*\n([^]*?)\n(?!\|)/.exec(
    readFileSync("docs/triage.md", "utf8"),
  )![1];
  const names = [...measured, ...inKubernetes].map(({ name }) => name);
  expect(table.split("\n").map((row) => row.split("|")[1].trim())).toEqual([
    ...names,
    "A volume that cannot be provisioned",
    "A node that is down",
  ]);
});
