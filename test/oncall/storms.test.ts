import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { OPS, textOf, until } from "../support/team.ts";
import { ALERTS, hasShared, labelsOf, RUNBOOK, SHARED, startOnCall, TOKEN } from "./stage.ts";

const isTriaged = (team) => (message) => team.thread(message).includes("[Declare incident]");

test("repeats fold into the first thread with a count, on any process, and another host never does", async () => {
  const team = await startOnCall({ bots: 2 });
  const first = await team.alert(labelsOf({ host: "web-1" }));
  const repeat = await team.alert(labelsOf({ host: "web-1" }), "FIRING:1", "Now at 40%");
  const other = await team.alert(labelsOf({ host: "web-2" }));
  expect([first, repeat, other].map(isTriaged(team))).toEqual([true, false, true]);
  expect(team.thread(first)).toMatch(/Firing: HighErrorRate on checkout, web-1[^]*2 times/);
});

test("resolving withdraws the card, and a return is looked at again with a link to last time", async () => {
  const team = await startOnCall({ runbooks: { errors: RUNBOOK } });
  const first = await team.alert();
  const other = await team.alert(labelsOf({ service: "payments" }));
  const resolved = await team.alert(labelsOf(), "RESOLVED");
  expect(team.replies(resolved)).toEqual([]);
  expect(team.thread(first)).toMatch(/Withdrawn[^]*Alert resolved/);
  expect(team.thread(other)).toContain("Approval needed");

  const again = team.thread(await team.alert());
  expect(again).toMatch(new RegExp(`last time.*p${first.ts.replace(".", "")}[^]*Approval needed`));
});

test("an alert that was silent for longer than fold_for gets a new thread, and the old card goes", async () => {
  const team = await startOnCall({ runbooks: { errors: RUNBOOK }, triage: { fold_for: "1ms" } });
  const [first, second] = [await team.alert(), await team.alert()];
  expect(team.thread(first)).toContain("fired anew");
  expect(team.thread(second)).toContain("Approval needed");
});

test("Alertmanager is asked about alerts that post no end, and its silence or ignorance ends none", async () => {
  const team = await startOnCall({ runbooks: { errors: RUNBOOK }, triage: { recheck: "50ms" } });
  team.world.active = [labelsOf()];
  const known = await team.alert();
  const unknown = await team.alert(labelsOf({ service: "payments" }));

  Object.assign(team.world, { monitoringUp: false, active: [] });
  const before = team.world.asked;
  await until(() => team.world.asked >= before + 3);
  expect(team.thread(known)).not.toContain("resolved");

  team.world.monitoringUp = true;
  await team.said(known, /Alertmanager no longer lists it/);
  await team.said(known, /Withdrawn/);
  expect(team.thread(unknown)).not.toContain("resolved");

  // The audit has the first of the checks in full, and a count of the rest.
  const { client } = team.redis;
  const [folds] = await client.keys("*poll-folds");
  const stored = await client.hgetall(folds);
  const timers = vi.spyOn(globalThis, "setInterval");
  await team.restart();
  const checks = timers.mock.calls.filter(([, ms]) => ms === 300_000);
  timers.mockRestore();
  const polls = (await team.audit()).filter(
    ({ type, tool }) => type === "polls" && tool === "ops.active_alerts",
  );
  expect(Math.max(...polls.map(({ detail }) => detail.repeats.failed ?? 0))).toBeGreaterThan(1);
  expect(
    (await team.audit()).filter(({ type, detail }) => type === "result" && detail.status === "failed"),
  ).toEqual([]);

  // The counts that a crash leaves behind are audited by another process.
  const since = "2020-01-01T00:00:00Z";
  for (const [key, text] of Object.entries(stored))
    await client.hset(folds, key, text.replace(/(?<="since":")[^"]+/, since));
  for (const [check] of checks) check();
  await until(async () => (await team.audit()).some(({ detail }) => detail?.since === since));
});

