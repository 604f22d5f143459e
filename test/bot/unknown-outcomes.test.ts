import { expect, test } from "vitest";
import { call, say } from "../support/gemini-stand-in.ts";
import { ALICE, BOB, buttonsOf, CAROL, isCard, startTeam, textOf, until } from "../support/team.ts";

test("a write whose result is lost is unknown, and runs again only if approved anew, whatever the rules allow", async () => {
  const team = await startTeam({ config: { rules: [{ tools: ["bank.refund"], decision: "allow" }] } });
  team.bank.handlers.refund = (_args, connection) => connection.drop();
  const unknown = await team.refundCard();
  await team.settled();
  expect(textOf(unknown)).toContain("Outcome unknown");
  expect(textOf(team.replies(unknown)[0])).toContain("Outcome unknown");
  expect(team.replies(unknown).map(textOf).join()).not.toMatch(/Finished|Ran without asking/);
  expect(team.bank.ledger).toHaveLength(1);

  delete team.bank.handlers.refund;
  const again = await team.refundCard();
  expect(textOf(again)).toMatch(/Approval needed[^]*sent before, and its outcome is unknown/);
  await team.click(ALICE, again, "Approve");
  expect(await team.answerTo("run bank.refund account=a1 amount=5")).toContain("refund ok");
  expect(team.bank.ledger).toHaveLength(3);
});

test("the list of unasked writes says whose outcome is unknown", async () => {
  const script = [call("bank.refund", { account: "a1", amount: 5 }), say("I sent it.")];
  const team = await startTeam({
    config: { rules: [{ tools: ["bank.refund"], decision: "allow" }] },
    script,
  });
  team.bank.handlers.refund = (_args, connection) => connection.drop();
  await team.said(await team.ask("refund 5 to a1"), /`bank.refund` once \(1 with an unknown outcome\)/);
});

test("a card that was waiting when the same call's outcome became unknown asks again, with a warning", async () => {
  const team = await startTeam();
  const [first, second] = [await team.refundCard(), await team.refundCard()];
  team.bank.handlers.refund = (_args, connection) => connection.drop();
  await team.click(ALICE, first, "Approve");
  await until(() => /Outcome unknown/.test(textOf(team.current(first))));

  await team.click(ALICE, second, "Approve");
  await until(() => team.replies(second).some((reply) => /its outcome is unknown/.test(textOf(reply))));
  expect(team.bank.ledger).toHaveLength(1);
});

test("an unknown outcome is settled by a finding, or run again on a new approval", async () => {
  const team = await startTeam({ script: () => say("Noted.") });
  team.bank.handlers.refund = (_args, connection) => connection.drop();
  const [found, again] = [
    await team.refundCard("account=found amount=1"),
    await team.refundCard("account=again amount=1"),
  ];
  for (const card of [found, again]) await team.click(ALICE, card, "Approve");
  delete team.bank.handlers.refund;

  await team.click(CAROL, team.current(found), "It happened");
  expect(team.told(CAROL)).toContain("can settle this");
  await team.click(BOB, team.current(found), "It happened");
  expect([textOf(team.current(found)), buttonsOf(team.current(found))]).toEqual([
    expect.stringContaining("<@U0BOB> found that it happened"),
    [],
  ]);
  await team.answerTo("so?", { under: found });
  expect(JSON.stringify(team.model.requests[0].contents)).toContain("found that it did take effect");

  const unknown = team.current(again);
  for (const user of [BOB, ALICE]) await team.click(user, unknown, "Run again");
  expect(team.replies(again).filter(isCard)).toHaveLength(2);
  expect(team.bank.ledger).toHaveLength(2);
  await team.click(ALICE, await team.card(again, 1), "Approve");
  expect(team.bank.ledger[2].args).toEqual(team.bank.ledger[1].args);
});
