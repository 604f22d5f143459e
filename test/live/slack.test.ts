import { expect, onTestFinished, test, vi } from "vitest";
import { SlackApi } from "../../src/doors/slack/api.ts";
import { Socket } from "../../src/doors/slack/ingress/socket.ts";
import { Engine } from "../../src/engine/index.ts";
import { ALICE, BOB, buttonsOf, DAN, OPS, startTeam, textOf, until } from "../support/team.ts";
import { asked, live } from "./doctor.ts";

const ALL = [
  ..."approvers post metadata cards table chart PDF PNG CSV stream socket event click form mention".split(
    " ",
  ),
  ...["App Home", "task cards", "edit of a stream", "slash command", "button in a stream", "clean-up"],
];
const ALL_OK = { ...Object.fromEntries(ALL.map((name) => [name, "ok"])), models: "warn" };
const ACKED = [{ acked: true }, { acked: true }, {}, { acked: true }];
const NO_BOT = { event: 1200 };

const calls = ({ slack }, method) => slack.calls.filter((call) => call.method === method);
const byBot = ({ slack }, channel = OPS) =>
  slack.messages(channel).filter(({ bot_id }) => bot_id === "B0BOT");
const holding = (text) => (args) => JSON.stringify(args).includes(text);

test("a running bot answers for the test, even from another Redis, and loses no click", async () => {
  const team = await startTeam();
  const [waiting, approved] = [await team.refundCard(), await team.refundCard("account=a2 amount=6")];
  const running = live(team, { env: { REDIS_URL: "" } });
  const person = await asked(team);
  await team.click(ALICE, approved, "Approve");
  const under = team.slack.messages(OPS).find((each) => /is testing the bot/.test(each.text));
  const inThread = await team.refundCard("account=a3 amount=7", { under });
  expect(await person.doAll()).toMatchObject(ACKED);

  const { passed, marks, report } = await running;
  expect([passed, marks]).toEqual([true, ALL_OK]);
  expect(calls(team, "apps.connections.open")).toHaveLength(1);
  expect(team.bank.calls("refund")).toHaveLength(1);
  expect(team.current(waiting).blocks).toEqual(waiting.blocks);
  expect(buttonsOf(team.current(inThread))).toContain("Approve");
  expect(byBot(team).map(textOf).join()).not.toMatch(/sample|self.test|arrived|stream/i);
  expect(calls(team, "files.delete").map(({ args }) => team.slack.fileData(args.file))).toEqual(Array(3));
  expect(report).not.toMatch(/xox|xapp|U0|C0|Alice|refund/);

  await person.command();
  await until(() => /No self-test with the number/.test(team.told(ALICE)));
});

test("with no bot it listens itself, acknowledges nothing real, and gives way to a bot that starts", async () => {
  const team = await startTeam({ bots: 0, slack: { ackTimeoutMs: 1000 } });
  const first = await team.addBot();
  const card = await team.refundCard();
  await team.settled();
  await first.stop();
  const running = live(team, { waits: NO_BOT });
  const person = await asked(team);
  expect([await person.inStream(), await person.click(), await person.form()]).toEqual(ACKED.slice(0, 3));

  const question = await team.ask("run bank.balance account=a1");
  expect(await team.slack.click({ user: BOB, message: card, label: "Approve" })).toEqual({ acked: false });
  expect(team.told(BOB)).toMatch(/it did nothing/);
  await team.addBot();
  await until(() => team.slack.connections() === 1);
  await team.said(question, /balance/);
  await Promise.all([person.command(), person.mention()]);

  expect((await running).marks).toEqual(ALL_OK);
  expect(team.current(card).blocks).toEqual(card.blocks);
});

test("over HTTP it works through the running bot, in an approver's direct messages by default", async () => {
  const team = await startTeam({ bots: 0 });
  Object.assign(team.env, { SLACK_APP_TOKEN: "", SLACK_SIGNING_SECRET: team.playground.signingSecret });
  const alone = await live(team, { unattended: true, waits: { event: 0 } });
  expect(alone.failed).toEqual(["request URL"]);

  team.slack.deliverTo(`${(await team.addBot()).url}/slack/events`);
  const running = live(team, { channel: undefined });
  expect(await (await asked(team, team.slack.dm(ALICE))).doAll()).toMatchObject(ACKED);
  const { socket, ...rest } = ALL_OK as any;
  expect((await running).marks).toEqual({ ...rest, "request URL": socket });
  expect([byBot(team), byBot(team, team.slack.dm(ALICE))]).toEqual([[], []]);
});