test("posts without labels fold by their words, whatever their readings and times", async () => {
  const team = await startOnCall({ triage: { resolved_words: ["All Clear"] } });
  const cpu = (state, host, text) =>
    team.post({ attachments: [{ title: `${state}: CPU high on ${host}`, text }] });
  const first = await cpu("Triggered", "10.0.0.1", "91.5% at 03:10:02, for 5m. https://example.com/e/1");
  const repeat = await cpu("Re-Triggered", "10.0.0.1", "97% at 03:20:41, for 15m. https://example.com/e/2");
  const other = await cpu("Triggered", "10.0.0.2", "97% at 03:20:41, for 15m.");
  await cpu("Recovered", "10.0.0.1", "Back to normal.");
  expect([first, repeat, other].map(isTriaged(team))).toEqual([true, false, true]);
  expect([first, other].map((post) => team.thread(post).includes("Alert resolved"))).toEqual([true, false]);

  const shards = [await team.post({ text: "Lag on shard 3" }), await team.post({ text: "Lag on shard 4" })];
  await team.post({ text: "all clear Lag on shard 4" });
  expect(shards.map(isTriaged(team))).toEqual([true, true]);
  expect(shards.map((post) => team.thread(post).includes("Alert resolved"))).toEqual([false, true]);

  const sites = [
    await team.post({ text: "https://a.example is down" }),
    await team.post({ text: "https://b.example is down" }),
  ];
  expect(sites.map(isTriaged(team))).toEqual([true, true]);

  const groups = [
    await team.post({ text: "[FIRING:2] Down (shop)" }),
    await team.post({ text: "[FIRING:3] Down (shop)" }),
  ];
  expect(groups.map(isTriaged(team))).toEqual([true, true]);
});

test("an app that edits its post starts nothing new, and can resolve it that way", async () => {
  const team = await startOnCall();
  const blocks = (text) => [{ type: "section", text: { type: "mrkdwn", text } }];
  const post = await team.post({ blocks: blocks(":red_circle: Payments is slow") });
  for (const text of [
    ":large_yellow_circle: Payments is slow\nAcknowledged by Bob",
    ":large_green_circle: Payments is slow",
  ]) {
    await team.slack.edit({ channel: ALERTS, ts: post.ts, blocks: blocks(text) });
    await team.settled();
  }
  expect(team.replies(post).map(textOf)).toEqual([
    expect.stringContaining("33%"),
    expect.stringContaining("Alert resolved"),
  ]);
});

test("past the limit, alerts wait in view, while another kind and a person's question get through", async () => {
  const team = await startOnCall({ triage: { limit: { max: 2, per: "1h" } } });
  await team.notify(Array.from({ length: 30 }, (_, index) => ({ alertname: "NodeDown", host: `n${index}` })));
  await team.notify([{ alertname: "DiskFull" }]);
  await until(() => team.posts().some((post) => textOf(post).includes("29 alerts waiting")));
  expect(team.posts().filter(isTriaged(team))).toHaveLength(2);
  expect(team.posts().map(textOf).join()).toContain("NodeDown on n29");
  expect(await team.answerTo("run bank.balance account=a1", { channel: OPS })).toContain("bank.balance");
});

test("an alert that had to wait gets its turn", async () => {
  const team = await startOnCall({ triage: { limit: { max: 1, per: "300ms" } } });
  await team.notify(["n1", "n2"].map((host) => ({ alertname: "NodeDown", host })));
  await expect.poll(() => team.posts().filter(isTriaged(team))).toHaveLength(2);
});

