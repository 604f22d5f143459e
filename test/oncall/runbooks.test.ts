import { expect, test } from "vitest";
import { ALICE, BOB, DAN, textOf } from "../support/team.ts";
import { labelsOf, RUNBOOK, startOnCall } from "./stage.ts";

const runbooks = { "high-error-rate": RUNBOOK };
const START = "runbook High-Error-Rate service=checkout environment=“production”";

test("an alert leads to a gated rollback and a check, even if the alert resolves and the file changes meanwhile", async () => {
  const team = await startOnCall({ runbooks });
  const alert = await team.alert();
  const card = await team.card(alert);
  expect(textOf(card)).toMatch(/rollback_deploy[^]*v1[^]*v2[^]*the alert .HighErrorRate/);

  team.write("high-error-rate.yml", "steps: [{ end: A new runbook. }]");
  await team.restart();
  await team.click(ALICE, card, "Approve");
  expect(team.changes()).toEqual(["did-rollback-checkout-v1"]);
  await team.alert(labelsOf(), "RESOLVED");
  expect(team.thread(alert)).not.toContain("recovered");

  team.write("rate", 0.002);
  await team.said(alert, /checkout has recovered.* down to 0.2%/);
  expect(await team.answerTo("runbook high-error-rate")).toContain("A new runbook.");
});

