import { expect, test } from "vitest";
import { keys } from "../../src/adapters/redis/keys.ts";
import { lastHeard, say } from "../support/gemini-stand-in.ts";
import { ALICE, BOB, OPS, textOf, until } from "../support/team.ts";
import { labelsOf, RUNBOOK, startOnCall } from "./stage.ts";

test("a prompt and a runbook each run once a time, however many processes there are", async () => {
  const schedules = {
    digest: { every: "1h", channel: "#ops", prompt: "Sum up the night." },
    probe: { every: "1h", channel: "#ops", runbook: "Probe", labels: { service: "payments" } },
  };
  const probe = `steps: [{ get: { e: ops.error_rate }, with: { service: "{{ labels.service }}" } }, { end: "{{ e.text }}" }]`;
  const team = await startOnCall({
    runbooks: { probe },
    config: { schedules },
    script: () => say("All quiet."),
    bots: 0,
  });
  await Promise.all([team.addBot(), team.addBot()]);
  await until(() => team.posts(OPS).length >= 2);
  await team.restart();
  await team.settled();
  expect(team.posts(OPS).map(textOf).sort()).toEqual([expect.stringMatching(/33%.*payments/), "All quiet."]);
  expect(lastHeard(team.model.requests[0])).toMatch(/schedule:digest[^]*Sum up the night/);
});

test("a schedule's write passes the gate, and its owner counts as having asked", async () => {
  const nightly = {
    every: "1h",
    channel: "#ops",
    owner: ALICE,
    prompt: "run ops.restart_service service=checkout",
  };
  const rules = [{ tools: ["ops.restart_service"], self_approval: false }];
  const team = await startOnCall({ config: { schedules: { nightly }, rules } });
  const card = await until(() => team.posts(OPS)[0]);
  await team.click(ALICE, card, "Approve");
  expect(team.changes()).toEqual([]);
  await team.click(BOB, card, "Approve");
  expect(textOf(team.posts(OPS).at(-1))).toContain("Restarted checkout");
});

test("a schedule is skipped while its last run is open, says so once, and then goes on", async () => {
  const often = { every: "1s", channel: "#ops", prompt: "run ops.restart_service service=checkout" };
  const team = await startOnCall({ config: { schedules: { often } } });
  const posts = (words) => team.posts(OPS).filter((post) => textOf(post).includes(words));
  await until(() => posts("was skipped")[0]);
  const [key] = await team.redis.client.keys("*schedules-config:repeat");
  const next = async () => Number((await team.redis.client.zrange(key, 0, 0, "WITHSCORES"))[1]);
  const told = await next();
  await expect.poll(next, { timeout: 10_000 }).toBeGreaterThan(told + 1000);
  expect([posts("Approval needed").length, posts("was skipped").length]).toEqual([1, 1]);

  const [first] = posts("Approval needed");
  await team.click(BOB, first, "Approve");
  await until(() => posts("Approval needed").some(({ ts }) => ts !== first.ts));
  expect(team.changes()).toHaveLength(1);
});

test("the shift handoff lists open incidents, waiting approvals and noisy alerts", async () => {
  const team = await startOnCall({ runbooks: { errors: RUNBOOK } });
  await team.alert();
  await team.alert();
  await team.alert(labelsOf({ alertname: "Once" }));
  await team.answerTo("incident declare sev1 Checkout is failing");
  await team.restart({
    ...team.whole,
    schedules: { shift: { every: "1h", channel: "#general", prompt: "handoff" } },
  });
  const handoff = textOf(await until(() => team.posts("C0GENERAL")[0]));
  expect(handoff).toMatch(
    /sev1: Checkout is failing[^]*ops.rollback_deploy[^]*HighErrorRate.: fired 2 times, 1 not resolved/,
  );
  expect(handoff).toMatch(/Firing now.*Once on checkout.*this thread.*Noisy(?!.*Once)/s);
});

test("a cron runs in its time zone, a dropped schedule is removed, and mistakes are refused", async () => {
  const morning = { cron: "0  9 * * *", zone: "tokyo", channel: "#ops", prompt: "handoff" };
  const team = await startOnCall({ config: { schedules: { morning, old: { ...morning, zone: "UTC+2" } } } });
  const restart = (schedule) => team.restart({ ...team.whole, schedules: { morning: schedule } });
  await restart(morning);
  const { client } = team.redis;
  const [key, next, ...others] = await client.zrange(keys.schedules, 0, -1, "WITHSCORES");
  expect(others).toEqual([]);
  expect(new Date(Number(next)).toISOString()).toContain("T00:00:00");

  await client.hset(`${keys.schedules}:${key}`, "data", '{"id":"mor');
  await restart(morning);
  expect(await client.hget(`${keys.schedules}:${key}`, "data")).toMatch(/"timeZone":"Asia\/Tokyo"/i);
  await team.restart({ ...team.whole, schedules: {} });
  expect(await client.keys(`${keys.schedules}*`)).toEqual([]);

  await expect(restart({ ...morning, cron: "0 9" })).rejects.toThrow(/Write five fields/);
  await expect(restart({ ...morning, zone: "BST" })).rejects.toThrow(/ambiguous/);
  await expect(restart({ ...morning, every: "1h" })).rejects.toThrow(/either `cron`/);
  await expect(restart({ ...morning, prompt: undefined, runbook: "nope" })).rejects.toThrow(
    /no runbook "nope"/,
  );
});
