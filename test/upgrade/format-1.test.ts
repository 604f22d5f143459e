import { expect, test } from "vitest";
import { mcpClient, post } from "../clients/support.ts";
import { filesIn } from "../finance/finance-team.ts";
import { allHeard, lastHeard, say } from "../support/gemini-stand-in.ts";
import { ALICE, BOB, buttonsOf, CAROL, DAN, textOf, until } from "../support/team.ts";
import { words } from "../toolsets/shop-server.ts";
import { PUBLIC_URL } from "./installation.ts";
import { openReleased } from "./released.ts";

const accounts = (team, tool) => team.bank.calls(tool).map(({ account }) => account);
const complaints = (team) => team.logs.filter(({ level }) => level !== "info");

test("work that was under way in format 1 carries on", async () => {
  const team = await openReleased("format-1", [say("Refunded.")]);
  const { marks, slack } = team;
  const click = (user, name, label) => team.click(user, team.current(marks[name]), label);

  // Messages that were still in mailboxes: a reply, a request, a Stop and a click.
  await team.said(marks.unposted, /balance ok for unposted/);
  await team.said(marks.unread, /balance ok for unread/);
  await expect.poll(() => textOf(team.current(marks.stopped))).toContain("Withdrawn");
  await team.settled();
  expect([accounts(team, "balance"), accounts(team, "refund")]).toEqual([["unread"], []]);

  await team.answerTo("resume", { user: BOB });
  await team.said(marks.clicked, /refund ok for clicked/);
  await team.said(marks.held, /Added #2.*Held/);

  await click(ALICE, "halfApproved", "Approve");
  expect(accounts(team, "close_account")).toEqual([]);
  await click(BOB, "halfApproved", "Approve");
  expect(team.bank.ledger.at(-1)).toMatchObject({ meta: { "countersign/approvers": [ALICE, BOB] } });

  await click(ALICE, "modelCard", "Approve");
  await team.said(marks.modelCard, /Refunded/);
  expect(lastHeard(team.model.requests[0])).toContain("refund ok for by-model");

  const refund = (args, under) => team.answerTo(`run bank.refund ${args}`, { under });
  expect(await refund("account=granted amount=1", marks.granted)).toContain("refund ok for granted");
  for (const wider of ["amount=5000", "amount=1 currency=EUR"])
    expect(await refund(`account=granted ${wider}`, marks.granted)).toContain("Approval needed");
  expect(await refund("account=unknown amount=1", undefined)).toMatch(/Approval needed[^]*unknown/);
  await click(BOB, "unknown", "It happened");
  expect(buttonsOf(team.current(marks.unknown))).toEqual([]);

  await slack.click({ user: DAN, message: team.current(marks.form), label: "Answer…" });
  await until(() => slack.modal(DAN));
  await slack.submit({ user: DAN, values: { region: "north" } });
  await team.said(marks.form, /"region":"north"/);

  team.write("rate", "0.002");
  await team.said(marks.runbook, /Errors are down to 0.2%/);

  await click(ALICE, "taskCard", "Approve");
  const asked = { method: "GetTask", params: { id: marks.task } };
  const task = await post(`${team.bot.url}/a2a`, asked, { "a2a-version": "1.0" });
  expect(task.body).toContain("refund ok for by-task");
  await click(ALICE, "gatewayCard", "Approve");
  const result = await (await mcpClient(team.bot.url)).call("wait_for_call", { id: marks.gatewayCall });
  expect(result.text).toContain("refund ok for by-gateway");

  expect(accounts(team, "refund")).toEqual(["clicked", "by-model", "granted", "by-task", "by-gateway"]);
  expect(await team.cli("audit", "verify")).toMatchObject({ code: 0 });
  const report = await team.cli("audit", "report", "--format", "csv", "--tool", "bank.*");
  for (const account of ["clicked", "by-model", "by-task"])
    expect(report.stdout).toMatch(new RegExp(`U0ALICE,false,.*${account}.*,done,`));
  expect(report.stdout).not.toContain("bank.balance");
  expect((await team.cli("rules", "diff")).stdout).toMatch(/the facts are not on record[^]*0 looser/);
  await team.cli("audit", "archive", "all.jsonl");
  expect(
    await team.cli("audit", "report", "--format", "csv", "--tool", "bank.*", "--file", "all.jsonl"),
  ).toEqual(report);
  expect(complaints(team)).toEqual([]);
});

test("what people stored in format 1 opens whole", async () => {
  const team = await openReleased("format-1", [say("Fine."), say("Ibis.")]);
  const { marks, slack } = team;
  await team.settled();

  await team.answerTo("And now?", { under: marks.conversation });
  for (const earlier of ["heron account is fine", "balance ok for a1", "egret", "own checkout", "Fridays"])
    expect(allHeard(team.model.requests[0])).toContain(earlier);
  expect(JSON.stringify(team.model.requests[0])).toContain(btoa("png"));
  await team.answerTo("Which cluster?", { user: CAROL, channel: slack.dm(CAROL) });
  expect(allHeard(team.model.requests[1])).toContain("called ibis");

  expect(await team.answerTo("memories")).toMatch(/own checkout[^]*Fridays|Fridays[^]*own checkout/);
  expect(await team.answerTo("watches")).toMatch(/PEAR files 10-Q/);
  expect(await team.answerTo("grants", { user: BOB })).toMatch(/Dan may call `bank.refund`/);
  expect(await team.answerTo("run tasks.list_tasks")).toContain("Renew");
  expect(await team.answerTo("usage", { user: BOB })).toMatch(/helper/);
  expect(await team.answerTo("incident list")).toContain("Checkout is failing");
  expect(await team.answerTo("incident declare sev3 Another")).toContain("Incident 2");

  await team.click(DAN, team.replies(marks.table).at(-1), "CSV");
  const [csv] = filesIn(team.replies(marks.table));
  expect(slack.fileData(csv.id).toString()).toContain("371500000000");

  team.shop.handlers.look = (_args, { requestInfo }) => words(requestInfo.headers.authorization && "Seen.");
  expect(await team.answerTo("run shop.look")).toContain("Seen.");
  expect(team.shop.calls[0].headers.authorization).toBe(`Bearer ${marks.token}`);
  const link = await fetch(marks.signInLink.replace(PUBLIC_URL, team.bot.url), { redirect: "manual" });
  expect(link.status).toBe(200);

  // The alert's repeat, which was still in its mailbox, joined the first thread, and so does its recovery.
  await team.alert("RESOLVED");
  await team.said(marks.alert, /[Rr]esolved/);
  // The schedule ran within the hour, and keeps its next time.
  expect(accounts(team, "balance")).not.toContain("hourly");
  expect(complaints(team)).toEqual([]);
});
