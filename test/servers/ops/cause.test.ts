import { expect, test } from "vitest";
import { unitOf } from "../../../src/servers/ops/cause/units.ts";
import { startStandIn } from "../../support/stand-in.ts";
import { connectOps } from "./connect-ops.ts";

const AT = "2024-06-24T12:00:00Z";

/** A value for each moment, given in minutes before the alert. */
type Curve = (minutes: number) => number | undefined;
type Series = [signal: string, service: string, curve: Curve, labels?: object];

const flat = (value) => () => value;
const step =
  (before, after, since = 5) =>
  (minutes) =>
    minutes <= since ? after : before;

async function findCause(calls: Record<string, string[]>, series: Series[]) {
  const prometheus = await startStandIn(({ query }) => {
    const [start, end, every] = ["start", "end", "step"].map((key) => Number(query.get(key)));
    if (query.get("query") === "broken") return [400, { status: "error", error: "parse error" }];
    const result = series
      .filter(([signal]) => signal === query.get("query").replace("_seconds", ""))
      .map(([, service, curve, labels]) => ({
        metric: { service, ...labels },
        values: Array.from(
          { length: (end - start) / every + 1 },
          (_, index) => start + index * every,
        ).flatMap((time) => {
          const value = curve((end - time) / 60);
          return value === undefined ? [] : [[time, String(value * (1 + 0.03 * Math.sin(time)))]];
        }),
      }));
    return [200, { status: "success", data: { resultType: "matrix", result } }];
  });
  const names = ["latency", "errors", "traffic", "cpu", "memory", ...series.map(([signal]) => signal)];
  const { data } = await connectOps({
    prometheus: { url: prometheus.url },
    signals: Object.fromEntries(names.map((name) => [name, name.replace("latency", "latency_seconds")])),
    environments: { production: {}, staging: {} },
    services: Object.fromEntries(Object.entries(calls).map(([name, depends_on]) => [name, { depends_on }])),
  });
  const found = await data("find_cause", { service: "web", environment: "production", at: AT });
  return { ...found, queries: prometheus.requests.length };
}

const SHOP = { web: ["search", "cart"], search: ["db"], cart: [], db: [], batch: [] };
const slowWeb: Series = ["latency", "web", step(0.2, 0.9)];
const failingWeb: Series = ["errors", "web", step(0, 0.3)];
const calm: Series[] = ["search", "cart"].map((service) => ["latency", service, flat(0.05)]);

test("it follows a slowdown to its source, and says what that rests on", async () => {
  const found = await findCause({ ...SHOP, cart: ["redis"] }, [
    slowWeb,
    ["latency", "search", step(0.05, 0.75)],
    ["latency", "db", step(0.01, 0.7, 6)],
    ["latency", "cart", flat(0.05)],
    ["broken", "db", flat(1)],
  ]);
  expect(found).toMatchObject({
    cause: "db",
    confidence: "high",
    queries: 6,
    normal: [{ service: "cart", signals: ["latency"] }],
    no_data: { services: ["redis"], signals: expect.arrayContaining(["cpu"]) },
    chart: { title: "latency of db (s)" },
    notes: [expect.stringContaining("Could not read broken")],
  });
  expect(found.rows[0]).toMatchObject({ onset: "2024-06-24T11:54:00.000Z", path: ["web", "search", "db"] });
  expect(found.rows[0].evidence).toMatch(/^latency rose from 0\.0\d+ s to 0\.[67]\d* s/);
  expect(found.rows.find(({ service }) => service === "search").explained_by).toBe("db");
});

test("a spike is blamed only once it lasts, and a network fault on the service that has it", async () => {
  const causeOf = async (calls, ...series: Series[]) => (await findCause(calls, series)).cause;
  expect(await causeOf(SHOP, ["latency", "web", step(0.2, 0.9, 1)], ...calm)).toBeNull();
  expect(await causeOf(SHOP, ["latency", "web", step(0.2, 0.9, 4)], ...calm)).toBe("web");
  expect(
    await causeOf(
      SHOP,
      slowWeb,
      ["latency", "search", step(0.05, 0.65), { caller: "web" }],
      ["latency", "search", step(0.05, 0.35)],
      ["latency", "db", step(0.01, 0.31), { caller: "search" }],
      ["latency", "db", flat(0.01)],
    ),
  ).toBe("search");
  // With no graph, the callee is the one that slowed by the larger factor, even if it was always the slower.
  expect(await causeOf({ web: [] }, slowWeb, ["latency", "reports", step(0.3, 4)])).toBe("reports");
});