test("the webhook takes only its token and real payloads, and a retry or a late delivery changes nothing", async () => {
  const team = await startOnCall();
  const basic = { authorization: `Basic ${btoa(`grafana:${TOKEN}`)}` };
  const replies = await Promise.all([
    team.send({ alerts: [] }, {}),
    team.send({ alerts: [] }, { authorization: "Bearer wrong" }),
    team.send("{"),
    team.send({ alerts: [{ status: "firing" }] }),
    team.send(" ".repeat(2_000_001)),
    team.send({ alerts: [] }, basic),
  ]);
  expect(replies.map(({ status }) => status)).toEqual([401, 401, 400, 400, 413, 200]);

  const labels = labelsOf({ note: "<!channel>" });
  await Promise.all([team.notify([labels]), team.notify([labels])]);
  const [root] = team.posts();
  expect(textOf(root)).toMatch(/Firing: HighErrorRate on checkout\nIt hurts/);
  expect(team.thread(root)).toContain("33% of requests");

  await team.notify([labels], "resolved");
  await team.notify([labels], "firing", new Date(0).toISOString());
  expect(team.posts().map(textOf)).toEqual([expect.stringContaining("Resolved: HighErrorRate")]);
  await team.notify([labels], "firing", new Date().toISOString());
  expect(team.thread(team.posts()[1])).toContain("last time");
});

describe.runIf(hasShared)("recorded payloads", () => {
  const recorded = (name) => JSON.parse(readFileSync(join(SHARED, `${name}.json`), "utf8"));
  const members = ["checkout", "payments"].map((service) =>
    labelsOf({ namespace: "shop", service, severity: "critical" }),
  );

  test.each(["default", "templated"])(
    "Alertmanager's %s posts name both services, and resolve both",
    async (style) => {
      const team = await startOnCall();
      const post = (name) =>
        team.post({ attachments: recorded(`alertmanager-slack-${style}-group-${name}`).attachments });
      team.world.active = members;
      const first = await post("1-firing");
      team.world.active = members.slice(0, 1);
      const later = [await post("2-partly-resolved"), await post("3-resolved")];
      expect(later.flatMap(team.replies)).toEqual([]);
      for (const service of ["checkout", "payments"]) {
        expect(team.thread(first)).toMatch(new RegExp(`HighErrorRate on ${service}\\W+in production`));
        expect(team.thread(first)).toMatch(new RegExp(`Alert resolved:\\W+HighErrorRate on ${service}`));
      }
    },
  );

  test("Alertmanager's and Grafana's webhooks, and Grafana's post", async () => {
    const team = await startOnCall();
    for (const name of [
      "alertmanager-webhook-group-1-firing",
      "alertmanager-webhook-group-2-partly-resolved",
      "grafana-webhook-firing",
      "grafana-webhook-test-resolved",
    ]) {
      expect((await team.send(recorded(name))).status).toBe(200);
      await team.settled();
    }
    expect(team.posts().map((post) => textOf(post).split("\n")[0])).toEqual([
      "Firing: HighErrorRate on checkout",
      "Resolved: HighErrorRate on payments",
      "Firing: Memory (copy)",
    ]);
    for (const name of [
      "datadog-webhook-triggered",
      "pagerduty-v3-triggered",
      "cloudwatch-sns-single-metric",
    ])
      expect(await (await team.send(recorded(name))).text()).toContain("an Alertmanager or Grafana webhook");
    const { title, message } = recorded("grafana-webhook-firing");
    expect(team.replies(await team.post({ attachments: [{ title, text: message }] }))).toEqual([]);
  });
});

test("an incident's card does not wait behind a storm's posts", async () => {
  const team = await startOnCall({ bots: 0 });
  await team.addBot({ SLACK_PACE_POSTS: "true" });
  const posts = () => team.slack.messages(ALERTS).filter(({ bot_id }) => bot_id === "B0BOT");
  for (let host = 0; host < 25; host++) {
    const attachments = [{ title: `[FIRING:1] Down${host}`, text: `*alertname:* Down${host}` }];
    await team.slack.postAsApp({ botId: "B0ALERTS", channel: ALERTS, attachments });
  }
  await until(() => posts().length >= 5);
  await team.slack.type({ user: "U0ALICE", channel: ALERTS, text: "@countersign incident declare Down" });
  await until(() => posts().some((post) => textOf(post).includes("Incident 1: Down")));
  expect(posts().length).toBeLessThan(25);
});
