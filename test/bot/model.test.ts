import { expect, test } from "vitest";
import { call, GEMINI_KEY, lastHeard, say, use } from "../support/gemini-stand-in.ts";
import { gate } from "../support/scratch.ts";
import { startTeam, until } from "../support/team.ts";

const balance = use("bank.balance", { account: "a1" });
const retryIn = (retryDelay) => [{ "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay }];

test("parallel calls run side by side, and are answered in order", async () => {
  const accounts = ["a", "b", "c", "d"];
  const team = await startTeam({
    script: [say(...accounts.map((account) => use("bank.balance", { account }))), say("Done.")],
  });
  team.bank.handlers.balance = () => until(() => team.bank.ledger.length === accounts.length);
  await team.answerTo("check all");
  expect(lastHeard(team.model.requests[1]).match(/(?<=ok for )\w/g)).toEqual(accounts);
});

test("failures that pass are retried, and nothing from them runs or shows", async () => {
  const failures = [
    { error: { code: 503 } },
    { error: { code: 429, details: retryIn("0.05s") } },
    { parts: [{ text: "Half" }, balance], finish: null },
    { parts: [{ text: "Half" }, balance], cut: "reset" },
    { parts: [balance], cut: "mid-event" },
    { parts: [] },
    { parts: [balance], finish: "MALFORMED_FUNCTION_CALL" },
    { parts: [balance], finish: "UNEXPECTED_TOOL_CALL" },
    say(gate().opened),
  ];
  const tried = new Set();
  const team = await startTeam({
    config: { model: { name: "gemini-4-hydrogen", timeout: "1s" } },
    script: (request) => {
      const number = Number(lastHeard(request).split("\n").at(-1));
      return tried.has(number) ? say("Whole.") : tried.add(number) && failures[number];
    },
  });
  expect(await Promise.all(failures.map((_, number) => team.answerTo(`${number}`)))).toEqual(
    failures.map(() => "Whole."),
  );
  expect(team.bank.ledger).toEqual([]);
});

const ENDINGS: [string, any, RegExp, number][] = [
  ["a safety stop", { parts: [balance], finish: "SAFETY" }, /declined to answer \(SAFETY\)/, 1],
  ["an unknown finish reason", { parts: [balance], finish: "NEW_REASON" }, /NEW_REASON/, 1],
  ["a blocked prompt", { blockReason: "PROHIBITED_CONTENT" }, /PROHIBITED_CONTENT/, 1],
  [
    "the length limit",
    { parts: [{ text: "So far" }, balance], finish: "MAX_TOKENS" },
    /So far[^]*cut off/,
    1,
  ],
  ["a continuation", { parts: [], finish: "CONTINUATION" }, /cut off/, 1],
  [
    "a daily quota",
    { error: { code: 429, details: [{ violations: [{ quotaId: "RequestsPerDay" }] }] } },
    /daily quota/,
    1,
  ],
  ["a long wait", { error: { code: 429, details: retryIn("600s") } }, /429/, 1],
  [
    "an outage",
    { error: { code: 500, message: "Internal error", details: retryIn("0s") } },
    /500: Internal error[^]*Ask again/,
    3,
  ],
  [
    "a refused key",
    { error: { code: 403, message: `Key ${GEMINI_KEY} is suspended` } },
    /Key \[secret\] is suspended[^]*GOOGLE_API_KEY/,
    1,
  ],
];

test("any other failure ends the run with its cause, and the thread goes on", async () => {
  const endingOf = (request) => ENDINGS.find(([name]) => lastHeard(request).endsWith(name));
  const team = await startTeam({ script: (request) => endingOf(request)?.[1] ?? say("Fine.") });
  await Promise.all(
    ENDINGS.map(async ([name, , expected, attempts]) => {
      const question = await team.ask(name);
      await team.said(question, expected);
      expect(
        team.model.requests.filter((request) => endingOf(request)?.[0] === name),
        name,
      ).toHaveLength(attempts);
      expect(await team.answerTo("again", { under: question }), name).toBe("Fine.");
    }),
  );
  expect(team.bank.ledger).toEqual([]);
});

test("a run makes at most 20 model calls, and the last one is a summary", async () => {
  const team = await startTeam({
    script: ({ toolConfig }) =>
      toolConfig?.functionCallingConfig.mode === "NONE" ? say("In sum.", balance) : say(balance),
  });
  expect(await team.answerTo("loop")).toMatch(/^In sum\.[^]*limit of 20 model calls/);
  expect([team.model.requests.length, team.bank.ledger.length]).toEqual([20, 19]);
});

test("a signature that the model rejects is replaced by the marker for foreign calls", async () => {
  const team = await startTeam({
    script: [say(balance), { error: { code: 400, message: "Corrupted thought signature." } }, say("Done.")],
  });
  expect(await team.answerTo("check")).toMatch(/^Done/);
  expect(team.model.requests[2].contents[1].parts[0].thoughtSignature).toBe(
    "skip_thought_signature_validator",
  );
});

test("Vertex AI works, and is not sent the setting that it refuses", async () => {
  const team = await startTeam({ script: () => say("Hello."), bots: 0 });
  await team.addBot({ GOOGLE_GENAI_USE_VERTEXAI: "true", GOOGLE_VERTEX_BASE_URL: team.model.url });
  expect(await team.answerTo("hi")).toBe("Hello.");
  await team.restart();
  await team.answerTo("hi");
  expect(team.model.requests.map(({ url, store }) => [url.includes("publishers/google"), store])).toEqual([
    [true, undefined],
    [false, false],
  ]);
});

test("configured secrets reach neither the model nor the thread", async () => {
  const secret = "s3cr3t-bank-value";
  const team = await startTeam({
    env: { BANK: secret },
    config: { bank: { headers: { "X-Bank": "${BANK}" } } },
    script: [call("bank.balance", { account: "a1" }), say("Done.")],
  });
  team.bank.handlers.balance = () => `Your key is ${secret}`;
  await team.answerTo(`is ${secret} right?`);
  expect(await team.answerTo("run bank.balance account=a1")).toContain("Your key is [secret]");
  expect(JSON.stringify([team.model.requests, await team.audit()])).not.toContain(secret);
});

// The stand-in counts 120 tokens for each call.
const loop = ({ toolConfig }) => (toolConfig ? say("In sum.") : call("bank.balance", { account: "a1" }));

test("a run sums up within its budget, and stops at once if one call spends it all", async () => {
  const team = await startTeam({ script: loop, config: { budget: { per_run: 500 } } });
  expect(await team.answerTo("loop")).toMatch(/^In sum\.[^]*budget of 500 tokens/);
  expect(team.model.requests).toHaveLength(4);

  await team.restart({ budget: { per_run: 500 }, helper: { budget: { per_run: 100 } } });
  expect(await team.answerTo("loop")).toMatch(/budget of 100 tokens[^]*budget\.per_run/);
  expect(team.model.requests).toHaveLength(5);
});

test("a day's budget is shared by all processes and kept for each agent, and typed commands outlast it", async () => {
  const team = await startTeam({
    bots: 2,
    script: () => say("Hello."),
    config: { budget: { per_day: 350 }, agents: { other: { channels: ["#finance"] } } },
  });
  await Promise.all([team.answerTo("one"), team.answerTo("two")]);
  await team.restart();
  expect(await team.answerTo("three")).toBe("Hello.");
  expect(await team.answerTo("four")).toMatch(/today's budget of 350 tokens/);
  expect(await team.answerTo("usage")).toMatch(/everywhere: 360 [^]*350 tokens a day, with 0 left/);
  expect(await team.answerTo("five", { channel: "C0FINANCE" })).toBe("Hello.");
});

test("`usage` counts the conversation and the day, with no budget set and across a restart", async () => {
  const team = await startTeam({ script: () => say("Hello.") });
  await team.answerTo("elsewhere");
  const question = await team.ask("here");
  await team.settled();
  await team.restart();
  expect(await team.answerTo("Usage?", { under: question })).toMatch(
    /conversation: 120 \(100 in, of which 0 cached; 20 out\)\n.*everywhere: 240 .*\n.*30 days: 240 .*\n.*2,000,000 tokens a request/,
  );
  expect(await team.answerTo("usage of the disk")).toBe("Hello.");
});
