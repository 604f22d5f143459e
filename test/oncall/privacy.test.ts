import { expect, test } from "vitest";
import { CAROL, DAN, OPS, textOf } from "../support/team.ts";
import { ALERTS, startOnCall } from "./stage.ts";

const PRIVATE = "C0PRIVATE";

test("a private channel's incidents, approvals and alerts are told only there and to its members", async () => {
  const team = await startOnCall({
    config: { incidents: { channel: "#ops" }, helper: { alerts: ["#private"] }, alert_webhooks: {} },
  });
  const [inPrivate, toDan] = [{ channel: PRIVATE }, { channel: team.slack.dm(DAN) }];
  const toCarol = { channel: team.slack.dm(CAROL), user: CAROL };
  await team.answerTo("incident declare sev1 Payroll breach", inPrivate);
  await team.answerTo("incident declare Search is slow", { channel: ALERTS });
  await team.answerTo("run bank.refund account=a amount=1", inPrivate);
  for (const _ of [1, 2]) await team.post({ channel: PRIVATE, text: "[FIRING:1] PayrollExported" });
  expect([team.posts(OPS).length, JSON.stringify(team.posts(OPS)).includes("Payroll")]).toEqual([1, false]);

  for (const where of [inPrivate, toDan])
    expect(await team.answerTo("handoff", where)).toMatch(
      /PayrollExported[^]*Payroll breach[^]*Search[^]*bank.refund[^]*PayrollExported/,
    );
  for (const where of [{}, { user: CAROL }, toCarol]) {
    for (const command of ["incident list", "handoff"]) {
      const answer = await team.answerTo(command, where);
      expect(answer).toContain("Search is slow");
      expect(answer).not.toMatch(/Payroll|bank.refund/);
    }
    const missing = (await team.answerTo("incident resolve 9", where)).replace("9", "1");
    for (const verb of ["resolve", "timeline"])
      expect(await team.answerTo(`incident ${verb} 1`, where)).toBe(missing);
  }
  // Asked in public, the rest goes to a member of the private channel, and to nobody else.
  const restFor = (user) =>
    team.slack
      .messages(team.slack.dm(user))
      .map(textOf)
      .filter((text) => text.includes("the rest"));
  expect([restFor(DAN), restFor(CAROL)]).toEqual([[expect.stringContaining("PayrollExported")], []]);
  // A slash command is answered in its channel too, even when a member of the private one types it.
  for (const text of ["incident list", "handoff"]) {
    await team.slack.command({ user: DAN, channel: OPS, text });
    await team.settled();
    expect(textOf(team.posts(OPS).at(-1))).toMatch(
      /^(?![^]*(?:Payroll|bank.refund))[^]*Search is slow[^]*For <@U0DAN>/,
    );
  }
  expect(await team.answerTo("incident resolve 1", toDan)).toContain("resolved the incident");
});

test("a channel that another organisation reads is told only of its own incidents", async () => {
  const team = await startOnCall();
  team.slack.updateChannel(ALERTS, { shared: true });
  await team.answerTo("incident declare Ours");
  await team.answerTo("incident declare Theirs", { channel: ALERTS });
  expect(await team.answerTo("incident list", { channel: ALERTS })).toMatch(/^(?![^]*Ours)[^]*Theirs/);
});

test("in a direct message, a reply under an older declaration does not resolve the latest", async () => {
  const team = await startOnCall({ config: { incidents: { channel: "#ops" } } });
  const channel = team.slack.dm(DAN);
  const older = await team.ask("incident declare Older", { channel });
  const latest = await team.ask("incident declare Latest", { channel });
  expect(await team.answerTo("incident resolve", { channel, under: older })).toContain(
    "Give the incident's number",
  );
  expect(await team.answerTo("incident resolve", { channel, under: latest })).toMatch(/Incident 2.*resolved/);
});