test("an old deploy is left alone, and no data is not recovery: the wait ends in a sev2", async () => {
  const team = await startOnCall({
    runbooks: { "high-error-rate": RUNBOOK.replace("wait: 1m", "wait: 150ms") },
  });
  team.deployed(45);
  team.write("rate", "");
  const question = await team.ask(START);
  const card = await team.card(question);
  expect(textOf(card)).toMatch(/create_ticket[^]*sev2/);
  await team.click(BOB, card, "Approve");
  expect(team.thread(question)).toMatch(/Opened #1.*has not recovered[^]*errors.percent < 1. had no data/);
  expect(team.changes()).toEqual([]);
});

test("an alert that returns after a rollback leads to a ticket, not back to the bad build", async () => {
  const team = await startOnCall({ runbooks: { errors: RUNBOOK.replace("wait: 1m", "wait: 1ms") } });
  team.deployed(1, "v2");
  const alert = await team.alert();
  expect(textOf(await team.card(alert))).toContain("create_ticket");
  expect(team.thread(alert)).toMatch(/rollback to .*v2.* did not cure[^]*Last deploy:.*just now/);
});

test("a denial, a rule's refusal, a failed call and a missing label each end it, and say so", async () => {
  const rules = [
    { tools: ["ops.rollback_deploy"], when: { service: "payments" }, decision: "deny", reason: "Frozen." },
  ];
  const team = await startOnCall({ runbooks, config: { rules } });
  const denied = await team.ask(START);
  await team.click(ALICE, await team.card(denied), "Deny");
  expect(team.thread(denied)).toMatch(/stopped early.*did not run. Alice denied it[^]*Nothing was changed/);

  expect(await team.answerTo(START.replace("checkout", "payments"))).toMatch(/stopped early.*Frozen/);
  expect(await team.answerTo("runbook high-error-rate")).toMatch(
    /labels.service. has no value. Start it with .service=/,
  );

  const overtaken = await team.ask(START);
  const card = await team.card(overtaken);
  team.write("deploys", JSON.stringify([{ revision: "v3", deployed_at: new Date().toISOString() }]));
  await team.click(ALICE, card, "Approve");
  expect(team.thread(overtaken)).toMatch(/stopped early.*rollback_deploy. failed/);
  expect(team.changes()).toEqual([]);
});

test("steps speak, pause, do arithmetic and type their arguments, however they were pasted, and a label stays text", async () => {
  const grow = `
description: Adds replicas
with: { service: “checkout” }
steps:
  - get: { errors: ops.error_rate }
  - say: "{{ labels.note }} at {{ errors.rate * 100 }}%"
    wait: 10ms
  - say: Scaling now.
    call: ops.scale_service
    with: { replicas: "{{ labels.replicas }}" }
`;
  const team = await startOnCall({
    runbooks: { grow: grow.replaceAll(" ", "\u00a0").replaceAll("\n", "\r") },
    config: { rules: [{ tools: ["ops.*"], decision: "allow" }] },
  });
  const question = await team.ask('runbook grow replicas=4 note="{{ 1 + 1 }}"');
  await team.said(question, /has finished/);
  expect(team.thread(question)).toMatch(
    /\{\{ 1 \+ 1 \}\} at 33%\nScaling now.[^]*Scaled checkout in production to 4/,
  );
  expect(team.changes()).toEqual(["did-scale-4"]);
  expect((await team.answerTo("runbook")) + team.told(DAN)).toMatch(/grow.: Adds replicas/);
  expect(await team.answerTo("runbook *gorw*.")).toMatch(/Did you mean .grow/);
});

test("a mistake in a runbook stops the start, with its file and line", async () => {
  const team = await startOnCall({ runbooks: { book: "" }, bots: 0 });
  const mistakes = {
    "- get: { a: ops.eror_rate }": /book.yml:3: "ops.eror_rate" names no listed tool. Did you mean/,
    "- get: { a: ops.restart_service }": /not under read_only/,
    "- { if: erors.percent < 1, end: Fine }": /book.yml:3: Unknown variable: erors.*names here are: labels/,
    "- { if: 1 < 2 and true, end: Fine }": /Expressions are CEL/,
    "- { call: ops.scale_service, with: { replica: 2 } }": /takes no "replica"[^]*needs "replicas"/,
    "- { call: ops.scale_service, with: { replicas: {{ labels.n }} } }": /Put quotes around/,
    "- { wait: 5m, until: 'true' }": /`wait`, `get` and `until` together/,
    "- end: Fine\n\t- end: Tab": /Indent with spaces/,
    "- end: Fine\non: *ErrorRate": /book.yml:1: .*ErrorRate.*starts with \*/,
    "- { cal: ops.error_rate }": /Unknown key "cal"/,
  };
  for (const [step, error] of Object.entries(mistakes)) {
    team.write("book.yml", `with: { service: checkout }\nsteps:\n  ${step}\n`);
    await expect(team.addBot()).rejects.toThrow(error);
  }
});

test("a runbook that names no environment stays in the alert's, and not the default", async () => {
  const commands = { restart_service: ["true"] };
  const team = await startOnCall({
    runbooks: {
      restart: "on: HighErrorRate\nsteps: [{ call: ops.restart_service, with: { service: checkout } }]",
    },
    checkout: { environments: { production: { commands }, staging: { commands } } },
    ops: { default_environment: "production" },
  });
  const alert = await team.alert(labelsOf({ environment: "staging" }));
  expect(textOf(await team.card(alert))).toContain("environment: staging");
  expect(textOf(await team.card(await team.ask("runbook restart")))).toContain("environment: production");
});

test("while it waits it says so and notices a further deploy, and it claims no recovery of what was not broken", async () => {
  const team = await startOnCall({ runbooks });
  const alert = await team.alert();
  await team.click(ALICE, await team.card(alert), "Approve");
  await team.said(alert, /Waiting for recovery.*up to 1 minute/);
  team.write(
    "deploys",
    JSON.stringify([{ revision: "v3", by: "erin", deployed_at: "2020-01-01T00:00:00Z" }]),
  );
  await team.said(alert, /further deploy.*v3.*erin/);
  team.write("rate", 0);
  await team.said(alert, /has recovered/);
  expect(team.thread(alert).match(/further deploy/g)).toHaveLength(1);

  // The thread supplies the service and the environment.
  const again = await team.answerTo("runbook high-error-rate", { under: alert, channel: alert.channel });
  expect(again).toMatch(/nothing to recover from[^]*Nothing was changed/);
});
