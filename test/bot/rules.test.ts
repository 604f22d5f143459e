import { expect, test } from "vitest";
import { call, lastHeard, say, use } from "../support/gemini-stand-in.ts";
import { ALICE, BOB, CAROL, DAN, isCard, OPS, startTeam, textOf, until } from "../support/team.ts";

const refunds = (rule) => ({ tools: ["bank.refund"], ...rule });

test("deny beats ask, which beats allow and read_only", async () => {
  const team = await startTeam({
    config: {
      rules: [
        refunds({ when: { amount: { lte: 100 } }, decision: "allow" }),
        refunds({ when: { currency: "EUR" }, reason: "Euros are watched." }),
        { tools: ["bank.*"], when: { account: "frozen" }, decision: "deny", reason: "It is frozen." },
        { tools: ["bank.balance"], when: { account: { matches: "^ceo" } } },
      ],
    },
  });
  expect(await team.answerTo("run bank.refund account=a amount=100")).toContain("refund ok");
  expect(await team.answerTo("run bank.refund account=a amount=101")).toContain("Approval needed");
  expect(await team.answerTo("run bank.refund account=a amount=1 currency=EUR")).toContain(
    "Euros are watched.",
  );
  expect(await team.answerTo('run bank.refund account=" FROZEN " amount=1 currency=EUR')).toContain(
    "It is frozen. (rule 3)",
  );
  expect(await team.answerTo("run bank.balance account=CEO-1")).toContain("Approval needed");
  expect(team.bank.ledger).toHaveLength(1);
});

test("a tool can be limited to certain people, channels and agents", async () => {
  const deny = (rule) => ({ tools: ["bank.balance"], decision: "deny", ...rule });
  const rules = [
    deny({ requesters: { not: ["@sre"] } }),
    deny({ channels: ["#general"] }),
    deny({ agents: ["money"] }),
  ];
  const team = await startTeam({
    config: { rules, agents: { money: { toolsets: ["bank"], channels: ["C0FINANCE"] } } },
  });
  const tries = (user, channel) => team.answerTo("run bank.balance account=a", { user, channel });
  expect(await tries(BOB, OPS)).toContain("balance ok");
  expect(await tries(DAN, OPS)).toContain("rule 1");
  expect(await tries(BOB, "C0GENERAL")).toContain("rule 2");
  expect(await tries(BOB, "C0FINANCE")).toContain("rule 3");
});

test("a quorum needs different people, never the requester, and shows its progress", async () => {
  const team = await startTeam({
    config: { rules: [refunds({ approvers: [ALICE, BOB, "@legal"], quorum: 2 })] },
  });
  const card = await team.refundCard(undefined, { user: ALICE });
  expect(card.notified).toContain("S0LEGAL");
  await team.click(ALICE, card, "Approve");
  expect(team.told(ALICE)).toContain("someone else must approve");
  await team.click(BOB, card, "Approve");
  await team.click(BOB, card, "Approve");
  expect(team.told(BOB)).toContain("already approved");
  expect(textOf(team.current(card))).toContain("1 of 2, by <@U0BOB>");
  expect(team.bank.ledger).toEqual([]);
  await team.click(CAROL, card, "Approve");
  expect(team.bank.ledger.map(({ meta }) => meta["countersign/approvers"])).toEqual([[BOB, CAROL]]);
});

test("each matching rule must be met, and one Deny ends it", async () => {
  const team = await startTeam({
    config: { rules: [refunds({ approvers: [ALICE] }), refunds({ approvers: [CAROL] })] },
  });
  const [first, second] = [await team.refundCard(), await team.refundCard()];
  for (const card of [first, second]) await team.click(ALICE, card, "Approve");
  expect(team.bank.ledger).toEqual([]);
  await team.click(CAROL, first, "Deny");
  await team.click(CAROL, first, "Approve");
  expect(team.told(CAROL)).toContain("<@U0CAROL> already denied this");
  await team.click(CAROL, second, "Approve");
  expect(team.bank.ledger).toHaveLength(1);
});

test("a group is judged at the click", async () => {
  const team = await startTeam({ config: { approvers: ["@sre"] } });
  const card = await team.refundCard();
  await team.settled();
  team.slack.setGroup("sre", [CAROL]);
  await team.click(ALICE, card, "Approve");
  expect(team.told(ALICE)).toBe("Only <!subteam^S0SRE> can approve this.");
  await team.click(CAROL, card, "Approve");
  expect(team.bank.ledger).toHaveLength(1);
});

test("a card that too few people can approve says so", async () => {
  const team = await startTeam({
    config: { rules: [refunds({ approvers: [ALICE], self_approval: false })] },
  });
  expect(await team.answerTo("run bank.refund account=a amount=1", { user: ALICE })).toContain(
    "Too few people can approve",
  );
});

