import { afterAll, beforeAll, expect, test } from "vitest";
import { connectOps } from "../servers/ops/connect-ops.ts";
import { approved } from "../support/bundled-client.ts";
import { startKubelet } from "./support/kubelet.ts";
import { type Cluster, manualAccount, startKubernetes } from "./support/kubernetes.ts";
import { startLossyProxy } from "./support/lossy-proxy.ts";

const DEPLOYMENTS = "/apis/apps/v1/namespaces/shop/deployments";
const RBAC = "/apis/rbac.authorization.k8s.io/v1/namespaces/shop";

let cluster: Cluster;
let kubelet;
let token: string;

// Every tool call below is made with no more than the roles that the manual gives.
beforeAll(async () => {
  cluster = await startKubernetes();
  token = await manualAccount(cluster);
  kubelet = await startKubelet(cluster, "shop");
});

afterAll(async () => {
  kubelet?.stop();
  await cluster?.stop();
});

/** Creates a Deployment at image v1 and, as the manual says to, names it in the write Role. */
async function deployed(service: string, { url = cluster.url, writable = true } = {}) {
  const { admin } = cluster;
  const labels = { app: service };
  const template = (image: string) => ({
    metadata: { labels },
    spec: { containers: [{ name: "web", image }] },
  });
  const selector = { matchExpressions: [{ key: "app", operator: "In", values: [service] }] };
  if (writable) {
    const role = await admin("GET", `${RBAC}/roles/countersign-write`);
    role.rules[0].resourceNames.push(service);
    await admin("PUT", `${RBAC}/roles/countersign-write`, role);
  }
  await admin("POST", DEPLOYMENTS, {
    metadata: { name: service },
    spec: { replicas: 1, selector, template: template("shop:v1") },
  });

  const client = await connectOps({
    kubeconfig: cluster.kubeconfig(token, url),
    services: { [service]: { environments: { production: { kubernetes: { namespace: "shop" } } } } },
  });
  const deploys = () => client.data("recent_deploys", { service });
  const reaches = (revision: string, status = "succeeded") =>
    expect.poll(async () => (await deploys()).rows[0]).toMatchObject({ revision, status, current: true });
  const edit = (spec: object) => admin("PATCH", `${DEPLOYMENTS}/${service}`, { spec });
  await reaches("1");
  return {
    ...client,
    target: { service },
    deploys,
    reaches,
    edit,
    ship: (image: string) => edit({ template: template(image) }),
    read: () => admin("GET", `${DEPLOYMENTS}/${service}`),
  };
}

test("a rollback skips a restart, restores the whole template, and is dated from when it ran", async () => {
  const { target, data, error, deploys, reaches, ship, edit, read } = await deployed("rollback");
  const original = (await read()).spec.template;
  await ship("shop:v2");
  await reaches("2");
  await edit({ template: { spec: { containers: [{ name: "web", env: [{ name: "FLAG", value: "on" }] }] } } });
  await reaches("3");
  await data("restart_service", target);
  await reaches("4");
  const before = await deploys();
  expect(before).toMatchObject({ current_revision: "4", previous_revision: "2" });

  expect(await error("rollback_deploy", { ...target, to_revision: "3", expected_revision: "4" })).toContain(
    "runs now",
  );
  const rollback = { ...target, to_revision: "1", expected_revision: "4" };
  await expect.poll(() => Date.now() - Date.parse(before.rows[3].deployed_at)).toBeGreaterThan(2000);
  await data("rollback_deploy", rollback, approved("c1"));
  await reaches("5");
  await data("rollback_deploy", rollback, approved("c1"));

  expect((await read()).spec.template).toEqual(original);
  const after = await deploys();
  expect(after).toMatchObject({ previous_revision: null, rolled_back_from: "4" });
  const [now] = after.rows;
  expect(now).toMatchObject({
    revision: "5",
    version: "shop:v1",
    description: expect.stringContaining("approved by U0BOB"),
  });
  expect(Date.parse(now.deployed_at)).toBeGreaterThan(Date.parse(before.rows[3].deployed_at));
});

