import { expect, test } from "vitest";
import { ALERTS, RUNBOOK, startOnCall } from "../oncall/stage.ts";
import { ALICE, BOB, CAROL, DAN, isCard, startTeam, textOf, until } from "../support/team.ts";

const on = (account, rule = {}) => ({ tools: ["bank.refund"], when: { account }, ...rule });
const cardsFor = (team, ...accounts) =>
  Promise.all(accounts.map((account) => team.refundCard(`account=${account} amount=1`)));
const shows = (team, card, pattern) => until(() => pattern.test(textOf(team.current(card))));

test("with Bob replaced by Carol, a waiting card is hers and no longer his, before anyone clicks", async () => {
  const key = "AKIAIOSFODNN7EXAMPLE";
  const team = await startTeam({ config: { approvers: [BOB] } });
  const [card, lost] = await cardsFor(team, key, "lost");
  team.bank.handlers.refund = (_args, connection) => connection.drop();
  await team.click(BOB, lost, "Approve");
  delete team.bank.handlers.refund;
  await team.restart({ approvers: [CAROL] });

  await shows(team, card, /Who can approve:\* <@U0CAROL>/);
  expect((await team.said(card, /Reminder/)).notified).toEqual([CAROL]);
  for (const user of [BOB, CAROL]) await team.click(user, card, "Details");
  expect([BOB, CAROL].map((user) => textOf(team.slack.modal(user)).includes(key))).toEqual([false, true]);
  await team.click(BOB, card, "Deny");
  expect(team.told(BOB)).toBe("Only <@U0CAROL> can deny this.");
  await team.click(CAROL, card, "Approve");
  expect(team.bank.calls("refund").at(-1).account).toBe(key);

  await team.click(BOB, team.current(lost), "It happened");
  expect(team.told(BOB)).toContain("Only <@U0CAROL>, or whoever asked");
  await team.click(CAROL, team.current(lost), "It happened");
  expect(textOf(team.current(lost))).toContain("<@U0CAROL> found that it happened");
  expect((await team.audit()).filter(({ type }) => type === "reviewed")).toMatchObject([
    { detail: { needs: [{ approvers: [CAROL] }] } },
  ]);
});

test("new rules change, end or expire the cards that wait, and looser ones run nothing", async () => {
  const rules = ["looser", "allowed", "moved"].map((account) => on(account, { quorum: 2 }));
  const team = await startTeam({ config: { rules } });
  const cards = await cardsFor(team, "looser", "allowed", "moved", "stricter", "forbidden", "brief");
  const [looser, allowed, moved, stricter, forbidden, brief] = cards;
  for (const card of [looser, allowed, moved]) await team.click(ALICE, card, "Approve");
  await team.restart({
    rules: [
      on("stricter", { quorum: 2, preview: { tool: "bank.balance", args: { account: "{{account}}" } } }),
      on("forbidden", { decision: "deny" }),
      on("brief", { expires: "1s" }),
      on("looser"),
      on("allowed", { decision: "allow" }),
      on("moved", { quorum: 2 }),
    ],
  });

  await shows(team, stricter, /balance ok for stricter[^]*2 people from/);
  await shows(team, forbidden, /Withdrawn[^]*The rules forbid/);
  await team.said(forbidden, /did not run. The rules forbid/);
  await shows(team, brief, /Expired/);
  for (const card of [looser, allowed])
    await shows(team, card, /Approval needed[^]*not every earlier approval/);
  await team.settled();
  expect(team.bank.calls("refund")).toEqual([]);

  await team.click(ALICE, looser, "Approve");
  await team.click(BOB, moved, "Approve");
  expect(team.bank.calls("refund").map(({ account }) => account)).toEqual(["looser", "moved"]);
});

