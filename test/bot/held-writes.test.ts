import { expect, test } from "vitest";
import { call, say, use } from "../support/gemini-stand-in.ts";
import { BOB, DAN, startTeam, textOf, until } from "../support/team.ts";

const config = { admins: [BOB], rules: [{ tools: ["bank.*"], decision: "allow" }] };
const refund = { account: "a", amount: 5 };

test("a write waits for an earlier one of its step that a pause holds", async () => {
  const script = [
    say(use("bank.refund", refund), use("bank.close_account", { account: "a" })),
    say("Closed."),
  ];
  const team = await startTeam({ config, script });
  await team.answerTo("pause bank.refund", { user: BOB });
  const question = await team.ask("refund 5 to a, then close it");
  await until(() => team.bank.ledger.length > 0 || team.replies(question).length === 2);
  expect(team.bank.ledger).toEqual([]);
  await team.said(question, /`bank.refund` are paused, so `bank.close_account` is waiting/);
  await team.slack.openHome(DAN);
  await expect.poll(() => textOf(team.slack.home(DAN) ?? {})).toMatch(/2 calls.*close_account.*\n.*Held/);

  await team.ask("resume", { user: BOB });
  await team.said(question, /Closed/);
  expect(team.bank.ledger.map(({ tool }) => tool)).toEqual(["refund", "close_account"]);
});

test("a held write that is asked for again runs once", async () => {
  const script = [call("bank.refund", refund), call("bank.refund", refund), say("Noted."), say("Noted.")];
  const team = await startTeam({ config, script });
  await team.answerTo("pause", { user: BOB });
  const question = await team.ask("refund 5 to a");
  await team.said(question, /are paused/);
  await team.ask("please do that refund", { under: question });
  await until(() => team.replies(question).length === 2);

  await team.ask("resume", { user: BOB });
  await until(() => team.replies(question).filter(({ text }) => text.includes("Noted")).length === 2);
  expect(team.bank.calls("refund")).toHaveLength(1);
});