test("a rollback is refused once someone else has deployed", async () => {
  const { target, error, reaches, ship, read } = await deployed("raced");
  await ship("shop:v2");
  await reaches("2");
  await ship("shop:v3");
  expect(await error("rollback_deploy", { ...target, to_revision: "1", expected_revision: "2" })).toContain(
    "Nothing was changed",
  );
  expect((await read()).spec.template.spec.containers[0].image).toBe("shop:v3");
});

test("a crashing release shows in the deploys and the logs, and can be rolled back", async () => {
  const { target, data, reaches, ship, edit } = await deployed("crashing");
  await edit({ progressDeadlineSeconds: 2, replicas: 8 });
  await ship("shop:crash");
  await reaches("2", "failed");

  const logs = await data("service_logs", { ...target, lines: 7, since: "5m", previous: true });
  expect(logs.notes.join()).toMatch(/CrashLoopBackOff.*restarted 4 times/);
  // Four pods crash, and one of the old revision is still among the three that are read.
  expect(new Set(logs.rows.map(({ source }) => source.split("-").at(-2))).size).toBe(2);
  const asked = new URL(logs.rows[0].line, "https://kubelet");
  expect(asked.pathname).toBe(`/containerLogs/shop/${logs.rows[0].source}/web`);
  expect(Object.fromEntries(asked.searchParams)).toMatchObject({
    tailLines: "7",
    sinceSeconds: "300",
    previous: "true",
  });

  await data("rollback_deploy", { ...target, to_revision: "1", expected_revision: "2" });
  await reaches("3");
});

test("scaling adds pods and no revision, and logs come from at most three", async () => {
  const { target, data, reaches, read } = await deployed("scaled");
  await data("scale_service", { ...target, replicas: 4 });
  await reaches("1");
  expect((await read()).status.availableReplicas).toBe(4);
  expect(await data("service_logs", target)).toMatchObject({
    rows: { length: 3 },
    notes: ["Read 3 of 4 pods."],
  });
});

test.each(["request", "reply"] as const)("a restart whose %s is lost happens exactly once", async (loses) => {
  const proxy = await startLossyProxy(cluster.url, loses, cluster.tls);
  const { target, data, reaches, read } = await deployed(`lost-${loses}`, { url: proxy.url });
  await data("restart_service", target);
  await reaches("2");
  expect(proxy.hasLost()).toBe(true);
  expect((await read()).metadata.generation).toBe(2);
});

test("a call that reaches a second process does not restart again", async () => {
  const { target, data, reaches, read } = await deployed("repeated");
  await data("restart_service", target, approved("c2"));
  await reaches("2");
  const services = {
    repeated: { environments: { production: { kubernetes: { namespace: "shop", context: "test" } } } },
  };
  const second = await connectOps({ kubeconfig: cluster.kubeconfig(token), services });
  await second.data("restart_service", target, approved("c2"));
  expect((await read()).metadata.generation).toBe(2);
});

test("a paused Deployment is not reported as restarted", async () => {
  const { target, error, edit } = await deployed("paused");
  await edit({ paused: true });
  expect(await error("restart_service", target)).toContain("paused");
});

test("a Deployment that the write Role does not name can be read but not changed", async () => {
  const { target, error } = await deployed("guarded", { writable: false });
  expect(await error("restart_service", target)).toMatch(/403.*cannot patch.*Role/);
});

test("a missing Deployment, context or kubeconfig is named", async () => {
  const ask = async (kubeconfig: string | undefined, kubernetes: object) => {
    const { error } = await connectOps({
      kubeconfig,
      services: { nope: { environments: { production: { kubernetes } } } },
    });
    return error("recent_deploys", { service: "nope" });
  };
  const file = cluster.kubeconfig(token);
  expect(await ask(file, { namespace: "shop" })).toContain('"nope" not found');
  expect(await ask(file, { namespace: "shop", context: "eu" })).toContain('no context "eu"');
  expect(await ask(undefined, { namespace: "shop" })).toContain("not a pod");
});
