import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { z } from "zod";
import ops from "../../../src/servers/ops/index.ts";
import { startStandIn } from "../../support/stand-in.ts";
import { connectOps } from "./connect-ops.ts";

test("thirty services in two environments take under 60 lines, and stay listed when discovery fails", async () => {
  const text = readFileSync("examples/thirty-services/countersign.yml", "utf8");
  expect(text.split("\n").length).toBeLessThan(60);
  const { data, error } = await connectOps(parse(text).toolsets.ops.settings);
  const { rows, notes } = await data("list_services");
  expect(rows).toHaveLength(60);
  expect(rows.find((row) => row.service === "tax" && row.environment === "staging")).toMatchObject({
    owner: ["@payments"],
    labels: { service: "tax", namespace: "shop-staging" },
    kubernetes: { namespace: "shop-staging", workload: "tax" },
  });
  expect(rows.find((row) => row.service === "redis").tools).not.toContain("check_service_health");
  expect(notes[0]).toContain("Could not list");
  expect(await error("scale_service", { service: "tax", replicas: 1 })).toContain("2 to 50 replicas");
});

test("a service overrides its environment, and that overrides the defaults", async () => {
  const web = await startStandIn(({ path }) => [200, path]);
  const { data } = await connectOps({
    defaults: { health_url: `${web.url}/{environment}/{service}`, commands: { error_rate: ["echo", "0.5"] } },
    environments: { production: null, staging: { health_url: `${web.url}/shared` } },
    services: {
      cart: null,
      tax: {
        environments: { staging: { health_url: `${web.url}/own`, commands: { service_logs: ["true"] } } },
      },
    },
  });
  const probe = async (service, environment) =>
    (await data("check_service_health", { service, environment })).detail;
  expect(await probe("cart", "production")).toBe('"/production/cart"');
  expect(await probe("cart", "staging")).toBe('"/shared"');
  expect(await probe("tax", "staging")).toBe('"/own"');
  expect((await data("error_rate", { service: "tax", environment: "staging" })).rate).toBe(0.5);
});

const environments = { production: { kubernetes: { namespace: "shop" } } };

test.each([
  [
    { environments, defaults: { health_url: "http://{name}/" }, services: { a: {} } },
    "{name} is not filled in",
  ],
  [{ services: { a: {} } }, "Add an environment"],
  [{ environments, services: { "a-*": {} } }, "Add discover: true"],
  [{ discover: true }, "Say where to look"],
  [{ environments, discover: true, defaults: { labels: { team: "shop" } } }, "Use {service} in one"],
  [{ environments: { production: { kubernetes: {} } }, services: { a: {} } }, "Add namespace"],
  [{ environments, services: { a: { owner: "sre" } } }, "user group in quotes"],
  [{ environments, services: { a: {} }, signals: { lag: "lag" } }, "Add prometheus.url"],
])("bad settings %# name the fix", (settings, fix) => {
  expect(z.prettifyError(ops.settings.safeParse(settings).error!)).toContain(fix);
});
