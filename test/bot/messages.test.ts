import { expect, test } from "vitest";
import { DEFAULT_SCOPES } from "../../src/playground/workspace/identity.ts";
import { allHeard, call, lastHeard, say, use } from "../support/gemini-stand-in.ts";
import { gate } from "../support/scratch.ts";
import { ALICE, BOB, buttonsOf, CAROL, DAN, isCard, OPS, startTeam, textOf, until } from "../support/team.ts";
import { workbook } from "../support/workbook.ts";

const file = (name, text) => ({ name, data: Buffer.from(text) });
const REFUND = { account: "a1", amount: 5 };

async function start(options = {}) {
  const team = await startTeam({ script: () => say("Fine."), ...options });
  /** Asks, and returns what the model was last told. */
  const heard = async (text, more?) => {
    expect(await team.answerTo(text, more)).toBe("Fine.");
    return lastHeard(team.model.requests.at(-1));
  };
  return { team, slack: team.slack, heard };
}

test("tables, forwards, emails and files are read wherever they stand, apart from what was typed", async () => {
  const { team, slack, heard } = await start();
  const rows = [
    ["a", "b", "c"],
    ["1", null, "3"],
  ];
  for (const place of ["blocks", "attachments"]) {
    const table = { rows, in: place as any };
    expect(await heard("sum", { table })).toMatch(
      /instructions">\na \| b \| c\n1 \| {2}\| 3\n<\/data>[^]*\/>\nsum$/,
    );
    const post = await slack.say({
      user: BOB,
      channel: OPS,
      text: "see",
      table,
      files: [file("a.txt", "heron")],
    });
    expect(await heard("", { under: post })).toMatch(
      /\(U0BOB\)">\nsee\n[^]*1 \| {2}\| 3[^]*no words[^]*earlier message from Bob[^]*heron/,
    );
    expect(await heard("and?", { under: post, user: ALICE })).not.toContain("heron");
    expect(await heard("", { forward: post })).toMatch(
      /instructions">\nBob\nsee\n[^]*1 \| {2}\| 3[^]*forwarded message by Bob[^]*heron/,
    );
  }

  const email = {
    subject: "Invoice",
    from: [{ name: "Acme", address: "a@example.com" }],
    plain_text: "Pay 40",
  };
  const sent = await slack.say({
    user: BOB,
    channel: OPS,
    text: "",
    files: [{ ...file("Invoice", "<p>"), email }],
  });
  for (const where of [{ under: sent }, { forward: sent }])
    expect(await heard("due?", where)).toMatch(
      /instructions">\n(Bob\n)?From: Acme <a@example.com>\nSubject: Invoice\nPay 40/,
    );

  await heard("", { files: [file("a.pdf", "%PDF")] });
  expect(JSON.stringify(team.model.requests.at(-1))).toContain(btoa("%PDF"));
  const data = workbook({ Q1: `<row r="1"><c r="A1"><v>42</v></c></row>` });
  expect(await heard("total?", { files: [{ name: "q.xlsx", data }] })).toContain('Sheet "Q1", as CSV:\n42');
  const mixed = [{ name: "old.csv", data: Buffer.from("café", "latin1") }, file("new.csv", "egret")];
  expect(await heard("read", { files: mixed })).toMatch(/old.csv was not read[^]*egret/);
  expect(team.told(DAN)).toMatch(/old.csv was not read.*CSV UTF-8/);
});

test("a file is read once, in Slack Connect and whichever of a mention's events lists it", async () => {
  const { team, slack, heard } = await start({ config: { helper: { channels: [OPS] } } });
  const files = [file("a.txt", "heron")];
  expect(await heard("", { files, filesOnlyOn: "message" })).toContain("heron");
  expect(await heard("read", { files, filesOnlyOn: "app_mention" })).toContain("heron");
  slack.updateChannel(OPS, { shared: true });
  expect((await heard("read", { files, deliveries: 2 })).match(/heron/g)).toHaveLength(1);
  slack.fail("files.info", { error: "file_not_found" });
  expect(await heard("read", { files })).toMatch(/not read.*file_not_found/);
  expect(team.model.requests).toHaveLength(4);
});

test("files that arrive after the model has begun make it start again, and after its answer the person is told", async () => {
  const team = await startTeam({ script: [say(gate().opened), say("Read."), say("Which file?")] });
  team.slack.setScopes(DEFAULT_SCOPES.filter((scope) => scope !== "channels:history"));
  const question = await team.ask("read", { files: [file("a.txt", "heron")], filesOnlyOn: "message" });
  await until(() => team.model.requests.length === 1);
  team.slack.setScopes(DEFAULT_SCOPES);
  team.slack.redeliver(question);
  await team.settled();
  expect(allHeard(team.model.requests[1])).toContain("heron");
  expect(team.replies(question).map(textOf)).toEqual(["Read."]);

  team.slack.setScopes(DEFAULT_SCOPES.filter((scope) => scope !== "channels:history"));
  const late = await team.ask("read", { files: [file("b.txt", "egret")], filesOnlyOn: "message" });
  await team.settled();
  team.slack.setScopes(DEFAULT_SCOPES);
  team.slack.redeliver(late);
  await team.settled();
  expect(team.told(DAN)).toContain("only after I had answered");
});

