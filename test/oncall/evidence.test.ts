import { expect, test } from "vitest";
import { belongsTo, objectOf } from "../../src/features/alerts/kubernetes-labels.ts";
import { signalOf } from "../../src/features/alerts/signal.ts";
import { judge } from "../../src/features/alerts/verdict/verdict.ts";
import { startExample } from "../examples/start-example.ts";
import { lastHeard, say } from "../support/gemini-stand-in.ts";
import { textOf, until } from "../support/team.ts";
import { ALERTS, labelsOf, RUNBOOK, startOnCall, TOKEN } from "./stage.ts";

const MINUTE = 60_000;
const ONSET = 1000 * MINUTE;
const REFUSED = "ERROR connect ECONNREFUSED postgres:5432\n".repeat(5);

/** Deploys, newest first, by how many minutes before the onset each was. */
const deployed = (...minutes) => ({
  previous_revision: "r1",
  deployed_at: ONSET - minutes[0] * MINUTE,
  rows: [...minutes, 900].map((before, index) => ({
    ...{ revision: `r${index}`, version: `r${index}`, current: index === 0, status: "succeeded" },
    deployed_at: ONSET - before * MINUTE,
  })),
});
const logged = (...rows) => ({
  rows: rows.map((row) => ({ level: "error", count: 50, trend: "new", ongoing: true, example: "x", ...row })),
});
const old = { trend: "steady", first_seen: ONSET - 50 * MINUTE };
const blame = (confidence) => ({
  ...{ cause: "db", confidence, normal: [], compared: {} },
  rows: [{ service: "db", evidence: "cpu rose", changes: [] }],
});
const stuck = { ...deployed(500), rows: deployed(500).rows.map((row) => ({ ...row, status: "failed" })) };
const refused = { health: { status: "unreachable", detail: "ECONNREFUSED" }, deploys: deployed(500) };

test.each<[string, any, RegExp | undefined, string?]>([
  ["a deploy just before", {}, /deploy of .r0/, "rollback_deploy"],
  ["a deploy just after", { deploys: deployed(-1) }, undefined],
  ["a deploy long before", { deploys: deployed(45) }, undefined],
  ["a bad deploy that another has replaced", { deploys: deployed(-5, 3) }, /earlier deploy of .r1/],
  ["errors that are nowhere to be seen", { errors: { percent: 0 } }, /deploy/],
  ["a rollout that failed long ago", { deploys: stuck }, undefined],
  ["an alert about that rollout", { deploys: stuck, signal: "workload" }, /deploy/, "rollback_deploy"],
  ["a signal of no known kind", { signal: "other" }, /deploy/],
  [
    "the same errors before the deploy",
    { logs: logged({ ...old, first_seen: ONSET - 20 * MINUTE }) },
    undefined,
  ],
  [
    "a tracing agent that was always away",
    { logs: logged({ ...old, unreachable: "otel" }) },
    /deploy/,
    "rollback_deploy",
  ],
  [
    "a host that is back",
    { logs: logged({ unreachable: "db", ongoing: false }) },
    /deploy/,
    "rollback_deploy",
  ],
  [
    "a few refusals among new errors",
    { logs: logged({}, { unreachable: "db", count: 3 }) },
    /deploy/,
    "rollback_deploy",
  ],
  [
    "a dead host among old errors",
    { logs: logged({ ...old, count: 900 }, { unreachable: "db" }) },
    /db. cannot/,
  ],
  ["firm blame of a dependency", { causes: blame("high") }, /another service/],
  ["weak blame of a dependency", { causes: blame("low") }, /deploy/, "rollback_deploy"],
  ["errors that were logged all along", { logs: logged(old) }, /deploy/],
  ["a full heap", { deploys: deployed(500), logs: logged({ example: "OutOfMemoryError" }) }, /memory/],
  ...Object.entries({
    "POST https://sms.example/send returned 429": /limiting/,
    "HikariPool-1 - Connection is not available": /out of connections/,
    "SSLHandshakeException: PKIX path validation failed": /TLS/,
    "Request failed with status code 503": /calls is failing/,
    "cannot execute UPDATE in a read-only transaction": /database/,
    "SocketTimeoutException: Read timed out": /time out/,
  }).map(([example, cause]): [string, any, RegExp] => [example, { logs: logged({ example }) }, cause]),
  ...["GET /cart 503 TypeError: no total", "expected 2 rows, got 500 rows"].map(
    (example): [string, any, RegExp, string] => [
      example,
      { logs: logged({ example }) },
      /deploy/,
      "rollback_deploy",
    ],
  ),
  [
    "the usual warnings of retries",
    { logs: logged({ level: "warning", trend: "steady", example: "connection reset" }) },
    /deploy/,
    "rollback_deploy",
  ],
  [
    "time-outs of a process with a full heap",
    { deploys: deployed(500), logs: logged({ example: "Read timed out" }, { example: "OutOfMemoryError" }) },
    /memory/,
  ],
  ["a closed port", { ...refused, logs: logged() }, /not running/, "restart_service"],
  ["a closed port, and a dead host", { ...refused, logs: logged({ unreachable: "db" }) }, /db. cannot/],
  ["a closed port, and no logs to go by", refused, undefined],
])("the verdict on %s", (_, evidence, cause, fix) => {
  const usual = { target: { service: "web" }, signal: "errors", onset: ONSET, deploys: deployed(5) };
  const { explanation } = judge({ ...usual, ...evidence });
  expect(explanation?.cause).toEqual(cause && expect.stringMatching(cause));
  expect(explanation?.fix?.call?.tool).toBe(fix);
});

