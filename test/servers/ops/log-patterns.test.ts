import { expect, test } from "vitest";
import { toExhibit } from "../../../src/present/index.ts";
import { metricsIn, splitComparison } from "../../../src/servers/ops/expression/split.ts";
import { findPatterns } from "../../../src/servers/ops/logs/patterns.ts";
import { readLine } from "../../../src/servers/ops/logs/read-line.ts";
import { unreachableHost } from "../../../src/servers/ops/logs/unreachable.ts";
import { checkout, connectOps, withCheckout } from "./connect-ops.ts";

test.each([
  ['{"level":"info","msg":"served","error":null}', "info"],
  ['{"msg":"served","error":null,"errors":0}', "info"],
  ['{"msg":"served","err":{},"error":""}', "info"],
  ['{"level":"info","msg":"retrying after TypeError: x"}', "info"],
  ['{"level":30,"msg":"error budget is fine"}', "info"],
  ['{"level":50,"msg":"boom"}', "error"],
  ['{"severity":"WARNING","message":"slow"}', "warning"],
  ['{"log":{"level":"error"},"message":"boom"}', "error"],
  ['{"msg":"query","error":"timeout"}', "error"],
  ['{"path":"/","status":503}', "error"],
  ['level=info msg="ERROR count reset" error=nil', "info"],
  ['ts=1 level=error msg="boom"', "error"],
  ["msg=done err=<nil>", "info"],
  ["2027-01-04 09:00:00 INFO GET /errors/ERROR 200", "info"],
  ["finished with 0 errors", "info"],
  ['1.2.3.4 - - "GET /error.html HTTP/1.1" 200 512', "info"],
  ['1.2.3.4 - - "GET / HTTP/1.1" 502 512', "error"],
  ["2027/01/04 09:00:00 [error] 7#7: upstream closed", "error"],
  ["E0104 09:00:00.1 1 sync.go:4] failed", "error"],
  ["production.ERROR: boom", "error"],
  ["java.lang.NullPointerException: x", "error"],
  ["Alert sent to the pager", "info"],
])("%s is %s", (line, level) => expect(readLine(line).level).toBe(level));

test.each([
  ["ECONNREFUSED postgres", "postgres"],
  ["Error: connect ECONNREFUSED 10.0.0.5:5432 at db.js:41", "10.0.0.5"],
  ["getaddrinfo ENOTFOUND db.shop.svc", "db.shop.svc"],
  ["dial tcp: lookup redis on 10.0.0.10:53: no such host", "redis"],
  ['connection to server at "pg" (10.0.0.5), port 5432 failed: Connection refused', "pg"],
  ["Connection to pg:5432 refused. Check that the hostname is right", "pg"],
  ["HTTPConnectionPool(host='search', port=80): Failed to establish a new connection", "search"],
  ["Error 111 connecting to redis:6379. Connection refused.", "redis"],
  ["could not connect to postgres://app:secret@pg:5432/shop", "pg"],
  ["connection refused at pool.py:41", undefined],
  ["GET http://search/ failed with 500", undefined],
  ["ConnectException: Connection refused: mq.internal/10.1.2.3:5672", "mq.internal"],
])("%s names the host %s", (message, host) => expect(unreachableHost(message)).toBe(host));

test("patterns are counted, with the new and the grown errors first", () => {
  const now = Date.parse("2027-01-04T10:00:00Z");
  const rows = Array.from({ length: 60 }, (_, minute) =>
    [
      `INFO served order ${minute}`,
      `ERROR cache miss for key k${minute}`,
      minute < 5 && "ERROR warming up",
      (minute % 20 === 0 || minute > 40) && `ERROR slow query took ${minute}ms`,
      minute > 55 && `ERROR no price for sku-${minute}`,
    ]
      .filter((line) => line !== false)
      .map((line) => ({ time: new Date(now - (60 - minute) * 60_000).toISOString(), source: "", line })),
  ).flat();
  expect(findPatterns(rows, now)).toMatchObject([
    { pattern: "ERROR slow query took *", count: 22, trend: "grown" },
    { pattern: "ERROR no price for *", count: 4, trend: "new", first_seen: "2027-01-04T09:56:00.000Z" },
    { count: 60, trend: "steady", ongoing: true },
    { pattern: "ERROR warming up", ongoing: false },
    { level: "info", count: 60 },
  ]);
});

test("a table of logs keeps the newest lines", async () => {
  const ops = await connectOps(withCheckout({ commands: { service_logs: ["seq", "100"] } }));
  const exhibit = toExhibit({ structuredContent: await ops.data("service_logs", checkout) });
  expect(exhibit?.table?.rows.map(([{ text }]) => text).join()).toMatch(/^61,.*,100$/);
  expect(exhibit?.notes).toEqual(["This shows the last 40 of 50 rows. The CSV has everything."]);
});

test.each([
  ['rate(a{b!="c>d"}[5m]) > 0.5', 'rate(a{b!="c>d"}[5m])', 0.5],
  ["(a / b < 0.1 and c > 0) unless on (d) e == 1", "a / b", 0.1],
  ["a - time() < 86400 * 14", "a - time()", null],
  ["5 <= sum by (b) (a)", "sum by (b) (a)", 5],
  ["a > 1 or b > 2", "a > 1 or b > 2", null],
  ["absent(a)", "absent(a)", null],
])("%s measures %s", (expression, measured, threshold) => {
  expect(splitComparison(expression)).toEqual({ measured, threshold });
  expect(metricsIn(measured)[0]).toBe("a");
});
