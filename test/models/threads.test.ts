import { expect, test } from "vitest";
import { allHeard, call, lastHeard, say } from "../support/gemini-stand-in.ts";
import { ALICE, BOB, DAN, OPS, startTeam } from "../support/team.ts";
import { submit } from "./submit.ts";

const refund = call("bank.refund", { account: "a1", amount: 5 });
const balance = call("bank.balance", { account: "a1" });
const isSummary = (request) => lastHeard(request).endsWith("Write its summary.");
const model = (more) => ({ name: "gemini-4-neon", ...more });
const filler = (number) => `topic-${number} ${"word ".repeat(200)}`;

test("each prompt begins with the one before it, whoever asks and whichever process answers", async () => {
  const team = await startTeam({
    script: [refund, say("Waiting."), say("Refunded."), balance, say("Fine.")],
  });
  const question = await team.ask("refund a1");
  const card = await team.card(question);
  await team.answerTo("run bank.balance account=b", { under: question });
  await team.answerTo("well?", { under: question, user: BOB });
  await team.restart();
  await team.click(ALICE, card, "Approve");
  await team.answerTo("check", { under: question });
  const { requests } = team.model;
  expect(requests).toHaveLength(5);
  for (const [index, later] of requests.slice(1).entries())
    expect({ ...later, contents: later.contents.slice(0, requests[index].contents.length) }).toEqual(
      requests[index],
    );
});

test("a long thread is summarised, and a call that waited all along still runs and is reported", async () => {
  const team = await startTeam({
    config: { model: model({ summarise_after: "1k" }) },
    script: (request) => {
      if (isSummary(request)) return say("They chatted.");
      return lastHeard(request).endsWith("refund a1") && request.contents.length === 1
        ? refund
        : say("Fine.");
    },
  });
  const question = await team.ask("refund a1");
  const card = await team.card(question);
  const { requests } = team.model;
  let asked = 0;
  while (requests.filter(isSummary).length < 2 && asked < 12)
    expect(await team.answerTo(filler(asked++), { under: question })).toBe("Fine.");
  const [first, second] = requests.filter(isSummary).map(lastHeard);
  expect(first).toContain("topic-0");
  expect(second).toContain("They chatted.");
  const before = requests.at(-1);
  expect(allHeard(before)).toMatch(/They chatted\.[^]*refund a1\nYour call of bank\.refund.*Still waiting/);
  expect(lastHeard(before)).toContain(`topic-${asked - 1}`);
  expect(allHeard(before)).not.toContain("topic-0");

  await team.restart();
  await team.click(ALICE, card, "Approve");
  expect(team.bank.calls("refund")).toHaveLength(1);
  expect(lastHeard(requests.at(-1))).toMatch(/earlier call of bank\.refund[^]*refund ok/);
  expect(requests.filter(isSummary)).toHaveLength(2);
  expect(requests.at(-1).contents.slice(0, before.contents.length)).toEqual(before.contents);
});

test("one long run is summarised between its steps, and keeps its request", async () => {
  const team = await startTeam({
    config: { model: model({ summarise_after: 1000 }) },
    script: (request) =>
      isSummary(request) ? say("So far.") : team.bank.ledger.length < 4 ? balance : say("Done."),
  });
  team.bank.handlers.balance = () => "figures ".repeat(250);
  expect(await team.answerTo("audit everything")).toMatch(/^Done/);
  expect(allHeard(team.model.requests.at(-1))).toMatch(
    /So far\.[^]*still open[^]*audit everything[^]*figures/,
  );
});

test("a thread that overflows the model's context is summarised then, and a summary that fails stops nothing", async () => {
  let summary: any = say("They chatted.");
  const tooLong = {
    error: { code: 400, message: "The input token count exceeds the maximum number of tokens allowed." },
  };
  const team = await startTeam({
    script: (request) =>
      isSummary(request) ? summary : allHeard(request).length > 4000 ? tooLong : say("Fine."),
  });
  const question = await team.ask(filler(0));
  await team.settled();
  for (let number = 1; number < 5; number++)
    expect(await team.answerTo(filler(number), { under: question })).toBe("Fine.");
  expect(allHeard(team.model.requests.at(-1))).toContain("They chatted.");

  summary = { finish: "RECITATION" };
  await team.restart({ model: model({ summarise_after: 100 }) });
  expect(await team.answerTo("and?", { under: question })).toBe("Fine.");
  expect(isSummary(team.model.requests.at(-2))).toBe(true);
});

test("`new` starts a direct conversation afresh, and what still waits is finished", async () => {
  const team = await startTeam({
    script: [say("Noted, Lisbon."), refund, say("No idea."), say("Denied.")],
    config: { approvers: [DAN] },
  });
  const channel = team.slack.dm(DAN);
  await team.answerTo("I am in Lisbon", { channel });
  const question = await team.ask("refund a1", { channel });
  const card = await team.card(question);
  expect(await team.answerTo("New chat", { channel })).toMatch(/Starting afresh\. 1 earlier request/);
  await team.answerTo("new question: where am I?", { channel });
  expect(allHeard(team.model.requests[2])).toMatch(/^<request.*\nnew question: where am I\?$/);
  await team.click(DAN, card, "Deny");
  expect(lastHeard(team.model.requests[3])).toMatch(/earlier call of bank\.refund[^]*denied/);
  expect(allHeard(team.model.requests[3])).not.toContain("Lisbon");
});

test("a program's opening calls reach the model as evidence, outside the cap, and a quiet answer is not posted", async () => {
  const team = await startTeam({
    script: [balance, say("All clear.")],
    config: { helper: { max_model_calls: 2 } },
  });
  const run = await submit(team, {
    text: "Check it.",
    requester: { kind: "schedule", id: "nightly" },
    opening: [{ tool: "bank.balance", args: { account: "z9" } }],
  });
  const [first, second] = team.model.requests;
  expect(allHeard(first)).toMatch(
    /id="schedule:nightly"[^]*as evidence[^]*bank\.balance \{"account":"z9"\}:\n<data.*\nbalance ok/,
  );
  expect([first.toolConfig, second.contents.slice(0, first.contents.length)]).toEqual([
    undefined,
    first.contents,
  ]);
  expect(run.steps.at(-1)).toMatchObject({
    text: expect.stringMatching(/^All clear/),
    memo: { model: "gemini-flash-latest", usage: { input: 100, cached: 0, output: 20 } },
  });
  expect(team.slack.messages(OPS)).toEqual([]);
});
