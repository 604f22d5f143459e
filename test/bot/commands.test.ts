import { expect, test } from "vitest";
import { lastHeard, say } from "../support/gemini-stand-in.ts";
import { ALICE, DAN, isCard, OPS, startTeam, textOf } from "../support/team.ts";

const ALLOW = { rules: [{ tools: ["bank.refund"], decision: "allow" }] };

test("a command means the same however people and Slack have typed it", async () => {
  const team = await startTeam({ config: ALLOW });
  const cases = [
    ['run bank.refund account="b c.txt" amount=5', { account: "b c.txt", amount: 5 }],
    [
      "Run Bank.Refund Account=“b c.txt”  amount = 5.50 currency=eur",
      { account: "b c.txt", amount: 5.5, currency: "EUR" },
    ],
    ['run bank.refund account=‘Bob’s notes.md’ amount="5"', { account: "Bob’s notes.md", amount: 5 }],
    [
      "run\u00a0bank.refund\naccount=007\r\n\r\n—amount=-1e3 note=",
      { account: "007", amount: -1000, note: "" },
    ],
    ["— `run` *bank.refund* amount=\u22125 account=“a b”.\u200b", { account: "a b", amount: -5 }],
    ["*run bank.refund amount=5 account=a1*", { account: "a1", amount: 5 }],
    ["_run bank.refund amount=5 account=a_1_", { account: "a_1", amount: 5 }],
    ["`run bank.refund account=example.com/a amount=5`", { account: "example.com/a", amount: 5 }],
    [
      'run bank.refund account=a@example.com amount=5 note="<b> & &amp; https://example.com/?a=1&b=2"',
      { account: "a@example.com", amount: 5, note: "<b> & &amp; https://example.com/?a=1&b=2" },
    ],
    [
      'run bank.refund account=true amount=5 note="say \\"hi\\" C:\\temp"',
      { account: "true", amount: 5, note: 'say "hi" C:\\temp' },
    ],
    [
      'run bank.refund account={"a": 1} amount=5 note=```\ntwo\nlines```',
      { account: '{"a": 1}', amount: 5, note: "two\nlines" },
    ],
  ] as const;
  for (const [typed, args] of cases) {
    expect(await team.answerTo(typed)).toContain("refund ok");
    expect(team.bank.ledger.at(-1).args).toEqual({ currency: "USD", ...args });
  }
});

test("a mistake gets its cause, the nearest name and the usage", async () => {
  const team = await startTeam({ config: ALLOW });
  const usage = "Usage: `run bank.refund account=TEXT amount=NUMBER [currency=USD|EUR] [note=TEXT]`";
  const cases = [
    ["run bank.refnd account=a", "Did you mean `bank.refund`?"],
    ["run refund account=a", "Did you mean `bank.refund`?"],
    ["run bank.unlisted", "There is no tool"],
    ["run", "Usage: `run TOOLSET.TOOL key=value …`"],
    ["tols", "Did you mean `tools`?"],
    ["run bank.refund acount=a amount=1", `Did you mean \`account\`?\n\n${usage}`],
    ["run bank.refund account=a", `\`amount\` is missing.\n\n${usage}`],
    ["run bank.refund account=a amount=1,000", "expected number"],
    ["run bank.refund account=a amount=9007199254740993", "too large to send exactly"],
    ["run bank.refund account=a amount=1 currency=GBP", `must be USD or EUR.\n\n${usage}`],
    ["run bank.refund account=a b amount=1", "`b` is not of the form key=value"],
    ['run bank.refund account="a amount=1', "never closed"],
    ["run bank.refund account=a account=b amount=1", "given twice"],
  ];
  for (const [typed, expected] of cases) expect(await team.answerTo(typed)).toContain(expected);
  expect(team.bank.ledger).toEqual([]);
});

test("with no model key the bot says so, and help and tools work", async () => {
  const team = await startTeam();
  expect(team.logs).toContainEqual(
    expect.objectContaining({ message: expect.stringContaining("GOOGLE_API_KEY") }),
  );
  expect(await team.answerTo("what is my balance?")).toMatch(/GOOGLE_API_KEY[^]*run TOOLSET\.TOOL/);
  expect(await team.answerTo("")).toContain("run TOOLSET.TOOL");
  expect(await team.answerTo("tools")).toMatch(
    /bank\.balance account=TEXT` \(read\)[^]*bank\.refund .*write/,
  );
});

test("plain words that start like a command go to the model, which also hears of earlier commands", async () => {
  const team = await startTeam({ script: () => say("Model here.") });
  for (const text of [
    "run the tests for checkout",
    "help me with a refund",
    "tools are broken today",
    "pause the rollout",
    "`run bank.balance account=a1` fails, why?",
    "“pause bank” for 2 days would do what",
  ]) {
    expect(await team.answerTo(text)).toBe("Model here.");
  }
  for (const text of ["`tools`.", "*tools bank*", "“Tools”", "tools *balance*, please!"])
    expect(await team.answerTo(text)).toContain("bank.balance");
  const command = await team.ask("run bank.balance account=a1");
  await team.answerTo("what does that mean?", { under: command });
  expect(lastHeard(team.model.requests.at(-1))).toContain("balance ok for a1");
});

test("the slash command answers help privately, and takes a call through the same gate", async () => {
  const team = await startTeam();
  await team.slack.typeCommand({ user: DAN, channel: OPS, text: "help" });
  await team.settled();
  expect(team.told(DAN)).toContain("run TOOLSET.TOOL");
  expect(team.slack.messages(OPS)).toEqual([]);

  await team.slack.typeCommand({ user: DAN, channel: OPS, text: "run bank.refund account=a1 amount=5" });
  await team.settled();
  await team.click(ALICE, team.slack.messages(OPS).find(isCard), "Approve");
  expect(textOf(team.slack.messages(OPS).at(-1))).toMatch(/refund ok[^]*For <@U0DAN>/);
});

test("in a channel that the bot has not joined, the slash command is answered by direct message", async () => {
  const team = await startTeam();
  await team.slack.typeCommand({
    user: DAN,
    channel: "C0RANDOM",
    text: "run bank.refund account=a1 amount=5",
  });
  await team.settled();
  await team.click(ALICE, team.slack.messages(team.slack.dm(ALICE)).find(isCard), "Approve");
  expect(team.slack.messages(team.slack.dm(DAN)).map(textOf)).toEqual([
    expect.stringContaining("Done"),
    expect.stringContaining("refund ok"),
  ]);
});