test("each refusal fails its own check, with Slack's words, and no fallback hides it", async () => {
  const team = await startTeam({ bots: 0 });
  team.allowRefusals = true;
  const { slack } = team;
  slack.fail("chat.postMessage", { error: "invalid_blocks", when: holding('"table"') });
  slack.fail("chat.postMessage", { error: "invalid_blocks", when: holding("data_visualization") });
  slack.fail("chat.update", { error: "invalid_blocks", when: ({ text }: any) => text.startsWith("Denied") });
  slack.fail("chat.startStream", { error: "feature_disabled", when: holding("task_update") });
  slack.fail("chat.appendStream", { error: "streaming_mode_mismatch" });
  slack.fail("views.publish", { error: "not_enabled" });
  slack.fail("files.getUploadURLExternal", { error: "file_uploads_disabled", times: 3 });
  slack.fail("conversations.open", { error: "user_disabled", when: holding(BOB) });
  slack.fail("apps.connections.open", { error: "missing_scope" });

  const { passed, failed, said, report } = await live(team, { waits: { event: 0 } });
  expect(passed).toBe(false);
  expect(failed.join()).toBe(
    "App Home,CSV,PDF,PNG,approvers,card (denied),chart,socket,stream,table,task cards",
  );
  expect(said).toMatch(/App Home: Slack answered not_enabled\n +Turn on the Home tab/);
  expect(said).toMatch(/U0BOB: Slack answered user_disabled/);
  expect(said).toMatch(/missing_scope.*connections:write/);
  expect(report).toContain("FAIL: task cards (feature_disabled)");
  expect(report).toContain("warn: click (not_tried)");
  expect(report).not.toContain(BOB);
  expect(calls(team, "chat.postMessage").filter(({ args }) => holding("Working on it")(args))).toEqual([]);
  expect(slack.messages(OPS)).toEqual([]);
});

test("a Slack that says yes and does something else fails too", async () => {
  const team = await startTeam({ bots: 0 });
  const { once, download } = SlackApi.prototype as any;
  onTestFinished(() => void vi.restoreAllMocks());
  vi.spyOn(SlackApi.prototype, "once").mockImplementation(function (method, { metadata: _lost, ...args }) {
    const isIgnored = method === "chat.update" && holding("The stream has ended")(args);
    return isIgnored ? Promise.resolve({ ok: true }) : once.call(this, method, args);
  });
  vi.spyOn(SlackApi.prototype, "download").mockImplementation(async function (...args) {
    return (await download.apply(this, args)).reverse();
  });
  // No event reaches a socket, as when the app is not subscribed to any.
  team.slack.deliverTo(`${team.model.url}/elsewhere`);
  team.slack.fail("files.delete", { error: "cant_delete_file" });

  const { failed } = await live(team, { waits: { event: 300 } });
  expect(failed.join()).toBe("CSV,PDF,PNG,clean-up,edit of a stream,event,metadata");
  expect(team.slack.messages(OPS)).toEqual([]);
});

test("it closes its socket at once if another process has one and does not answer", async () => {
  const team = await startTeam({ bots: 0 });
  const quiet = () => {};
  const other = new Socket(team.env.SLACK_APP_TOKEN, team.env.SLACK_API_URL, {
    debug: quiet,
    info: quiet,
    warn: quiet,
    error: quiet,
  });
  await other.open();
  onTestFinished(() => other.close());
  team.slack.fail("chat.stopStream", { error: "fatal_error", times: 2 });

  const { failed, said } = await live(team, { waits: { event: 0 } });
  expect(failed).toEqual(["socket", "stream", "task cards"]);
  expect(said).toMatch(/another process has a socket/);
  expect(team.slack.connections()).toBe(1);
});

test("what a person does fails if it is late, refused or never arrives", async () => {
  const team = await startTeam();
  const running = live(team, { waits: { person: 4000 } });
  const person = await asked(team, OPS, DAN);
  team.slack.fail("views.open", { error: "expired_trigger_id" });
  const click = person.click();
  await until(() => calls(team, "views.open").length > 0);
  const stalled = vi.spyOn(Engine.prototype, "once").mockReturnValueOnce(new Promise(() => {}));
  onTestFinished(() => stalled.mockRestore());
  expect(await Promise.all([click, person.command()])).toEqual([{ acked: false }, { acked: false }]);

  const { failed, marks, said } = await running;
  expect(failed).toEqual(["click", "form", "mention", "slash command"]);
  expect(marks["button in a stream"]).toBe("warn");
  expect(said).toMatch(/click: it arrived, but failed: expired_trigger_id/);
  expect(said).toMatch(/slash command: it arrived, but failed: Redis did not answer in time/);
});

test("Ctrl-C cleans up, and so does a first post whose answer was lost", async () => {
  const team = await startTeam();
  const others = process.listeners("SIGINT");
  const running = live(team);
  await asked(team);
  for (const listener of process.listeners("SIGINT")) if (!others.includes(listener)) listener("SIGINT");
  expect(await running).toMatchObject({
    passed: false,
    failed: [],
    report: expect.stringMatching(/stopped early/),
  });

  team.slack.fail("chat.postMessage", { status: 500, applied: true });
  const { code, stdout } = await team.cli("doctor", "--live", "#ops", "--unattended");
  expect([code, stdout]).toEqual([
    1,
    expect.stringMatching(/ok +Redis[^]*FAIL +post[^]*Report[^]*unattended/),
  ]);
  expect(team.slack.messages(OPS)).toEqual([]);
  expect((await live(team, { channel: "opps" })).said).toMatch(/no channel #opps.*#ops/);
});
