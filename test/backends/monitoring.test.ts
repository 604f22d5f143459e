import { once } from "node:events";
import { createServer } from "node:http";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startShop } from "../../examples/demo/shop/index.ts";
import { checkout, connectOps } from "../servers/ops/connect-ops.ts";
import { approved } from "../support/bundled-client.ts";
import { shopSettings } from "../support/shop-settings.ts";
import { startLossyProxy } from "./support/lossy-proxy.ts";
import { startAlertmanager, startPrometheus } from "./support/monitoring.ts";

let shop, alertmanager, prometheus;

/** Services that label their requests in other ways, each with two series that grow alike. */
const LABELLED = {
  status: ['status="500"', 'status="503"'],
  grouped: ['status="2xx"', 'status="5xx"'],
  both: ['code="200",status="200"', 'code="500",status="500"'],
  fine: ['status_code="200"', 'status_code="404"'],
  worded: ['code="200"', 'status="error"'],
};
let scrapes = 0;
const exporter = createServer((_request, response) => {
  scrapes++;
  const lines = Object.entries(LABELLED).flatMap(([service, series]) =>
    series.map((labels) => `http_requests_total{service="${service}",${labels}} ${scrapes}\n`),
  );
  response.writeHead(200, { "content-type": "text/plain; version=0.0.4" }).end(lines.join(""));
});

beforeAll(async () => {
  shop = await startShop();
  alertmanager = await startAlertmanager();
  await once(exporter.listen(0, "127.0.0.1").unref(), "listening");
  const scrape = [shop.url, `http://127.0.0.1:${(exporter.address() as any).port}`];
  prometheus = await startPrometheus({ scrape, alertmanager: alertmanager.url });
});

afterAll(() => Promise.all([shop?.stop(), alertmanager?.stop(), prometheus?.stop()]));

/** The shop's settings, with Prometheus in place of the error_rate command, and a service that nothing measures. */
function connect(overrides = {}) {
  const settings = shopSettings(shop.env);
  for (const service of Object.values<any>(settings.services))
    delete service.environments.production.commands.error_rate;
  settings.services.ghost = { environments: { production: { labels: { service: 'gh"ost\\' } } } };
  return connectOps({
    ...settings,
    prometheus: { url: prometheus.url },
    alertmanager: { url: alertmanager.url },
    ...overrides,
  });
}

async function raise(...alerts: Record<string, string>[]) {
  const body = JSON.stringify(alerts.map((labels) => ({ labels })));
  const headers = { "content-type": "application/json" };
  expect((await fetch(`${alertmanager.url}/api/v2/alerts`, { method: "POST", headers, body })).status).toBe(
    200,
  );
}

async function silencesFor(reason: string) {
  const silences: any = await (await fetch(`${alertmanager.url}/api/v2/silences`)).json();
  return silences.filter(({ comment }) => comment.startsWith(reason));
}

test("a rule fires on a bad release, and a rollback clears the rate and the alert", async () => {
  const { data } = await connect();
  const rate = async () => (await data("error_rate", checkout)).rate;
  const alerts = async () => (await data("active_alerts", checkout)).rows;
  await expect.poll(rate).toBe(0);

  shop.shipBadRelease();
  await expect
    .poll(alerts)
    .toMatchObject([{ alertname: "HighErrorRate", state: "firing", severity: "critical" }]);
  expect(await rate()).toBeGreaterThan(0.01);
  const prometheusOnly = await connect({ alertmanager: undefined });
  expect((await prometheusOnly.data("active_alerts", checkout)).total).toBe(1);

  const { current_revision, previous_revision } = await data("recent_deploys", checkout);
  await data("rollback_deploy", {
    ...checkout,
    to_revision: previous_revision,
    expected_revision: current_revision,
  });
  await expect.poll(rate).toBe(0);
  await expect.poll(alerts).toEqual([]);
});

test("the error rate reads the status under its usual names, and is never 0 for want of one", async () => {
  const services = Object.keys(LABELLED).map((name) => [name, { environments: { production: {} } }]);
  const { data, error } = await connectOps({
    services: Object.fromEntries(services),
    prometheus: { url: prometheus.url },
  });
  const rate = async (service) => (await data("error_rate", { service })).rate;
  await expect.poll(() => rate("status")).toBe(1);
  expect(await Promise.all(["grouped", "both", "fine"].map(rate))).toEqual([0.5, 0.5, 0]);
  expect(await error("error_rate", { service: "worded" })).toMatch(/not known.*Set error_rate_query/);
});

test("a service that nothing measures has no data, even with quotes in its label", async () => {
  const { data } = await connect();
  expect((await data("error_rate", { service: "ghost" })).rate).toBeNull();
  expect((await data("active_alerts", { service: "ghost" })).total).toBe(0);
});

test("queries give ranges, instants, scalars, no data and Prometheus's own errors", async () => {
  const { data, error } = await connect();
  const traffic = {
    query: "sum by (service) (http_requests_total{code=~'.+',service!~'both|worded'})",
    range: "1m",
  };
  await expect.poll(async () => (await data("query_metrics", traffic)).rows.length).toBeGreaterThan(6);
  expect(await data("query_metrics", traffic)).toMatchObject({
    total_series: 3,
    display: { chart: { type: "line" } },
  });
  expect(await data("query_metrics", { query: "min(up)", range: "0s" })).toMatchObject({
    value: 1,
    display: { chart: { type: "bar" } },
  });
  expect((await data("query_metrics", { query: "1 / 0", range: "0s" })).rows).toMatchObject([
    { value: null },
  ]);
  expect((await data("query_metrics", { query: "vector(2)", range: "90d" })).rows).toHaveLength(61);
  expect((await data("query_metrics", { query: "absent_metric" })).notes[0]).toContain("No data");
  expect(await error("query_metrics", { query: "sum(rate(" })).toContain("parse error");
});

test("a silence mutes one alert of one service, once, and says who approved it", async () => {
  const { data } = await connect();
  const alertname = "DiskFull";
  const instance = 'a,b "c" \\d';
  await raise(
    { alertname, service: "search", instance },
    { alertname, service: "search", instance: "other" },
    { alertname, service: "payments", instance },
  );
  const silence = {
    service: "search",
    alertname: "diskfull",
    minutes: 5,
    reason: "Resizing",
    labels: { instance },
  };
  const first = await data("silence_alert", silence, approved("c1"));
  expect(first).toMatchObject({ alertname, matching_alerts: 1 });
  expect(await data("silence_alert", silence, approved("c1"))).toEqual(first);

  expect(await silencesFor("Resizing")).toMatchObject([
    { comment: expect.stringContaining("approved by U0BOB") },
  ]);
  const { rows } = await data("active_alerts", { alertname });
  expect(rows).toHaveLength(3);
  expect(rows.filter((row) => row.state === "silenced")).toMatchObject([
    { labels: { service: "search", instance } },
  ]);
});

test.each([
  ["reply", undefined, 1],
  ["request", "unknown", 0],
] as const)("a silence whose %s is lost has the outcome %s", async (loses, outcome, count) => {
  const proxy = await startLossyProxy(alertmanager.url, loses);
  const { call } = await connect({ alertmanager: { url: proxy.url } });
  const reason = `Lost ${loses}`;
  const result = await call("silence_alert", { service: "search", alertname: "Noisy", reason });
  expect(result).toMatchObject({ outcome, isError: count === 0 });
  expect(await silencesFor(reason)).toHaveLength(count);
});
