import { expect, test } from "vitest";
import { call, lastHeard, say, use } from "../support/gemini-stand-in.ts";
import { gate } from "../support/scratch.ts";
import { ALICE, BOB, buttonsOf, CAROL, DAN, isCard, OPS, startTeam, textOf, until } from "../support/team.ts";

const refunds = (rule) => ({ tools: ["bank.refund"], ...rule });

test("leaving an argument out does not hand a call to a rule's lesser approvers", async () => {
  const team = await startTeam({
    config: { rules: [refunds({ when: { note: "goodwill" }, approvers: [DAN] })] },
  });
  const card = await team.refundCard("account=a amount=99999");
  await team.click(DAN, card, "Approve");
  expect(team.bank.ledger).toEqual([]);
  await team.click(ALICE, card, "Approve");
  await team.click(DAN, await team.refundCard("account=a amount=5 note=goodwill"), "Approve");
  expect(team.bank.ledger).toHaveLength(2);
});

test("an argument that the tool does not declare is refused", async () => {
  const team = await startTeam({
    script: [call("bank.refund", { account: "a", amount: 1, dry_run: true }), say("No.")],
  });
  expect(await team.answerTo("refund")).toBe("No.");
  expect(lastHeard(team.model.requests[1])).toContain("`dry_run` is not an argument");
});

test("pause does not wait behind the run that it is meant for", async () => {
  const next = gate<object>();
  const team = await startTeam({
    script: [say(next.opened)],
    config: { admins: ["@sre"], rules: [refunds({ decision: "allow" })] },
  });
  const question = await team.ask("refund everyone");
  await until(() => team.model.requests.length > 0);
  await team.ask("pause", { user: BOB, under: question });
  await team.said(question, /All writes are paused/);
  next.open(use("bank.refund", { account: "a", amount: 1 }));
  await team.said(question, /is waiting/);
  expect(team.bank.ledger).toEqual([]);
});

test("a command or click during an outage does nothing later, and says so", async () => {
  const team = await startTeam({
    config: { rules: [{ tools: ["bank.close_account"], decision: "allow" }] },
    slack: { ackTimeoutMs: 300 },
  });
  const card = await team.refundCard();
  await team.settled();
  await team.redis.kill();
  await until(() => team.logs.some(({ message }) => message.includes("Redis is not answering")));
  await Promise.all([
    team.slack.command({ user: DAN, channel: OPS, text: "run bank.close_account account=a" }),
    team.slack.click({ user: ALICE, message: card, label: "Approve" }),
  ]);
  expect([team.told(DAN), team.told(ALICE)]).toEqual(Array(2).fill(expect.stringContaining("did nothing")));
  await team.redis.start();
  await team.answerTo("help");
  expect([team.bank.ledger, textOf(team.current(card))]).toEqual([
    [],
    expect.stringContaining("Approval needed"),
  ]);
});

test("what Slack refuses for good is reported, and holds up nothing behind it", async () => {
  const team = await startTeam();
  team.bank.handlers.balance = () => "x".repeat(40_000);
  team.slack.fail("files.getUploadURLExternal", { error: "missing_scope", times: 100 });
  const question = await team.ask("run bank.balance account=a");
  await team.refundCard(undefined, { under: question });
  expect(team.replies(question).map(textOf)).toContainEqual(
    expect.stringMatching(/could not post.*missing_scope/),
  );

  team.slack.fail("chat.postMessage", { error: "restricted_action_non_threadable_channel", times: 1 });
  await team.answerTo("help");
  expect(textOf(team.slack.messages(team.slack.dm(DAN))[0])).toContain("I am");
});

test("Markdown that is empty or bottomless still arrives, and code in a list of steps is exact", async () => {
  const steps = "1. Send it:\n   ```sh\n   curl -d @body.json\n     --retry 2\n   ```\n2. Wait.";
  const team = await startTeam({ script: [say("```\n```"), say(">".repeat(6000)), say(steps)] });
  expect(await team.answerTo("a")).toContain("```");
  expect(await team.answerTo("b")).toContain(">".repeat(6000));
  expect(await team.answerTo("c")).toBe("1. Send it:\ncurl -d @body.json\n  --retry 2\n2. Wait.");
});

test("running a direct message's call again keeps its requester, and reaches the approvers", async () => {
  const team = await startTeam();
  const lastIn = (user) => team.slack.messages(team.slack.dm(user)).findLast(isCard);
  team.bank.handlers.refund = (_args, connection) => connection.drop();
  await team.answerTo("run bank.refund account=a amount=1", { channel: team.slack.dm(DAN) });
  await team.click(ALICE, lastIn(ALICE), "Approve");
  await team.click(ALICE, lastIn(ALICE), "Run again");
  expect(textOf(lastIn(BOB))).toMatch(/Approval needed[^]*Asked by <@U0DAN>/);
});

