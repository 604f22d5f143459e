import { existsSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { startStandIn } from "../../support/stand-in.ts";
import { checkout, connectOps, withCheckout } from "./connect-ops.ts";

// test/backends/ covers these tools against the real programs.
async function answering(program: string, status: number, body: unknown, production = {}) {
  const standIn = await startStandIn(() => [status, body]);
  return {
    standIn,
    ...(await connectOps(withCheckout(production, { [program]: { url: `${standIn.url}/prefix/` } }))),
  };
}

const matrix = (result: unknown[]) => ({ status: "success", data: { resultType: "matrix", result } });

test("a label's value stays a value in the error rate query", async () => {
  const production = { labels: { app: 'a"} or $window' }, error_rate_query: "errors{$labels}[$window]" };
  const { standIn, data } = await answering("prometheus", 200, matrix([]), production);
  expect((await data("error_rate", { ...checkout, window: "5m" })).rate).toBeNull();
  expect(standIn.requests[0].path).toBe("/prefix/api/v1/query");
  expect(standIn.requests[0].query.get("query")).toBe('errors{app="a\\"} or $window"}[300s]');
});

test("a query with many series charts the highest, and says so", async () => {
  const series = Array.from({ length: 25 }, (_, n) => ({
    metric: { pod: `p${n}` },
    values: [
      [60, `${n}`],
      [120, "NaN"],
    ],
  }));
  const { standIn, data } = await answering("prometheus", 200, matrix(series));
  const result = await data("query_metrics", { query: "up{job=“shop”}" });
  expect(standIn.requests[0].query.get("query")).toBe('up{job="shop"}');
  expect(result.rows).toHaveLength(20);
  expect(result.rows.slice(0, 2)).toMatchObject([{ series: '{pod="p24"}', value: 24 }, { value: null }]);
  expect(result.notes[0]).toContain("10 highest of 25");
  expect(result.display.chart).toEqual({ type: "line", x: "time", y: ["value"], series: "series" });

  for (const [query, format] of [
    ['sum by (pod) (memory_bytes{job="shop"})', "bytes"],
    ["max(replica_lag_seconds)", "seconds"],
    ["rate(sent_bytes_total[5m])", "number"],
    ["used_bytes / limit_bytes", "number"],
    ["process_start_time_seconds", "number"],
  ])
    expect((await data("query_metrics", { query })).display.columns[2].format, query).toBe(format);
});

test("a reply from something else is an error, not an empty list", async () => {
  const { error } = await answering("alertmanager", 200, { page: "sign in" });
  expect(await error("active_alerts")).toContain("does not look like Alertmanager's");
});

test("extra labels cannot move a silence to another service or alert, nor can it outlast the limit", async () => {
  const { standIn, error } = await answering("alertmanager", 200, []);
  const silence = { ...checkout, alertname: "Noisy", reason: "Known" };
  expect(await error("silence_alert", { ...silence, labels: { service: "payments" } })).toContain(
    "contradicts",
  );
  expect(await error("silence_alert", { ...silence, labels: { alertname: "Other" } })).toContain(
    "contradicts",
  );
  expect(await error("silence_alert", { ...silence, minutes: 1441 })).toContain("1440");
  expect(standIn.writes()).toEqual([]);
});

const samples = "../shared/data/alerts";

describe.runIf(existsSync(samples))("recorded replies", () => {
  function replay(program: string, urlPart: string) {
    const exchanges = JSON.parse(readFileSync(`${samples}/${program}-api-exchanges.json`, "utf8"));
    const { status, body } = exchanges.find(({ url }) => decodeURIComponent(url).includes(urlPart));
    return answering(program, status, body);
  }

  test.each([
    ['service="checkout"', 0.2],
    ['service="idle"', null],
    ['service="nope"', null],
    ["or vector(0)", 0],
    ["query=1/0", null],
  ])("the error rate for %s is %s", async (urlPart, rate) => {
    expect((await (await replay("prometheus", urlPart)).data("error_rate", checkout)).rate).toBe(rate);
  });

  test("Prometheus's own explanation is passed on", async () => {
    const { error } = await replay("prometheus", "on(namespace)");
    expect(await error("query_metrics", { query: "a / b" })).toContain("found duplicate series");
  });

  test.each(["prometheus", "alertmanager"])("%s lists a service's alerts", async (program) => {
    const { rows } = await (await replay(program, "/alerts")).data("active_alerts", checkout);
    expect(rows).toMatchObject([
      { alertname: "HighErrorRate", state: "firing", summary: "High 5xx rate on checkout" },
    ]);
  });
});

test("Thanos's null for no alerts is an empty list", async () => {
  const { data } = await answering("prometheus", 200, { status: "success", data: { alerts: null } });
  expect((await data("active_alerts")).rows).toEqual([]);
});
