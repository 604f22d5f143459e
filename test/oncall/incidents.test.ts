import { expect, test } from "vitest";
import { startPagerDuty } from "../support/pagerduty-stand-in.ts";
import { ALICE, BOB, CAROL, DAN, OPS, textOf } from "../support/team.ts";
import { ALERTS, labelsOf, RUNBOOK, startOnCall } from "./stage.ts";

test("from a triage's button to a timeline of the alert, the evidence, the approval and the recovery", async () => {
  const team = await startOnCall({
    runbooks: { errors: RUNBOOK },
    config: { incidents: { channel: "#ops" } },
  });
  const alert = await team.alert();
  const [report] = team.replies(alert);
  await Promise.all([DAN, CAROL].map((user) => team.click(user, report, "Declare incident")));
  const [card, ...others] = team.posts(OPS);
  expect(others).toEqual([]);
  expect(textOf(card)).toMatch(/Incident 1: HighErrorRate on checkout[^]*sev2[^]*Nobody yet/);
  expect(team.thread(alert)).toContain("already open");

  team.write("rate", 0);
  await team.click(ALICE, await team.card(alert), "Approve");
  await team.alert(labelsOf(), "RESOLVED");
  await team.slack.type({
    user: CAROL,
    channel: ALERTS,
    threadTs: alert.ts,
    text: "Orders are coming in again",
  });
  await team.answerTo("runbook erors", { under: alert, channel: ALERTS });
  await team.ask("Incident resolve rolled back", { under: alert, channel: ALERTS, user: BOB });
  const timeline = textOf(await team.said(card, /Timeline of incident 1/));
  const steps = [
    "Alert fired",
    "33% of requests",
    "Approval asked",
    "declared the incident",
    "Alice approved .ops.rollback_deploy",
    "Rolled checkout",
    "has recovered",
    "Alert resolved",
    "Carol said.*Orders are coming in",
    "Bob resolved the incident: rolled back",
  ];
  expect(timeline).toMatch(new RegExp(steps.join("[^]*")));
  await team.settled();
  expect(timeline).not.toContain("erors");
  expect(JSON.stringify(team.replies(card))).toContain("incident-1-postmortem.md");
  await team.slack.say({ user: BOB, channel: ALERTS, threadTs: alert.ts, text: "incident timeline" });
  expect(textOf(await team.said(alert, /Timeline of incident 1/))).not.toMatch(/said.*incident timeline/);
  expect(textOf(team.current(card))).toMatch(/^Resolved incident 1[^[]*\[Reopen\]$/);
  expect(await team.answerTo("incident take 1")).toContain("already resolved");
  expect(await team.answerTo("incident list")).toContain("No incident is open");
  await team.click(DAN, team.current(card), "Reopen");
  expect(await team.answerTo("incident list")).toContain("Incident 1");
});

test("the card's buttons change its owner and severity, and the list shows the worst first", async () => {
  const team = await startOnCall();
  await team.answerTo("incident declare *SEV3* — “Search is slow”");
  await team.answerTo("incident declare Mail bounces");
  const [card] = team.posts(OPS);
  await Promise.all([team.click(BOB, card, "Take it"), team.click(CAROL, card, "Make it sev1")]);
  expect(textOf(team.current(card))).toMatch(new RegExp(`Search is slow[^]*sev1[^]*${BOB}`));
  expect(await team.answerTo("incident list")).toMatch(
    /sev1: Search is slow.*Bob has it[^]*sev2: Mail bounces.*nobody has it/,
  );

  expect(await team.answerTo("incident resolve 2 pods restarted", { under: card })).toContain("say which");
  expect(await team.answerTo("incident take `2`!", { under: card })).toContain("Incident 2");
  expect(await team.answerTo("incident take INC-2", { under: card })).toContain("Give the incident's number");
  expect(await team.answerTo("incident declare")).toContain("Say what is wrong");
  expect(await team.answerTo("incident declare sev4 Slow")).toContain("There is no sev4");
  expect(await team.answerTo("incident take")).toContain("Give the incident's number");
  expect(await team.answerTo("incident take #9")).toContain("no incident 9");
  expect(await team.answerTo("incident severity 1 high")).toContain("sev1, sev2 or sev3");
  expect((await team.answerTo("incident timeline 1", { channel: ALERTS })) + team.told(DAN)).toContain(
    "under the card",
  );
});

test("taking and resolving reach PagerDuty through the gate", async () => {
  const pagerDuty = await startPagerDuty();
  const paged = pagerDuty.addIncident("Q1", "PCHECKOUT");
  const other = pagerDuty.addIncident("Q2", "PSEARCH");
  const team = await startOnCall({
    ops: { pagerduty: pagerDuty.settings },
    checkout: { pagerduty_service: "PCHECKOUT" },
    config: { rules: [{ tools: ["ops.acknowledge_incident"], decision: "allow" }] },
  });
  await team.click(DAN, team.replies(await team.alert())[0], "Declare incident");
  const [card] = team.posts();
  await team.click(BOB, card, "Take it");
  expect([paged.status, other.status]).toEqual(["acknowledged", "triggered"]);
  await team.click(BOB, card, "Resolve");
  await team.slack.submit({ user: BOB, values: { note: "The cache was cold" } });
  await team.said(card, /resolved the incident: The cache was cold[^]*still firing.*HighErrorRate/);
  await team.settled();
  expect(paged.status).toBe("acknowledged");
  await team.click(ALICE, await team.card(card), "Approve");
  expect(paged.status).toBe("resolved");

  await team.answerTo("incident declare Search is slow");
  expect(await team.answerTo("incident take 2")).toContain("PagerDuty was not told");
  await team.answerTo("incident link 2 https://acme.pagerduty.com/incidents/q2");
  await team.answerTo("incident take 2");
  expect(other.status).toBe("acknowledged");
  pagerDuty.stop();
  expect(await team.answerTo("incident take 2")).toContain("PagerDuty was not updated");
});
