import { expect, onTestFinished, test } from "vitest";
import { connectOps } from "../servers/ops/connect-ops.ts";
import { startKubernetes } from "./support/kubernetes.ts";
import { type Recorded, RECORDED_UNTIL, startRecordedPrometheus } from "./support/recorded-prometheus.ts";

/** Half an hour of a counter, whose rate changes for the last six minutes. */
function counter(metric, labels, before, after = before): Recorded {
  let total = 0;
  const values = Array.from({ length: 60 }, (_, index) => (total += 30 * (index < 48 ? before : after)));
  return { metric, labels, step: 30, values };
}

/** Ten requests a second, which move from the first bucket to the last if it turns slow. */
const histogram = (metric, labels, [quick, slow], turnsSlow) => [
  counter(metric, { ...labels, le: quick }, 10, turnsSlow ? 0 : 10),
  ...[slow, "+Inf"].map((le) => counter(metric, { ...labels, le }, 10)),
];

const spans = (service_name, turnsSlow) => {
  const labels = { service_name, span_kind: "SPAN_KIND_SERVER", status_code: "STATUS_CODE_UNSET" };
  return [
    counter("traces_span_metrics_calls_total", labels, 10),
    ...histogram("traces_span_metrics_duration_milliseconds_bucket", labels, ["50", "1000"], turnsSlow),
  ];
};

const edge = (client, server, turnsSlow) => [
  counter("traces_service_graph_request_total", { client, server }, 10),
  ...histogram(
    "traces_service_graph_request_client_seconds_bucket",
    { client, server },
    ["0.05", "1"],
    turnsSlow,
  ),
];

const cpu = (pod, namespace, after) =>
  counter(
    "container_cpu_usage_seconds_total",
    { pod, namespace, container: "app", service: "kubelet" },
    0.1,
    after,
  );

test("the usual metrics need no signals and no dependencies", async () => {
  const prometheus = await startRecordedPrometheus([
    ...[spans("web", true), spans("search", true), spans("cart", false), spans("api", false)].flat(),
    ...[edge("web", "search", true), edge("web", "cart", false), edge("search", "orders-db", true)].flat(),
    ...edge("api", "tax", false),
    counter("traces_service_graph_request_failed_total", { client: "api", server: "tax" }, 0, 5),
    counter(
      "traces_span_metrics_calls_total",
      { service_name: "api", status_code: "STATUS_CODE_ERROR" },
      0,
      5,
    ),
    cpu("orders-db-0", "shop-production", 2),
    cpu("cart-7d9f8b6c5d-x2k4p", "shop-production", 0.1),
    cpu("cart-5c6b7d8f9-q8w7z", "shop-staging", 4),
  ]);
  onTestFinished(prometheus.stop);
  const { data } = await connectOps({
    prometheus: { url: prometheus.url },
    defaults: { kubernetes: { namespace: "shop-{environment}" } },
    environments: { production: {}, staging: {} },
    services: { web: {}, api: {} },
  });
  const find = (service) => data("find_cause", { service, environment: "production", at: RECORDED_UNTIL });
  const found = await find("web");
  expect(found).toMatchObject({
    cause: "orders-db",
    normal: [{ service: "cart", signals: ["latency", "errors", "traffic", "cpu"] }],
    notes: [],
  });
  expect(found.rows[0].evidence).toMatch(/calls from search.*cpu rose|cpu rose.*calls from search/);
  expect((await find("api")).cause).toBe("tax");
});

test("discovered services can be read, and changed only if a pattern matches", async () => {
  const { admin, kubeconfig, stop } = await startKubernetes();
  onTestFinished(stop);
  const create = (kind, name) =>
    admin("POST", `/apis/apps/v1/namespaces/default/${kind}`, {
      metadata: { name },
      spec: {
        selector: { matchLabels: { name } },
        template: {
          metadata: { labels: { name } },
          spec: { containers: [{ name: "app", image: "shop:v1" }] },
        },
      },
    });
  for (const name of ["cart", "worker-mail", "worker-legacy"]) await create("deployments", name);
  await create("statefulsets", "db");
  const accounts = "/api/v1/namespaces/default/serviceaccounts";
  await admin("POST", accounts, { metadata: { name: "ops" } });
  await admin("POST", "/apis/rbac.authorization.k8s.io/v1/namespaces/default/rolebindings", {
    metadata: { name: "ops" },
    roleRef: { kind: "ClusterRole", name: "cluster-admin" },
    subjects: [{ kind: "ServiceAccount", name: "ops", namespace: "default" }],
  });
  // The API server learns of a new binding a moment after it has stored it.
  const review = {
    spec: {
      user: "system:serviceaccount:default:ops",
      resourceAttributes: { namespace: "default", verb: "list", group: "apps", resource: "deployments" },
    },
  };
  await expect
    .poll(
      async () =>
        (await admin("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", review)).status.allowed,
    )
    .toBe(true);
  const { data, error } = await connectOps({
    kubeconfig: kubeconfig((await admin("POST", `${accounts}/ops/token`, { spec: {} })).status.token),
    environments: { production: { kubernetes: { namespace: "default" } } },
    discover: true,
    services: {
      billing: { defaults: { kubernetes: { deployment: "worker-legacy" } } },
      "worker-*": { owner: "U0BOB" },
    },
  });
  expect((await data("list_services")).rows).toMatchObject([
    { service: "billing", writable: true },
    { service: "cart", writable: false },
    { service: "db", writable: false },
    { service: "worker-mail", writable: true, owner: ["U0BOB"] },
  ]);
  await expect
    .poll(async () => (await data("recent_deploys", { service: "Cart" })).current_revision)
    .toBe("1");
  expect(await error("restart_service", { service: "cart" })).toContain("can only be read");
  for (const service of ["worker-legacy", "worker-none"])
    expect(await error("restart_service", { service })).toContain("There is no service");
  await data("restart_service", { service: "worker-mail" });
});
