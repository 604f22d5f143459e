import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { z } from "zod";
import ops from "../../../src/servers/ops/index.ts";
import { startStandIn } from "../../support/stand-in.ts";
import { checkout, connectOps, withCheckout } from "./connect-ops.ts";

async function twoEnvironments() {
  const web = await startStandIn(({ path }) => [200, path]);
  const at = (path: string) => ({ health_url: web.url + path });
  return connectOps({
    default_environment: "production",
    services: {
      checkout: { description: "Orders", environments: { production: at("/live"), staging: at("/stage") } },
      beta: { environments: { staging: {} } },
    },
  });
}

test("the default environment is declared, so that rules see it", async () => {
  const tool = (await (await twoEnvironments()).tools()).find(({ name }) => name === "check_service_health");
  expect(tool?.inputSchema).toMatchObject({
    required: ["service"],
    properties: { environment: { default: "production" } },
  });
});

test("names ignore case and outer spaces, as rules do, and nothing else", async () => {
  const { data, error } = await twoEnvironments();
  expect(await data("check_service_health", { service: " Checkout", environment: "STAGING " })).toMatchObject(
    {
      service: "checkout",
      environment: "staging",
      detail: '"/stage"',
    },
  );
  for (const environment of ["prod", "“production”", "ｐroduction", ""]) {
    expect(await error("check_service_health", { ...checkout, environment })).toContain(
      "one of: production, staging",
    );
  }
  for (const service of ["check out", "constructor"]) {
    expect(await error("check_service_health", { service })).toContain("Known services: checkout, beta.");
  }
});

test("a service never falls back to another environment, and a missing back end is named", async () => {
  const { error } = await twoEnvironments();
  expect(await error("check_service_health", { service: "beta" })).toContain('no environment "production"');
  expect(await error("check_service_health", { service: "beta", environment: "staging" })).toContain(
    "health_url",
  );
});

test("lists each service and environment, and offers only tools that have a back end", async () => {
  const { data, tools } = await twoEnvironments();
  expect((await data("list_services")).rows).toMatchObject([
    {
      ...checkout,
      environment: "production",
      labels: { environment: "production" },
      tools: ["check_service_health"],
    },
    { ...checkout, environment: "staging", description: "Orders" },
    { service: "beta", labels: { service: "beta" }, tools: [] },
  ]);
  expect((await tools()).map(({ name }) => name)).toEqual([
    "list_services",
    "check_service_health",
    "create_ticket",
  ]);
});

test("the manual's settings load and offer every tool, and no write claims to be read-only", async () => {
  const manual = readFileSync("docs/ops-server.md", "utf8");
  const toolset = parse(/```yaml\n([^`]+)```/.exec(manual)![1].replace(/\$\{\w+\}/g, "secret")).toolsets.ops;
  const tools = await (await connectOps(toolset.settings)).tools();
  expect(tools).toHaveLength(19);
  const reference = readFileSync("docs/ops-tools.md", "utf8");
  for (const { name } of tools) expect(reference).toContain(`| \`${name}\``);
  const reads = tools.filter((tool) => tool.annotations?.readOnlyHint).map(({ name }) => name);
  expect(reads.sort()).toEqual(toolset.read_only.sort());
});

const alertmanager = { url: "http://127.0.0.1" };

test.each([
  [{}, "Add at least one service"],
  [{ services: { Checkout: { environments: { production: {} } } } }, "lower-case"],
  [withCheckout({ helth_url: "x" }), "helth_url"],
  [withCheckout({ health_url: "checkout:80" }), "http://"],
  [withCheckout({}, { timeout: "soon" }), "not a duration"],
  [withCheckout({}, { default_environment: "prod" }), "Use one of: production"],
  [withCheckout({ github: { repo: "acme/shop" } }), "Add github.token"],
  [withCheckout({}, { on_call: { pagerduty_policy: "P1" } }), "Add pagerduty.token"],
  [withCheckout({}, { on_call: {} }), "either rotation or pagerduty_policy"],
  [withCheckout({ kubernetes: { namespace: "shop", context: "eu" } }), "Set kubeconfig"],
  [withCheckout({ commands: { restart_service: "systemctl restart x" } }), "as a list"],
  [withCheckout({ commands: { restart_service: ["x", "{reason}"] } }), "{reason} is not filled in"],
  [withCheckout({ commands: { scale_service: ["x"] } }), 'Pass "{replicas}"'],
  [withCheckout({ commands: { rollback_deploy: ["x", "{to_revision}"] } }), "Add a recent_deploys command"],
  [
    {
      alertmanager,
      services: { checkout: { environments: { production: {}, staging: { labels: checkout } } } },
    },
    "also match checkout in production",
  ],
])("bad settings %# name the fix", (settings, fix) => {
  expect(z.prettifyError(ops.settings.safeParse(settings).error!)).toContain(fix);
});
