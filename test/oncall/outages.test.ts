import { expect, test } from "vitest";
import { say } from "../support/gemini-stand-in.ts";
import { startStandIn } from "../support/stand-in.ts";
import { ALICE, BOB, DAN, textOf, until } from "../support/team.ts";
import { ALERTS, labelsOf, RUNBOOK, startOnCall } from "./stage.ts";

const ago = (minutes) => new Date(Date.now() - minutes * 60_000).toISOString();
const REFUSED = "ERROR connect ECONNREFUSED postgres:5432\n".repeat(5);

/** Services s0, s1, …, which all log that they cannot reach Postgres. */
async function startWithDeadDatabase(size, options = {}) {
  const commands = { service_logs: ["cat", "logs"] };
  const names = Array.from({ length: size }, (_, index) => `s${index}`);
  const environments = { production: { commands }, staging: { commands } };
  const services = Object.fromEntries(names.map((name) => [name, { environments }]));
  const settings = { services, default_environment: "production" };
  const toolsets = {
    ops: { builtin: "ops", tools: ["*"], read_only: ["list_services", "service_logs"], settings },
  };
  const team = await startOnCall({ config: { toolsets }, ...options });
  team.write("logs", REFUSED);
  return Object.assign(team, { alerts: names.map((service) => labelsOf({ service })) });
}

test("alerts with one cause share one thread, one model call and one summary, past the limit, until all resolve", async () => {
  const team = await startWithDeadDatabase(13, {
    script: [say("Postgres.")],
    triage: { limit: { max: 1, per: "1h" } },
  });
  await team.notify(team.alerts);
  const [root, ...others] = team.posts();
  expect(others).toEqual([]);
  expect(team.model.requests).toHaveLength(1);
  await expect.poll(() => textOf(team.current(root))).toMatch(/13 of 13 alerts firing[^]*s12[^]*postgres/);
  expect(team.thread(root).match(/Part of this outage/g)).toHaveLength(9);
  expect(await team.answerTo("handoff")).toMatch(
    /Firing now\W+HighErrorRate on s\d+.* and 10 more.*this thread/,
  );
  await team.click(DAN, team.current(root), "List all");
  expect(team.thread(root)).toContain("13 alerts, 13 still firing");

  await team.notify(team.alerts.slice(0, -1), "resolved");
  expect(team.thread(root)).toMatch(/^(?![^]*outage is over)[^]*outage goes on/);
  await team.notify(team.alerts.slice(-1), "resolved");
  expect(team.thread(root)).toContain("all 13 alerts have resolved");
  await expect.poll(() => textOf(team.current(root)), { timeout: 10_000 }).toMatch(/^Resolved outage/);
});

test("alerts of different names that arrive together on two processes make one investigation", async () => {
  const team = await startWithDeadDatabase(4, { bots: 2 });
  await team.notify(team.alerts.map((labels, index) => ({ ...labels, alertname: `Errors${index}` })));
  expect(team.posts()).toHaveLength(1);
});

test("alerts join if the metrics blame one service, or if they name one node", async () => {
  const prometheus = await startStandIn(({ query }) => {
    const [start, end, step] = ["start", "end", "step"].map((key) => Number(query.get(key)));
    const times = Array.from({ length: (end - start) / step + 1 }, (_, index) => start + index * step);
    const result = Object.entries({ web: 0.2, api: 0.1, db: 0.01 }).map(([service, usual]) => ({
      metric: { service },
      values: times.map((time) => [time, String(usual + (end - time < 360 ? 1 + (time % 7) / 100 : 0))]),
    }));
    const data = { resultType: "matrix", result: query.get("query") === "latency" ? result : [] };
    return [200, { status: "success", data }];
  });
  const settings = {
    prometheus: { url: prometheus.url },
    signals: { latency: "latency" },
    environments: { production: {} },
    services: { web: { depends_on: ["db"] }, api: { depends_on: ["db"] }, mail: { depends_on: ["smtp"] } },
  };
  const ops = { builtin: "ops", tools: ["*"], read_only: ["list_services", "find_cause"], settings };
  const team = await startOnCall({ config: { toolsets: { ops } } });
  for (const service of ["web", "api", "mail"]) await team.notify([{ alertname: "Slow", service }]);
  expect(team.posts()).toHaveLength(2);
  expect(team.thread(team.posts()[0])).toMatch(/both point to.*db/);

  // A later check looks at later metrics.
  const under = team.posts()[1];
  const asked = Date.now() - 1;
  await team.answerTo("alert check", { channel: ALERTS, under });
  const reads = (await team.audit()).filter(({ type, tool }) => type === "call" && tool === "ops.find_cause");
  expect(Date.parse(reads.at(-1).detail.args.at)).toBeGreaterThanOrEqual(asked);

  await team.notify([{ alertname: "KubeNodeNotReady", node: "n1" }]);
  await team.notify([{ alertname: "KubeletDown", node: "n1" }]);
  await team.notify([{ alertname: "KubeletDown", node: "n2" }]);
  expect(team.posts()).toHaveLength(4);
});

