import { expect, test } from "vitest";
import { call, lastHeard, say } from "../support/gemini-stand-in.ts";
import { ALICE, BOB, CAROL, DAN, startTeam, textOf, until } from "../support/team.ts";

async function edit(team, user, card, values) {
  await team.click(user, card, "Edit…");
  const answer = await team.slack.submit({ user, values });
  await team.settled();
  if (answer.errors) await team.slack.closeModal(user);
  return answer.errors;
}

test("an edit becomes a new card with no votes, judged afresh, with the editor as a requester", async () => {
  const rules = [{ tools: ["bank.refund"], approvers: [ALICE, BOB, CAROL], quorum: 2 }];
  const team = await startTeam({
    config: { rules },
    script: [call("bank.refund", { account: "a1", amount: 500 }), say("Done.")],
  });
  const first = await team.card(await team.ask("refund"));
  await team.click(ALICE, first, "Approve");
  await edit(team, BOB, first, { amount: "50", currency: "EUR", note: "partial" });

  const second = await team.card(first, 1);
  expect(textOf(team.current(first))).toMatch(/Replaced[^]*amount: 500[^]*Edited by <@U0BOB>/);
  expect(textOf(second)).not.toContain("Approved so far");
  await team.click(CAROL, first, "Approve");
  expect(team.told(CAROL)).toContain("A newer card");
  await team.click(BOB, second, "Approve");
  expect(team.told(BOB)).toContain("someone else must approve");

  for (const user of [ALICE, CAROL]) await team.click(user, second, "Approve");
  const args = { account: "a1", amount: 50, currency: "EUR", note: "partial" };
  expect(team.bank.calls("refund")).toEqual([args]);
  expect(lastHeard(team.model.requests[1])).toContain(
    `U0BOB edited this call before it was decided. Its arguments became: ${JSON.stringify(args)}`,
  );
  expect(await team.audit()).toContainEqual(
    expect.objectContaining({ type: "edit", actor: BOB, detail: { args } }),
  );
});

test("an edit is checked while the form is open, and always asks, even into what a rule allows", async () => {
  const rules = [
    { tools: ["bank.refund"], when: { amount: { lt: 2 } }, decision: "allow" },
    { tools: ["bank.refund"], when: { amount: { gt: 1000 } }, decision: "deny", reason: "Too much." },
  ];
  const team = await startTeam({ config: { rules } });
  const card = await team.refundCard();
  expect(await edit(team, ALICE, card, { amount: "five" })).toEqual({
    amount: expect.stringContaining("Expected number"),
  });
  expect(await edit(team, ALICE, card, { amount: "5000" })).toEqual({
    amount: expect.stringContaining("Too much."),
  });
  expect(await edit(team, ALICE, card, {})).toEqual({ note: "Nothing was changed." });
  await team.click(CAROL, card, "Edit…");
  expect(textOf(team.slack.modal(CAROL))).toContain("can edit this");

  await edit(team, DAN, card, { amount: "1" });
  expect(textOf(await team.card(card, 1))).toMatch(/Approval needed[^]*amount: 1\n/);
  expect(team.bank.ledger).toEqual([]);
});

test("secrets are masked by value, approvers see all but our own, and the call is whole", async () => {
  const [own, token] = ["our-own-secret-value", `ghp_${"a1".repeat(18)}`];
  const team = await startTeam({
    env: { BANK_TOKEN: own },
    config: { bank: { headers: { Authorization: "Bearer ${BANK_TOKEN}" } } },
  });
  const card = await team.refundCard(`account=password amount=5 note="${own} ${token}"`);
  expect(textOf(card)).toMatch(/account: password[^]*note: "?\[secret\] \[masked\]/);
  for (const user of [ALICE, CAROL, "U0GUEST"]) await team.click(user, card, "Details");
  expect(textOf(team.slack.modal(ALICE))).toContain(`[secret] ${token}`);
  expect(textOf(team.slack.modal(CAROL))).toContain("[secret] [masked]");
  expect(textOf(team.slack.modal("U0GUEST"))).not.toContain("note");

  await edit(team, BOB, card, { amount: "6" });
  await team.click(ALICE, await team.card(card, 1), "Approve");
  expect(team.bank.calls("refund")).toMatchObject([{ amount: 6, note: `${own} ${token}` }]);
  expect(JSON.stringify([team.replies(card), await team.audit()])).not.toMatch(/our-own|ghp_/);
});

test("what is invisible, or could pass for something else, is spelt out", async () => {
  const team = await startTeam({
    script: [call("bank.refund", { account: "a\u202egpj.exe\u200b\u{e0041}", amount: 5, note: "5 " })],
  });
  expect(textOf(await team.card(await team.ask("refund")))).toMatch(
    /account: a⟨U\+202E⟩gpj\.exe⟨U\+200B⟩⟨U\+E0041⟩\n[^]*note: "5 "/,
  );
});

test("App Home shows what waits for me, what I asked for, grants and toolsets", async () => {
  const team = await startTeam({
    config: { approvers: ["@sre"], rules: [{ tools: ["bank.refund"], grant: "30m" }] },
  });
  await team.click(ALICE, await team.refundCard(), "Allow here for 30 minutes");
  await team.refundCard("account=waiting amount=7");
  const homeOf = async (user) => {
    await team.slack.openHome(user);
    return textOf(await until(() => team.slack.home(user)));
  };
  expect(await homeOf(BOB)).toMatch(
    /Waiting for you\n.*account=waiting[^]*Nothing that you asked for[^]*<@U0DAN> may call[^]*`bank`, 3 tools/,
  );
  expect(await homeOf(DAN)).toMatch(/Nothing waits for your approval[^]*You asked for\n.*account=waiting/);
  expect(await homeOf(CAROL)).not.toMatch(/waiting amount|may call/);
  expect(await homeOf("U0GUEST")).not.toContain("bank");

  await team.slack.click({ user: BOB, view: team.slack.home(BOB), label: "Revoke" });
  expect(textOf(team.slack.home(BOB))).not.toContain("may call");
  await team.slack.click({ user: BOB, view: team.slack.home(BOB), label: "Review" });
  await team.slack.click({ user: BOB, view: team.slack.modal(BOB), label: "Approve" });
  await team.settled();
  expect(team.bank.calls("refund").at(-1).account).toBe("waiting");
});