test("a vote or a grant stops counting when its giver leaves the group or is deactivated", async () => {
  const rules = [on("two", { quorum: 2 }), on("granted", { grant: "30m" })];
  const team = await startTeam({ config: { approvers: ["@sre"], rules } });
  const leavings = [
    () => team.slack.setGroup("sre", [BOB, CAROL]),
    () => team.slack.updatePerson(ALICE, { deleted: true }),
  ];
  for (const leave of leavings) {
    team.slack.setGroup("sre", [ALICE, BOB, CAROL]);
    await team.restart();
    const [two, granted] = await cardsFor(team, "two", "granted");
    await team.click(ALICE, two, "Approve");
    await team.click(ALICE, granted, "Allow here for 30 minutes");
    leave();
    // What Slack said a moment ago is believed while its rate limit is tight.
    await team.restart();
    await team.click(BOB, two, "Approve");
    expect(textOf(team.current(two))).toContain("1 of 2, by <@U0BOB>");
    expect(await team.answerTo("run bank.refund account=granted amount=2", { under: granted })).toContain(
      "Approval needed",
    );
    expect(await team.answerTo("grants")).toContain("No live grant");
  }
  expect(team.bank.calls("refund")).toMatchObject(Array(2).fill({ account: "granted", amount: 1 }));
});

test("nothing runs for a deactivated requester, nor on a deactivated approver's word, however far it had got", async () => {
  const team = await startTeam({ config: { admins: [ALICE], rules: [on("free", { decision: "allow" })] } });
  const [waiting, approved] = await cardsFor(team, "waiting", "approved");
  const carols = await team.refundCard("account=carols amount=1", { user: CAROL });
  await team.answerTo("pause", { user: ALICE });
  const free = await team.ask("run bank.refund account=free amount=1");
  await team.click(ALICE, approved, "Approve");
  await team.click(BOB, carols, "Approve");
  for (const user of [DAN, BOB]) team.slack.updatePerson(user, { deleted: true });
  await team.click(ALICE, waiting, "Approve");
  await team.answerTo("resume", { user: ALICE });

  for (const message of [waiting, approved, free])
    await team.said(message, /did not run.*Deactivated accounts/);
  expect(textOf(await team.card(carols, 1))).toContain("no longer an approver");
  expect(team.bank.ledger).toEqual([]);
});

test("a call that a rule denies is audited with its requester and arguments, masked", async () => {
  const preview = { tool: "bank.balance", args: { account: "secret" } };
  const rules = [
    on("a", { preview }),
    { tools: ["bank.*"], when: { account: { not: "a" } }, decision: "deny" },
  ];
  const team = await startTeam({ config: { rules } });
  await team.answerTo("run bank.refund account=AKIAIOSFODNN7EXAMPLE amount=7");
  await team.answerTo("run bank.refund account=a amount=1", { user: CAROL });
  expect((await team.audit()).filter(({ detail }) => detail?.status === "refused")).toMatchObject([
    { actor: DAN, tool: "bank.refund", detail: { args: { account: "[masked]", amount: 7 } } },
    {
      actor: CAROL,
      tool: "bank.balance",
      detail: { args: preview.args, text: expect.stringContaining("rule 2") },
    },
  ]);
});

test("`stop` withdraws an alert's card only for someone who could deny it, or an admin", async () => {
  const team = await startOnCall({ runbooks: { errors: RUNBOOK }, config: { admins: [CAROL] } });
  for (const [user, name] of [
    [BOB, "checkout"],
    [CAROL, "payments"],
  ]) {
    const alert = await team.alert({ alertname: "HighErrorRate", service: name });
    const card = await team.card(alert);
    await team.answerTo("stop", { channel: ALERTS, under: alert });
    expect(team.told(DAN)).toContain("only someone who could deny it");
    expect(textOf(team.current(card))).toContain("Approval needed");
    await team.answerTo("stop", { user, channel: ALERTS, under: alert });
    expect(textOf(team.current(card))).toContain("Withdrawn");
  }
  expect(team.changes()).toEqual([]);
});

test("editing or adding a service voids no other service's card", async () => {
  const team = await startOnCall();
  const cards = [];
  for (const service of ["checkout", "Payments"])
    cards.push(await team.card(await team.ask(`run ops.restart_service service=${service}`)));
  const config = structuredClone(team.whole);
  const { services } = config.toolsets.ops.settings;
  const production = { ...services.payments.environments.production, labels: { app: "payments" } };
  services.payments = { environments: { production } };
  services.search = services.checkout;
  await team.restart(config);
  for (const card of cards) await team.click(ALICE, card, "Approve");

  expect(team.changes()).toEqual([expect.stringContaining("restart-checkout")]);
  expect(cards.map((card) => team.replies(card).filter(isCard).length)).toEqual([1, 2]);
});