const [NEW_POD, OLD_POD] = ["web-7d9f8b6c5-x2x4z", "web-5c6b7d8f9-q7w8z"];
const errorsAt = (minutes, ...sources) => ({ first_seen: ONSET - minutes * MINUTE, sources });
const flagAt = (minutes) => ({ ...errorsAt(minutes), level: "info", example: "flag new_prices enabled" });
const crashing = (...pods) => ({
  kubernetes: {
    unread: [],
    rows: pods.map((name) => ({ kind: "Pod", name, source: "status", reason: "CrashLoopBackOff" })),
  },
});

test.each<[string, any, string, RegExp]>([
  ["an alert alone", { expression: undefined }, "medium", /alert began.*timing alone/],
  ["errors that came with it", { logs: logged(errorsAt(4.5, NEW_POD)) }, "high", /new errors since$/],
  ["errors some minutes later", { logs: logged(errorsAt(0)) }, "medium", /timing alone/],
  ["errors long after it", { deploys: deployed(20), logs: logged(errorsAt(0)) }, "low", /served for 20/],
  [
    "a late alert on early errors",
    { deploys: deployed(20), logs: logged(errorsAt(19)) },
    "high",
    /new errors/,
  ],
  ["errors in old pods too", { logs: logged(errorsAt(4.5, NEW_POD, OLD_POD)) }, "low", /older revision/],
  ["new pods that crash", crashing(NEW_POD), "high", /CrashLoopBackOff/],
  ["old pods that crash too", crashing(NEW_POD, OLD_POD), "low", /^Kubernetes says/],
  ["a flag flipped after it", { logs: logged(errorsAt(0), flagAt(0.5)) }, "low", /new_prices/],
  ["a flag logged at its start", { logs: logged(errorsAt(4.5), flagAt(4.9)) }, "high", /new errors/],
])("a deploy is blamed as far as the evidence goes: %s", (_, evidence, confidence, because) => {
  const usual = { target: { service: "web" }, signal: "errors", onset: ONSET, deploys: deployed(5) };
  const { explanation } = judge({ ...usual, expression: { began_at: ONSET }, ...evidence });
  expect(explanation).toMatchObject({ confidence, because: expect.stringMatching(because) });
  expect(explanation?.fix === undefined).toBe(confidence === "low");
});

test("an alert's name, metrics and labels say what it is about", () => {
  const names = {
    SSLCertExpiringSoon: "certificate",
    NodeFilesystemSpaceFillingUp: "disk",
    KubeNodeNotReady: "machine",
    NodeJsHeapHigh: "resources",
    StorageApiErrors: "errors",
    High5xxRate: "errors",
    "p99 latency is high": "latency",
    KubePodCrashLooping: "workload",
    DomainExpiring: "housekeeping",
    Watchdog: "heartbeat",
  };
  expect(Object.keys(names).map((name) => signalOf(name))).toEqual(Object.values(names));
  expect(signalOf("ProbeFailing", ["probe_ssl_earliest_cert_expiry"])).toBe("certificate");
  expect(signalOf("HighErrorRate", ["storage_requests_total"])).toBe("errors");

  const exporter = { job: "node-exporter", namespace: "monitoring", pod: "node-exporter-x2x4z" };
  expect(objectOf({ ...exporter, instance: "10.0.0.7:9100" })).toEqual({ kind: "Node", name: "10.0.0.7" });
  const pods = ["web-7d9f8b6c5-x2x4z", "web-0", "web-x2x4z", "web-worker-x2x4z", "web-api-7d9f8b6c5-x2x4z"];
  expect(pods.filter((name) => belongsTo({ kind: "Pod", name }, "web"))).toEqual(pods.slice(0, 3));
});

