import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { startPagerDuty } from "../support/pagerduty-stand-in.ts";
import { inRepository } from "../support/scratch.ts";
import { ALICE, BOB, CAROL, textOf } from "../support/team.ts";
import { startOnCall } from "./stage.ts";

const SCOPES = parse(readFileSync(inRepository("manifest.yml"), "utf8")).oauth_config.scopes.bot;
const RESTART = "run ops.restart_service service=checkout";

test("oncall is whoever has the shift, and in time the next in line", async () => {
  const team = await startOnCall({
    ops: { on_call: { rotation: [CAROL, BOB, ALICE] } },
    config: { approvers: ["On-Call"], escalate: { after: "200ms", to: "oncall:next" } },
  });
  const question = await team.ask(RESTART);
  const card = await team.card(question);
  expect(textOf(card)).toContain(CAROL);
  expect(textOf(await team.said(question, /Escalated to/))).toContain(BOB);
  await team.click(ALICE, card, "Approve");
  expect(team.told(ALICE)).toMatch(/^Only oncall \(<@U0CAROL>\) or oncall:next \(<@U0BOB>\) can approve/i);
  expect(team.changes()).toEqual([]);
  await team.click(BOB, card, "Approve");
  expect(team.changes()).toEqual(["did-restart-checkout"]);
});

async function withPagerDuty(approvers, config = {}) {
  const pagerDuty = await startPagerDuty();
  pagerDuty.putOnCall("PSHOP", 2, "bob");
  const team = await startOnCall({
    ops: { pagerduty: pagerDuty.settings, on_call: { rotation: [ALICE] } },
    checkout: { on_call: { pagerduty_policy: "PSHOP" } },
    config: { approvers, ...config },
    bots: 0,
  });
  return { pagerDuty, team };
}

test("PagerDuty is asked at the click, its people are matched by email, and if it is down nobody approves as on call", async () => {
  const { pagerDuty, team } = await withPagerDuty(["oncall:checkout"]);
  team.slack.setScopes([...SCOPES, "users:read.email"]);
  await team.addBot();
  const [first, second] = [await team.card(await team.ask(RESTART)), await team.refundCard()];
  expect(textOf(first)).toContain(BOB);

  pagerDuty.putOnCall("PSHOP", 1, "carol");
  await team.click(BOB, first, "Approve");
  expect(team.changes()).toEqual([]);
  await team.click(CAROL, first, "Approve");
  expect(team.changes()).toEqual(["did-restart-checkout"]);

  pagerDuty.stop();
  await team.click(CAROL, second, "Approve");
  expect(textOf(team.current(second))).toContain("Approval needed");
  expect(team.logs).toContainEqual(expect.objectContaining({ message: "could not tell who is on call" }));
});

test("while PagerDuty is down, a vote from whoever is on call is kept, and does not count", async () => {
  const rules = [{ tools: ["bank.refund"], decision: "ask", quorum: 2 }];
  const { pagerDuty, team } = await withPagerDuty(["oncall:checkout", ALICE, CAROL], { rules });
  team.slack.setScopes([...SCOPES, "users:read.email"]);
  await team.addBot();
  const [first, second] = [await team.refundCard(), await team.refundCard()];
  for (const card of [first, second]) await team.click(BOB, card, "Approve");

  pagerDuty.faults.down = true;
  await team.click(BOB, first, "Deny");
  expect(team.told(BOB)).toMatch(/could not look up who may approve/);
  for (const card of [first, second]) await team.click(ALICE, card, "Approve");
  expect(team.told(ALICE)).toMatch(/could not check an earlier one/);
  await expect.poll(() => textOf(team.current(first))).toMatch(/once more[^]*U0BOB/);
  expect(textOf(team.current(first))).not.toMatch(/changed|nobody/);
  expect(team.bank.calls("refund")).toHaveLength(0);
  await team.click(CAROL, first, "Approve");
  expect(team.bank.calls("refund")).toHaveLength(1);

  pagerDuty.faults.down = false;
  await team.click(ALICE, second, "Approve");
  expect(team.bank.calls("refund")).toHaveLength(2);
});

test("a missing scope, service or schedule stops the start, and names the fix", async () => {
  const { team } = await withPagerDuty(["oncall:checkout"]);
  team.slack.setScopes(SCOPES);
  await expect(team.addBot()).rejects.toThrow(/users:read.email. Add it under OAuth & Permissions/);
  await expect(team.restart({ ...team.whole, approvers: ["oncall:chekout"] })).rejects.toThrow(
    /Did you mean `checkout`/,
  );
  await expect(team.restart({ approvers: ["oncall"] })).rejects.toThrow(
    /needs an agent with the ops tool who_is_on_call/,
  );
});
