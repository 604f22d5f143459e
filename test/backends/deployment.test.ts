import { execFileSync } from "node:child_process";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { inRepository, scratchFolder } from "../support/scratch.ts";
import { startKubernetes } from "./support/kubernetes.ts";

test("Compose accepts the file, in which every service has a health check and workers can be scaled", () => {
  const cwd = scratchFolder();
  copyFileSync(inRepository("docker-compose.yml"), join(cwd, "docker-compose.yml"));
  writeFileSync(join(cwd, ".env"), "SLACK_BOT_TOKEN=xoxb-made-up\nREDIS_URL=\n");
  const compose = inRepository(".tools/compose/bin/docker-compose");
  const { services } = JSON.parse(
    execFileSync(compose, ["config", "--format", "json"], { cwd, env: { HOME: cwd } }).toString(),
  );

  expect(Object.keys(services)).toEqual(["ingress", "redis", "worker"]);
  for (const { healthcheck } of Object.values<any>(services)) expect(healthcheck.test).not.toHaveLength(0);
  expect(services.worker).toMatchObject({
    command: ["start", "--role", "worker"],
    environment: { REDIS_URL: "redis://redis:6379", SLACK_BOT_TOKEN: "xoxb-made-up" },
  });
  expect([services.worker.ports, services.worker.container_name, services.redis.ports]).toEqual(
    Array(3).fill(undefined),
  );
});

test("Kubernetes accepts the manual's manifest, and its pods at the restricted level", async () => {
  const page = readFileSync(inRepository("docs/kubernetes.md"), "utf8");
  const { items } = parse(/```yaml\n([^`]*(?:`[^`]+)*)```/.exec(page)[1], { merge: true });
  const { admin, stop } = await startKubernetes();
  onTestFinished(() => stop());
  const labels = { "pod-security.kubernetes.io/enforce": "restricted" };
  await admin("POST", "/api/v1/namespaces", { metadata: { name: "bot", labels } });
  await admin("POST", "/api/v1/namespaces/bot/serviceaccounts", { metadata: { name: "manual" } });

  const pods = items
    .filter(({ kind }) => kind === "Deployment")
    .map(({ metadata, spec }) => ({
      ...{ apiVersion: "v1", kind: "Pod", metadata },
      spec: { ...spec.template.spec, serviceAccountName: "manual" },
    }));
  expect(pods).toHaveLength(2);
  for (const item of [...items, ...pods]) {
    const group = item.apiVersion === "v1" ? "api" : "apis";
    const path = `/${group}/${item.apiVersion}/namespaces/bot/${item.kind.toLowerCase()}s`;
    const created = await admin("POST", `${path}?dryRun=All&fieldValidation=Strict`, item);
    expect(created.kind).toBe(item.kind);
  }
});