test("no runbook proposes a rollback that the evidence does not support", async () => {
  const call =
    "call: ops.rollback_deploy, with: { service: checkout, to_revision: v1, expected_revision: v2 }";
  const team = await startOnCall({
    runbooks: {
      demo: RUNBOOK.replace("wait: 1m", "wait: 100ms").replace(
        /- call: ops.create_ticket[^]*/,
        "- end: Still bad.",
      ),
      guarded: `on: Guarded\nsteps: [{ if: "true", ${call} }, { end: Went on. }]`,
      blind: `on: Blind\nsteps: [{ ${call} }, { end: Rolled back. }]`,
    },
  });
  team.write("logs", REFUSED);
  for (const [alertname, ending] of [
    ["HighErrorRate", /Still bad/],
    ["Guarded", /does not blame the last deploy[^]*Went on/],
    ["Blind", /stopped early.*does not blame the last deploy/],
  ] as const) {
    const alert = await team.alert(labelsOf({ alertname }));
    await until(() => ending.test(team.thread(alert)));
    expect(team.thread(alert)).not.toMatch(/Approval needed|Rolled back|\[Roll back\]/);
  }
});

test("a runbook rolls back a service that triage did not read only if its own read fits the alert", async () => {
  const target = "with: { service: payments, to_revision: v1, expected_revision: v2 }";
  const read = "{ get: { deploys: ops.recent_deploys }, with: { service: payments } }";
  const team = await startOnCall({
    runbooks: {
      blind: `on: Blind\nsteps: [{ call: ops.rollback_deploy, ${target} }]`,
      reading: `on: Read*\nsteps: [${read}, { call: ops.rollback_deploy, ${target} }]`,
    },
  });
  const answerTo = async (alertname) => team.thread(await team.alert({ alertname }));
  expect(await answerTo("Blind")).toMatch(/stopped early.*Nothing has read/);
  expect(await answerTo("ReadCertificateExpiring")).toMatch(/stopped early.*does not blame/);
  expect(await answerTo("ReadErrors")).toContain("Approval needed");
  team.deployed(90);
  expect(await answerTo("ReadLatency")).toMatch(/stopped early.*does not blame/);
});

test("every runbook that only reads is evidence, and gathering evidence raises no card", async () => {
  const reading = (on, tool) =>
    `on: ${on}\nsteps: [{ get: { found: ops.${tool} }, with: { service: payments } }]`;
  const team = await startOnCall({
    script: [say("Looked.")],
    runbooks: {
      logs: reading('"high*rate"', "service_logs"),
      held: reading("{ service: check* }", "error_rate"),
      other: reading('"Disk*"', "recent_deploys"),
    },
    config: { rules: [{ tools: ["ops.error_rate"], decision: "ask" }] },
  });
  const thread = team.thread(await team.alert());
  expect(thread).toMatch(
    /Not checked:.*errors.*asks nobody[^]*logs. read this[^]*ERROR disk[^]*Could not check/,
  );
  expect(thread).not.toMatch(/Approval needed|runbook .other/);
  const heard = lastHeard(team.model.requests[0]);
  expect(heard).toMatch(/Log lines of payments[^]*Dig further/);
  expect(heard).not.toContain("A runbook is handling the fix");
});

test("triage and doctor name a read that is not under read_only", async () => {
  const team = await startOnCall({ bots: 0 });
  const ops = {
    ...team.whole.toolsets.ops,
    read_only: ["list_*", "check_*", "error_rate", "*_alerts", "recent_*"],
  };
  await team.restart({ ...team.whole, toolsets: { ops } });
  expect(team.thread(await team.alert())).toMatch(/Not checked:.* logs \(add .service_logs. to .read_only/);
  expect((await team.cli("doctor")).stdout).toMatch(/warn +toolset ops: triage cannot use service_logs/);
});

test("the example fetches the wiki page in an alert's annotation", async () => {
  const team = await startExample("alert-evidence", { bots: 0, env: { ALERT_WEBHOOK_TOKEN: TOKEN } });
  const { url } = await team.addBot();
  const annotations = { runbook_url: "https://wiki.example.com/runbooks/queue-backlog" };
  const alert = {
    status: "firing",
    startsAt: "2027-01-04T09:00:00Z",
    labels: { alertname: "Backlog" },
    annotations,
  };
  await fetch(`${url}/webhooks/monitoring`, {
    method: "POST",
    headers: { authorization: `Bearer ${TOKEN}` },
    body: JSON.stringify({ alerts: [alert] }),
  });
  const thread = await until(() => team.slack.messages(ALERTS)[0]);
  expect(textOf(await team.said(thread, /read this/))).toContain("The nightly import fills the queue");
});