test("a Prometheus that started minutes ago is read again in finer steps", async () => {
  const young = (curve) => (minutes) => (minutes > 3 ? undefined : curve(minutes));
  const found = await findCause(SHOP, [
    ["latency", "web", young(step(0.2, 0.9, 0.5))],
    ["latency", "db", young(step(0.01, 0.7, 0.5))],
  ]);
  expect(found).toMatchObject({ cause: "db", compared: { step_seconds: 1 } });
});

test.each<[string, string | null, Series[], Record<string, string[]>?]>([
  ["no data", null, []],
  ["constant series", null, [...calm, ["errors", "web", flat(0)]]],
  ["a service that always spikes", null, [["latency", "db", (minutes) => (minutes % 15 <= 2 ? 1 : 0.01)]]],
  ["one odd sample", null, [["latency", "web", step(0.2, 1, 0)]]],
  ["a service that got faster", null, [["latency", "db", step(0.5, 0.01)]]],
  [
    "more traffic, and the CPU to match",
    null,
    [
      ["traffic", "web", step(10, 40)],
      ["cpu", "web", step(0.1, 0.4)],
    ],
  ],
  ["an unrelated job", null, [...calm, ["latency", "web", flat(0.2)], ["cpu", "batch", step(0.01, 1)]]],
  ["trouble in staging", null, [["latency", "db", step(0.01, 1), { environment: "staging" }]]],
  ["monitoring that stopped", null, Object.keys(SHOP).map((service) => ["cpu", service, step(1, undefined)])],
  [
    "a replaced pod",
    null,
    [
      ["cpu", "db", step(1, undefined), { pod: "a" }],
      ["cpu", "db", step(undefined, 1), { pod: "b" }],
    ],
  ],
  ["a louder service that it does not call", "web", [slowWeb, ...calm, ["latency", "batch", step(0.01, 5)]]],
  ["a rise too small to explain it", "web", [slowWeb, ["latency", "db", step(0.001, 0.01)]]],
  ["a dependency that has been slow for an hour", "web", [slowWeb, ["latency", "db", step(0.01, 0.7, 60)]]],
  ["a service that vanished", "db", [failingWeb, ["cpu", "db", step(0.2, undefined)], ...calm]],
  ["what only a caller sees", "s3", [slowWeb, ["latency", "s3", step(0.02, 0.7), { caller: "web" }]]],
  [
    "errors that had no series before",
    "cart",
    [failingWeb, ...calm, ["errors", "cart", step(undefined, 0.6)]],
  ],
  ["time-outs", "cart", [failingWeb, ["latency", "cart", step(0.05, 5)]]],
  ["a signal of the team's own that fell", "db", [failingWeb, ["free_connections", "db", step(80, 0)]]],
  [
    "a backlog behind a slow dependency",
    "db",
    [
      ["queue", "web", step(5, 900)],
      ["latency", "db", step(0.01, 1)],
    ],
  ],
  ["a leak", "db", [slowWeb, ["memory", "db", (minutes) => 1 + Math.max(0, 40 - minutes) / 5]]],
  [
    "ten minutes of history",
    "db",
    [slowWeb, ["latency", "db", (minutes) => (minutes > 10 ? undefined : step(0.01, 0.7, 3)(minutes))]],
  ],
  [
    "sparse samples",
    "db",
    [slowWeb, ["latency", "db", (minutes) => (minutes % 2 ? undefined : step(0.01, 0.7)(minutes))]],
  ],
  [
    "a database with many callers",
    "db",
    [
      slowWeb,
      ...Array.from({ length: 80 }, (_, n): Series => [
        "latency",
        "db",
        step(0.01, 0.7),
        { caller: `app${n}` },
      ]),
    ],
  ],
  ["a cycle", "db", [slowWeb, ["latency", "db", step(0.01, 0.7)]], { web: ["db"], db: ["web"] }],
  ["no graph", "db", [slowWeb, ...calm, ["latency", "db", step(0.01, 0.7)]], { web: [] }],
  [
    "a surge at the front",
    "web",
    [
      slowWeb,
      ["traffic", "web", step(10, 60)],
      ["traffic", "cart", step(10, 60)],
      ["latency", "cart", step(0.01, 0.7)],
    ],
  ],
])("%s: %s", async (_, cause, series, calls = SHOP) => {
  const found = await findCause(calls, series);
  expect(found.cause, JSON.stringify(found.rows)).toBe(cause);
});

test("a signal has a unit only where its query shows one", () => {
  expect(["latency", "cpu", "memory"].map((name) => unitOf(name, "", true))).toEqual(["s", "cores", "bytes"]);
  expect(unitOf("latency", 'max(rpc_milliseconds{path="/a"})', false)).toBe("ms");
  for (const query of ["rpc_seconds * 1000", "rpc_time", "a_seconds or b_milliseconds"])
    expect(unitOf("latency", query, false)).toBeUndefined();
  expect(unitOf("memory", "used_bytes / limit_bytes", false)).toBeUndefined();
});