test("a reason for a denial reaches the model and the card", async () => {
  const team = await startTeam({
    script: [call("bank.refund", { account: "a", amount: 5 }), say("Understood.")],
  });
  const card = await team.card(await team.ask("refund"));
  await team.click(BOB, card, "Give a reason and deny…");
  await team.slack.submit({ user: BOB, values: { reason: "Use store credit <!here>" } });
  await team.settled();
  expect(lastHeard(team.model.requests[1])).toBe(
    "Not run. Bob denied it. Their reason: Use store credit <!here>",
  );
  expect(textOf(team.current(card))).toMatch(/Denied by <@U0BOB>[^]*Use store credit/);
  expect(team.current(card).pings).not.toContain("here");
});

test("only the requester can withdraw, and every copy shows it", async () => {
  const team = await startTeam({ config: { approval_channel: "#approvals" } });
  const card = await team.refundCard();
  await team.click(ALICE, card, "Withdraw my request");
  expect(team.told(ALICE)).toContain("Only whoever asked");
  await team.click(DAN, card, "Withdraw my request");
  expect([team.current(card), ...team.slack.messages("C0APPROVALS")].map(textOf)).toEqual(
    Array(2).fill(expect.stringContaining("Withdrawn by <@U0DAN>")),
  );
});

test("a reminder, an escalation and expiry all survive a restart, and a stale click is told what happened", async () => {
  const rules = [
    refunds({
      when: { account: "slow" },
      approvers: [ALICE],
      remind_after: "1s",
      escalate: { after: "2s", to: [CAROL] },
      expires: "never",
    }),
    refunds({ when: { account: "brief" }, expires: "1s" }),
  ];
  const team = await startTeam({ config: { rules } });
  const [slow, brief] = [
    await team.refundCard("account=slow amount=1"),
    await team.refundCard("account=brief amount=1"),
  ];
  expect(textOf(slow)).not.toMatch(/Expires|U0CAROL/);
  await team.restart();

  expect((await team.said(slow, /Reminder/)).notified).toEqual([ALICE]);
  expect((await team.said(slow, /Escalated/)).notified).toEqual([CAROL]);
  await team.click(CAROL, slow, "Approve");
  await team.said(brief, /`bank.refund` did not run. Nobody approved it in time/);
  await team.click(ALICE, brief, "Approve");
  expect(team.told(ALICE)).toContain("expired");
  expect(textOf(team.current(brief))).toContain("Expired");
  expect(team.bank.calls("refund")).toMatchObject([{ account: "slow" }]);
});

test("an approval whose rules or tool have changed is asked again, and one that is now forbidden is not run", async () => {
  const team = await startTeam({ config: { admins: [ALICE] } });
  const cards = await Promise.all(
    ["stricter", "forbidden"].map((account) => team.refundCard(`account=${account} amount=1`)),
  );
  const closing = await team.card(await team.ask("run bank.close_account account=a"));
  await team.answerTo("pause", { user: ALICE });
  for (const card of [...cards, closing]) await team.click(ALICE, card, "Approve");
  team.bank.descriptions.close_account = "Closes every account.";
  await team.restart({
    admins: [ALICE],
    rules: [
      refunds({ when: { account: "stricter" }, quorum: 2 }),
      refunds({ when: { account: "forbidden" }, decision: "deny" }),
    ],
  });

  expect(textOf(await team.card(cards[0], 1))).toMatch(/The rules changed[^]*2 people from/);
  await team.card(closing, 1);
  await team.said(cards[1], /did not run. The rules forbid/);
  await team.settled();
  expect(textOf(team.current(cards[0]))).toContain("Replaced");
  expect(textOf(team.current(cards[1]))).toContain("The rules forbid");
  expect(textOf(await team.card(closing, 1))).toContain("The tool, or the server behind it, changed");
  expect(team.bank.ledger).toEqual([]);
});

test("a preview goes on the card, and passes the gate itself", async () => {
  const preview = { tool: "bank.balance", args: { account: "{{account}}" } };
  const rules = [
    refunds({ preview }),
    { tools: ["bank.balance"], when: { account: "secret" }, decision: "deny" },
  ];
  const team = await startTeam({ config: { rules } });
  expect(textOf(await team.refundCard())).toMatch(/Preview, from `bank.balance`:\nbalance ok for a1/);
  expect(textOf(await team.refundCard("account=secret amount=1"))).toMatch(
    /The preview failed[^]*The rules forbid/,
  );
  expect(team.bank.ledger.map(({ tool }) => tool)).toEqual(["balance"]);
  expect(await team.audit()).toContainEqual(expect.objectContaining({ type: "call", tool: "bank.balance" }));
});

