import { App } from "@slack/bolt";
import { expect, onTestFinished, test } from "vitest";
import { textOf } from "../../src/playground/index.ts";
import { actions, ALICE, button, clientOptions, connectBolt, open } from "./connect.ts";

const kinds = (bodies) => bodies.map(({ event }) => event.subtype ?? event.type);
const drained = (slack) => expect.poll(() => slack.unacked()).toBe(0);

test("a mention arrives twice under different event ids, and the bot hears its own reply", async () => {
  const { playground, slack } = await open();
  const { bodies } = await connectBolt(playground, (app) =>
    app.event("app_mention", ({ event, say }) => say({ text: "Hello", thread_ts: event.ts })),
  );
  const { ts } = await slack.say({ ...ALICE, text: "<@U0BOT> hi" });

  await expect.poll(() => kinds(bodies)).toEqual(["app_mention", "message", "message", "message_changed"]);
  expect(bodies[0].event.ts).toBe(bodies[1].event.ts);
  expect(bodies[0].event_id).not.toBe(bodies[1].event_id);
  expect(slack.messages("C0OPS", ts).map(textOf)).toEqual(["<@U0BOT> hi", "Hello"]);
});

test("a DM is only a message, and a channel without the bot sends nothing", async () => {
  const { playground, slack } = await open();
  const { bodies } = await connectBolt(playground);
  await slack.say({ ...ALICE, channel: "C0RANDOM", text: "<@U0BOT> hi" });
  await slack.say({ ...ALICE, channel: slack.dm("U0ALICE"), text: "<@U0BOT> hi" });

  await expect
    .poll(() => bodies.map(({ event }) => [event.type, event.channel_type]))
    .toEqual([["message", "im"]]);
});

test("an edit fires the mention again", async () => {
  const { playground, slack } = await open();
  const { bodies } = await connectBolt(playground);
  const { channel, ts } = await slack.say({ ...ALICE, text: "hi" });
  await slack.edit({ channel, ts, text: "<@U0BOT> hi" });

  await expect.poll(() => kinds(bodies)).toEqual(["message", "message_changed", "app_mention"]);
  expect(bodies[2].event).toMatchObject({ ts, edited: { user: "U0ALICE" } });
});

test("repeated deliveries share an event id and spread over the sockets", async () => {
  const { playground, slack } = await open();
  const apps = [await connectBolt(playground), await connectBolt(playground)];
  await slack.say({ ...ALICE, text: "hi", deliveries: 4 });

  await expect.poll(() => apps.map(({ bodies }) => bodies.length)).toEqual([2, 2]);
  expect(new Set(apps.flatMap(({ bodies }) => bodies.map((body) => body.event_id))).size).toBe(1);
});

test("an event sent while no socket is open comes again", async () => {
  const { playground, slack } = await open({ ackTimeoutMs: 100, retryDelaysMs: Array(100).fill(0) });
  await slack.say({ ...ALICE, text: "hi" });
  expect(slack.unacked()).toBe(1);
  const reasons = [];
  await connectBolt(playground, (app) => app.message(({ context }) => reasons.push(context.retryReason)));

  await drained(slack);
  await expect.poll(() => reasons[0]).toBe("timeout");
  expect(slack.abandoned()).toBe(0);
});

test("an event is given up after the last retry", async () => {
  const { slack } = await open({ ackTimeoutMs: 1, retryDelaysMs: [0, 0, 0] });
  await slack.say({ ...ALICE, text: "hi" });
  await drained(slack);
  expect(slack.abandoned()).toBe(1);
});

test("after a refresh the app is back on a new socket", async () => {
  const { playground, slack } = await open();
  const { bodies } = await connectBolt(playground);
  slack.refresh();
  expect(slack.connections()).toBe(0);
  await expect.poll(() => slack.connections()).toBe(1);
  await slack.say({ ...ALICE, text: "hi" });
  await expect.poll(() => kinds(bodies)).toEqual(["message"]);
});

test("without Socket Mode, events, clicks and commands are signed posts", async () => {
  const { playground, slack } = await open();
  const { env, signingSecret } = playground;
  const app: any = new App({
    token: env.SLACK_BOT_TOKEN,
    signingSecret,
    clientOptions: clientOptions(playground),
  });
  app.event("app_mention", ({ say }) => say({ text: "Sure?", blocks: [actions(button("Yes"))] }));
  app.action("Yes", ({ ack }) => ack());
  app.command("/countersign", ({ ack, command }) => ack(`Got ${command.text}`));
  const server = await app.start({ port: 0, host: "127.0.0.1" });
  onTestFinished(() => void server.close().closeAllConnections());
  slack.deliverTo(`http://127.0.0.1:${server.address().port}`);

  await slack.say({ ...ALICE, text: "<@U0BOT> go" });
  await expect.poll(() => slack.messages("C0OPS")).toHaveLength(2);
  expect(await slack.click({ ...ALICE, message: slack.messages("C0OPS")[1], label: "Yes" })).toEqual({
    acked: true,
  });
  expect(await slack.command({ ...ALICE, text: "a b" })).toEqual({
    acked: true,
    response: { text: "Got a b" },
  });
});

test("other apps post directly or through a webhook", async () => {
  const { playground, slack } = await open();
  const { bodies } = await connectBolt(playground);
  const attachments = [{ title: "[FIRING:1] HighErrorRate", color: "danger" }];
  await slack.postAsApp({
    botId: "B0GRAFANA",
    appId: "A0GRAFANA",
    name: "Grafana",
    channel: "C0ALERTS",
    attachments,
  });
  const post = (url) =>
    fetch(url, { method: "POST", body: JSON.stringify({ username: "Alertmanager", attachments }) });

  expect(await (await post(slack.webhookUrl("C0ALERTS"))).text()).toBe("ok");
  expect((await post(`${slack.webhookUrl("C0ALERTS")}0`)).status).toBe(403);
  await expect.poll(() => kinds(bodies)).toEqual(["message", "bot_message"]);
  expect(slack.messages("C0ALERTS").map(textOf)).toEqual(Array(2).fill("[FIRING:1] HighErrorRate"));
});

test.each([
  [
    "@countersign ask @Bob and @sre in #ops",
    "<@U0BOT> ask <@U0BOB> and <!subteam^S0SRE|@sre> in <#C0OPS|ops>",
  ],
  ["a < b && c > d, @nobody #nowhere", "a &lt; b &amp;&amp; c &gt; d, @nobody #nowhere"],
  [
    "host=api.example.com to=a@example.com",
    "host=<http://api.example.com|api.example.com> to=<mailto:a@example.com|a@example.com>",
  ],
  ["see https://example.com/?a=1&b=2.", "see <https://example.com/?a=1&amp;b=2>."],
  [
    "run files.move_file source=a.txt destination=b.md",
    "run files.move_file source=a.txt destination=<http://b.md|b.md>",
  ],
])("typing %s", async (typed, wire) => {
  const { slack } = await open();
  expect((await slack.type({ ...ALICE, text: typed })).text).toBe(wire);
});