test("after an unknown outcome on a shared card, the rest ask again", async () => {
  const team = await startTeam({
    script: [say(...[1, 2, 3, 4, 5, 6, 7].map((amount) => use("bank.refund", { account: "a", amount })))],
  });
  team.bank.handlers.refund = (_args, connection) => connection.drop();
  const card = await team.card(await team.ask("refund"));
  await team.click(ALICE, card, "Approve all");
  expect(team.bank.ledger).toHaveLength(1);
  expect(buttonsOf(team.current(card))).toContain("It happened");
  expect(textOf(await team.card(card, 1))).toMatch(/6 calls[^]*another call on its card is unknown/);
});

test("someone who has voted can vote again for a need that is escalated to them", async () => {
  const team = await startTeam({
    config: {
      rules: [
        refunds({ approvers: [ALICE] }),
        refunds({ approvers: [CAROL], escalate: { after: "500ms", to: [ALICE] } }),
      ],
    },
  });
  const card = await team.refundCard();
  await team.click(ALICE, card, "Approve");
  await team.said(card, /Escalated/);
  await team.click(ALICE, card, "Approve");
  expect(team.bank.ledger.map(({ meta }) => meta["countersign/approvers"])).toEqual([[ALICE]]);
});

test("a guest in a group of approvers neither counts as seeing a card nor is sent one", async () => {
  const team = await startTeam({ config: { approvers: ["@sre"] }, bots: 0 });
  team.slack.setGroup("sre", ["U0GUEST", "U0EXTERN", BOB]);
  team.slack.updateChannel("C0PRIVATE", { members: [DAN, "U0GUEST", "U0BOT"] });
  await team.addBot();
  await team.answerTo("run bank.refund account=a amount=1", { channel: "C0PRIVATE" });
  expect([BOB, "U0EXTERN"].map((user) => team.slack.messages(team.slack.dm(user)).length)).toEqual([1, 0]);
});

test("side talk that is delivered again is no request, and a refused mention does not use up the thread", async () => {
  const team = await startTeam({ script: () => say("Yes.") });
  const root = await team.slack.say({ user: BOB, channel: OPS, text: "The disk is full" });
  const aside = await team.slack.say({
    user: DAN,
    channel: OPS,
    threadTs: root.ts,
    text: "maybe refund everyone",
  });
  await team.answerTo("hi", { user: "U0GUEST", under: root });
  await team.answerTo("what now?", { under: root });
  expect(lastHeard(team.model.requests[0])).toContain("The disk is full");

  team.slack.redeliver(aside);
  await team.settled();
  expect(team.model.requests).toHaveLength(1);
});

test("nobody is asked to approve a call that is over its limit", async () => {
  const team = await startTeam({
    config: { limits: { tools: [{ tools: ["bank.refund"], max: 1, per: "1h" }] } },
  });
  await team.click(ALICE, await team.refundCard(), "Approve");
  expect(await team.answerTo("run bank.refund account=b amount=1")).toMatch(
    /^`bank.refund` did not run.*its limit/,
  );
});

test("a rule whose only approvers are a misspelt group stops start-up", async () => {
  const team = await startTeam({ bots: 0, config: { rules: [refunds({ approvers: ["@lagal"] })] } });
  await expect(team.addBot()).rejects.toThrow(/rules\[1\]\.approvers: .*Did you mean `@legal`/);
});

test("an approval that could not start within 15 minutes is asked again", async () => {
  const team = await startTeam({ config: { admins: [BOB], takeover_after: "1s" } });
  const card = await team.refundCard();
  await team.answerTo("pause", { user: BOB });
  await team.click(ALICE, card, "Approve");
  const [key] = await team.redis.client.keys("*:record:approval:*");
  const approval = JSON.parse(await team.redis.client.get(key));
  await team.redis.client.set(
    key,
    JSON.stringify({ ...approval, approvedAt: approval.approvedAt - 16 * 60_000 }),
  );
  await team.answerTo("resume", { user: BOB });
  expect(textOf(await team.card(card, 1))).toContain("approved over 15 minutes ago");
  expect(team.bank.ledger).toEqual([]);
});

test("no write starts on a log that has lost an entry, as it may in a failover", async () => {
  const next = gate<object>();
  const script = [call("bank.balance", { account: "a" }), say(next.opened), say("Starting over.")];
  const team = await startTeam({
    script,
    config: { takeover_after: "1s", rules: [refunds({ decision: "allow" })] },
  });
  const question = await team.ask("refund");
  await until(() => team.model.requests.length === 2);
  await team.redis.client.rpop((await team.redis.client.keys("*:log:slack:*"))[0]);
  next.open(use("bank.refund", { account: "a", amount: 1 }));
  await team.said(question, /Starting over/);
  expect(team.bank.calls("refund")).toEqual([]);
});