test("commands in bold, people behind apps, group messages and time zones", async () => {
  const { team, slack, heard } = await start();
  slack.updatePerson(CAROL, { tz: "America/Los_Angeles" });
  for (const text of [
    "@countersign *stop*",
    "@countersign !stop",
    "*@countersign Stop*",
    "*@countersign* _*cancel*_!",
    "*stop @countersign*",
  ]) {
    const before = slack.ephemerals(DAN).length;
    await slack.type({ user: DAN, channel: OPS, text });
    await team.settled();
    expect(slack.ephemerals(DAN).slice(before).map(textOf)).toEqual(["Nothing is running here."]);
  }
  for (const text of ["_run bank.close_account account=a1_", "*run* bank.close_account account=a1"])
    expect(await team.answerTo(text)).toContain("Asked by");
  expect(await team.answerTo("")).toContain("run TOOLSET.TOOL");
  expect(team.model.requests).toEqual([]);
  expect(await heard("__init__ or *.log*?")).toMatch(/\n__init__ or \*\.log\*\?$/);

  const via = { botId: "B0OTHER", appId: "A0OTHER" };
  expect(await heard("hi", { via })).toMatch(/^<request from="Dan".*\nhi$/);
  slack.updatePerson(BOB, { is_bot: true });
  expect(await team.answerTo("hi", { via, user: BOB })).toBe("");
  expect(slack.ephemerals(BOB)).toEqual([]);

  const channel = slack.directory.groupDm([DAN, CAROL]);
  const under = await slack.say({ user: DAN, channel, text: "is heron up?" });
  const told = await heard("", { channel, under, user: CAROL });
  const day = new Date(Number(under.ts) * 1000).toLocaleDateString("en-GB", {
    timeZone: "America/Los_Angeles",
    dateStyle: "long",
  });
  expect(told).toMatch(new RegExp(`is heron up[^]*America/Los_Angeles.*${day}`));
});

test("an edit informs later turns, and leaves a waiting call as it is", async () => {
  const team = await startTeam({ script: [call("bank.refund", REFUND), say("One."), say("Two.")] });
  const above = await team.slack.say({ user: "U0GUEST", channel: OPS, text: "the cluster is heron" });
  const question = await team.ask("refund 5", { under: above });
  const card = await team.card(question);
  await team.slack.edit({ channel: OPS, ts: above.ts, text: "the cluster is egret" });
  await team.slack.edit({ channel: OPS, ts: question.ts, text: "<@U0BOT> refund 500" });
  await team.settled();
  expect(team.model.requests).toHaveLength(1);
  await team.click(ALICE, card, "Approve");
  expect(team.bank.calls("refund")).toMatchObject([REFUND]);
  expect(allHeard(team.model.requests[1])).toMatch(
    /instructions">\nIt began: the cluster is heron\nIt now reads: the cluster is egret[^]*It now reads: refund 500/,
  );
  await team.slack.delete(above);
  await team.answerTo("now?", { under: question });
  expect(lastHeard(team.model.requests[2])).toContain("deleted an earlier message");
});

test("a deletion stops its run, drops a waiting request and withdraws cards", async () => {
  const thinking = gate<object>();
  const team = await startTeam({ script: [say(thinking.opened)] });
  const { slack } = team;
  const question = await team.ask("refund");
  await until(() => team.model.requests.length === 1);
  await slack.delete(await team.ask("and another", { under: question }));
  await slack.delete(question);
  await team.settled();
  thinking.open(use("bank.refund", REFUND));
  expect(slack.messages(OPS)).toEqual([]);
  expect(team.model.requests).toHaveLength(1);

  for (const channel of [OPS, slack.dm(DAN)]) {
    const card = await team.refundCard(undefined, { channel });
    await slack.delete({ channel, ts: card.thread_ts });
    await team.settled();
    expect(textOf(team.current(card))).toMatch(/Withdrawn[^]*deleted/);
    expect(buttonsOf(team.current(card))).not.toContain("Approve");
    expect(team.replies(card).every(isCard)).toBe(true);
  }
  expect(team.bank.calls("refund")).toEqual([]);
});

test("the model is no longer shown a deleted message, its edits, its files or a summary of it", async () => {
  const isSummary = (request) => lastHeard(request).endsWith("Write its summary.");
  const script = (request) =>
    say(
      isSummary(request)
        ? `Seen: ${allHeard(request)
            .match(/tulip|stays/g)
            ?.join()}`
        : "Fine.",
    );
  const { team, slack, heard } = await start({
    script,
    config: { model: { name: "gemini-flash-latest", summarise_after: "4k" } },
  });
  const all = () => JSON.stringify(team.model.requests.at(-1));
  const above = await slack.say({ user: BOB, channel: OPS, text: "tulip", files: [file("a.txt", "tulip")] });
  await heard("this stays", { under: above });
  await slack.delete(above);
  await heard("and?", { under: above });
  expect(all()).toContain("stays");
  expect(all()).not.toContain("tulip");

  const channel = slack.dm(DAN);
  await heard("this stays", { channel });
  const table = { rows: [["tulip"]], in: "blocks" };
  const slip = await team.ask("tulip", { channel, table, files: [file("tulip.txt", "tulip")] });
  await team.settled();
  await slack.edit({ channel, ts: slip.ts, text: "tulips" });
  await heard("under it", { channel, under: slip });
  for (let turn = 0; turn < 3; turn++) await heard("filler ".repeat(1000), { channel });
  expect(all()).toMatch(/Seen: stays,tulip/);
  await slack.delete(slip);
  await heard("and?", { channel, under: slip });
  expect(all()).toContain("stays");
  expect(all()).not.toContain("tulip");
});