test("another environment, an old alert, a certificate and Watchdog each stand alone", async () => {
  const team = await startWithDeadDatabase(3);
  await team.notify([labelsOf({ service: "s0", severity: "warning" })], "firing", ago(16));
  await team.notify([{ alertname: "Watchdog", service: "s1" }]);
  await team.notify([{ alertname: "CertificateExpiring", service: "s1" }]);
  await team.notify([labelsOf({ service: "s1" })], "firing", ago(0));
  await team.notify([labelsOf({ service: "s1", environment: "staging" })], "firing", ago(0));
  expect(team.posts()).toHaveLength(5);
  await team.notify([labelsOf({ service: "s2" })], "firing", ago(0));
  expect(team.posts()).toHaveLength(5);
});

test("an alert on the same service gets a pointer, its checks and its runbook, and no second fix", async () => {
  const runbooks = { slow: "on: Slow\nsteps: [{ call: ops.restart_service, with: { service: checkout } }]" };
  const team = await startOnCall({ runbooks });
  const lead = await team.alert();
  const [other, slow] = [
    await team.alert(labelsOf({ host: "web-2" })),
    await team.alert(labelsOf({ alertname: "Slow" })),
  ];
  expect(team.thread(lead)).toMatch(/\[Roll back\][^]*Outage/);
  expect(team.thread(other)).toMatch(new RegExp(`Part of.*p${lead.ts.replace(".", "")}[^]*33% of requests`));
  expect(team.thread(other)).not.toMatch(/Proposed fix|Roll back/);
  expect(team.thread(slow)).toContain("Approval needed");
});

test("a graver alert that follows a warning is investigated too", async () => {
  const team = await startWithDeadDatabase(3, { script: [say("One."), say("Two.")] });
  await team.notify([labelsOf({ service: "s0", severity: "warning" })], "firing", ago(10));
  await team.notify(["s1", "s2"].map((service) => labelsOf({ service, severity: "critical" })));
  expect([team.posts().length, team.model.requests.length]).toEqual([1, 2]);
});

test("after a denial or a fix that does not help, the thread says that it still fails, and offers the next step", async () => {
  const team = await startOnCall({ triage: { recheck: "50ms", recover_within: "1s" } });
  const alert = await team.alert();
  await team.click(DAN, team.replies(alert)[0], "Roll back");
  await team.click(ALICE, await team.card(alert), "Deny");
  await team.click(DAN, await team.said(alert, /Still failing.*HighErrorRate on checkout/), "Ask again");
  await team.click(ALICE, await team.card(alert, 1), "Approve");
  await team.said(alert, /Waiting for recovery/);
  await until(
    async () =>
      (await team.audit()).filter(({ tool, type }) => tool === "ops.recent_deploys" && type === "result")
        .length > 4,
  );
  team.write("deploys", JSON.stringify([{ revision: "v3", deployed_at: ago(0) }]));
  await team.said(alert, /further deploy.*v3/);
  await team.click(DAN, await team.said(alert, /Still failing.*ran 1 second ago/), "Check again");
  expect(textOf(team.replies(alert).at(-1))).toMatch(/Last deploy.*v3/);
});

test("a runbook that is denied, or whose wait runs out, says that the alert still fires", async () => {
  const errors = RUNBOOK.replace("wait: 1m", "wait: 1ms").replace(/ {2}- call: ops.create_ticket[^]*/, "");
  const team = await startOnCall({ runbooks: { errors } });
  const alert = await team.alert();
  await team.click(ALICE, await team.card(alert), "Deny");
  await team.click(DAN, await team.said(alert, /stopped early[^]*Still failing/), "Run the runbook again");
  await team.click(ALICE, await team.card(alert, 1), "Approve");
  await team.said(alert, /has finished[^]*Still failing[^]*Check again/);
});

test("an alert that returns on a new pod is told the cause, the note, the fix and that it worked", async () => {
  const team = await startOnCall();
  const labels = labelsOf({ pod: "checkout-7d9f8b6c5-x2x4z", instance: "10.0.0.1:80" });
  const alert = await team.alert(labels);
  await team.click(DAN, team.replies(alert)[0], "Roll back");
  await team.click(ALICE, await team.card(alert), "Approve");
  await team.alert(labels, "RESOLVED");
  for (const text of ["incident declare", "incident resolve The price cache was cold"])
    await team.answerTo(text, { under: alert, channel: ALERTS, user: BOB });

  const again = await team.alert(labelsOf({ pod: "checkout-5c6b7d8f9-k9q2w", instance: "10.0.0.2:80" }));
  expect(team.thread(again)).toMatch(
    /Fired before[^]*cause then:.*v2[^]*Bob wrote.*price cache[^]*rollback_deploy.*ran[^]*seems to have worked/,
  );
});