test("more than five calls share a card, from which some can be picked and the rest approved at once, in order", async () => {
  const accounts = Array.from({ length: 24 }, (_, number) => `acct-${number}`);
  const team = await startTeam({
    script: [say(...accounts.map((account) => use("bank.refund", { account, amount: 1 }))), say("All done.")],
  });
  const card = await team.card(await team.ask("refund them"));
  await team.click(ALICE, card, "Details");
  expect(team.replies(card).filter(isCard)).toHaveLength(1);
  expect(textOf(team.slack.modal(ALICE))).toContain("account: acct-0");
  await team.slack.click({ user: ALICE, view: team.slack.modal(ALICE), label: "Deny" });
  await team.slack.closeModal(ALICE);

  await team.click(ALICE, card, "Pick…");
  const { options } = (team.slack.modal(ALICE).blocks.at(-1) as any).element;
  await team.slack.submit({ user: ALICE, values: { "calls-2": [options.at(-1).value] } });
  await team.settled();
  expect(textOf(team.current(card))).toContain("1 denied, 22 waiting for approval and 1 done");
  await team.click(BOB, card, "Approve all");
  expect(team.bank.calls("refund").map(({ account }) => account)).toEqual([
    accounts.at(-1),
    ...accounts.slice(1, -1),
  ]);
  expect(textOf(team.replies(card).at(-1))).toMatch(/^All done/);
});

test("a grant covers one person, tool and thread, never a quorum or a deny, and can be listed and revoked", async () => {
  const rules = [
    refunds({ grant: "30m" }),
    refunds({ when: { amount: { gt: 100 } }, quorum: 2 }),
    refunds({ when: { amount: { gt: 1000 } }, decision: "deny" }),
  ];
  const team = await startTeam({ config: { rules } });
  const card = await team.refundCard();
  await team.click(ALICE, card, "Allow here for 30 minutes");
  const tries = (amount, options = {}) =>
    team.answerTo(`run bank.refund account=a amount=${amount}`, { under: card, ...options });

  expect(await tries(1)).toContain("refund ok");
  expect(team.bank.ledger[1].meta["countersign/approvers"]).toEqual([ALICE]);
  expect(await tries(2, { user: CAROL })).toContain("Approval needed");
  expect(await tries(3, { under: undefined })).toContain("Approval needed");
  expect(await tries(101)).toMatch(/Approval needed(?![^]*Allow here)/);
  expect(await tries(1001)).toContain("forbid");

  expect(await team.answerTo("grants", { user: CAROL })).toContain("No live grant");
  const [, id] = /`(\w+)`: Dan may call `bank.refund`/.exec(await team.answerTo("grants", { user: BOB }));
  expect(await team.answerTo(`revoke ${id}`, { user: CAROL })).toContain("no live grant");
  expect(await team.answerTo(`revoke ${id}`, { user: BOB })).toContain("Revoked");
  expect(await tries(4)).toContain("Approval needed");
  expect(team.bank.ledger).toHaveLength(2);
});

test("an admin's pause holds every write on every process until resume, while reads go on", async () => {
  const team = await startTeam({
    bots: 2,
    config: { admins: [BOB], rules: [{ tools: ["bank.close_account"], decision: "allow" }] },
  });
  expect(await team.answerTo("pause")).toContain("Only the people listed under `admins`");
  const card = await team.refundCard();
  expect(await team.answerTo("Pause", { user: BOB })).toContain("All writes are paused");
  await team.click(ALICE, card, "Approve");
  expect(await team.answerTo("run bank.close_account account=a")).toContain("Writes are paused");
  expect(await team.answerTo("run bank.balance account=a")).toContain("balance ok");
  expect(team.bank.ledger).toHaveLength(1);

  await team.answerTo("resume", { user: BOB });
  await until(() => team.bank.ledger.length === 3);
  await team.said(card, /refund ok/);
});

test("rate limits hold for each person and each tool, across processes", async () => {
  const limits = { person: { max: 4, per: "1h" }, tools: [{ tools: ["bank.balance"], max: 2, per: "1h" }] };
  const team = await startTeam({ bots: 2, config: { limits } });
  const answers = await Promise.all([1, 2, 3, 4].map(() => team.answerTo("run bank.balance account=a")));
  expect(answers.filter((answer) => answer.includes("its limit of 2 in 1 hour"))).toHaveLength(2);
  expect(team.bank.ledger).toHaveLength(2);
  expect(await team.answerTo("help")).toBe("");
  expect(team.told(DAN)).toContain("4 in 1 hour");
  expect(await team.answerTo("help", { user: BOB })).toContain("I am");
});
