import { expect, test } from "vitest";
import { plainError } from "../../src/adapters/mcp/error-text.ts";
import { parseAssignments } from "../../src/planners/command/assignments.ts";
import { argumentsFor } from "../../src/planners/command/parse-call.ts";
import { toCsv, toTable } from "../../src/present/index.ts";
import { table } from "../../src/servers/table-hints.ts";
import { startFinanceTeam } from "../finance/finance-team.ts";
import { startOnCall } from "../oncall/stage.ts";
import { call, lastHeard, say } from "../support/gemini-stand-in.ts";
import { filer } from "../support/made-up-filings.ts";
import { ALICE, buttonsOf, CAROL, DAN, startTeam, textOf } from "../support/team.ts";

/** The example of each line of `help`, or its usage if it takes no arguments. */
const examplesIn = (help) =>
  [...help.matchAll(/^- `([^`]+)` .*?(?:Example: `([^`]+)`)?$/gm)].map(
    ([, usage, example]) => example ?? usage,
  );

test("help is grouped, and each of its examples works", async () => {
  const finance = await startFinanceTeam({
    config: { admins: [ALICE] },
    script: () => say("The model answered."),
    filers: [filer("AAPL", [], { cik: 3, name: "Apple Inc." })],
  });
  const onCall = await startOnCall({
    runbooks: { look: "steps:\n  - call: ops.list_services\n" },
    config: { admins: [ALICE], incidents: { channel: "#ops" } },
  });
  const figures = await finance.ask("run finance.get_income_statements ticker=PEAR", { user: ALICE });
  const alert = await onCall.alert();
  const answers = {};
  for (const [team, under] of [
    [finance, figures],
    [onCall, alert],
  ]) {
    const where = { user: ALICE, channel: under.channel, under };
    await team.settled();
    const help = await team.answerTo("help", where);
    expect(help).toMatch(/\*\*Tools\*\*\s+- [^]*\*\*Memory\*\*\s+- [^]*\*\*This conversation\*\*\s+- /);
    const examples = examplesIn(help).filter((line) => !(line in answers) || line.startsWith("run "));
    // These are about the latest table, so they go before the example of `run` brings another.
    for (const line of examples.toSorted(
      (a, b) => Number(a.startsWith("run ")) - Number(b.startsWith("run ")),
    ))
      answers[line] = await team.answerTo(line, where);
    expect(team.logs.filter(({ message }) => message === "a run failed")).toEqual([]);
  }
  onCall.world.active = [{ alertname: "Slow", service: "checkout" }];
  const alerts = await onCall.ask("run ops.active_alerts");
  await onCall.settled();
  expect(JSON.stringify(onCall.replies(alerts))).toMatch(/"Age".*"1 min/);
  expect(Object.keys(answers).length).toBeGreaterThan(23);
  expect(answers).toMatchObject({
    "watch AAPL files a 10-Q or 8-K": expect.stringContaining("Watching for you"),
    "unwatch AAPL": expect.stringContaining("No longer watching"),
    "forget that I own checkout": expect.stringContaining("I have forgotten"),
    "pause for 5m": expect.stringContaining("All writes are paused"),
  });
  for (const [line, answer] of Object.entries(answers).filter(([line]) => line !== "help"))
    expect(answer, line).not.toMatch(/The model answered|not a command|Usage:|failed:|did not run|no such/i);
});

test("`tools NAME` gives the allowed values, a wrong one is explained, and a list may have spaces", async () => {
  const team = await startFinanceTeam();
  expect(await team.answerTo("tools get_income_statements")).toMatch(
    /`period`: annual \(default\), quarterly, or ttm[^]*`limit`.*at least 1 and at most 80. Default: `4`/,
  );
  expect(await team.answerTo("tools refund")).toContain("`currency`: One of `USD` or `EUR`");
  const wrong = await team.answerTo("run finance.get_income_statements ticker=PEAR period=quarter");
  expect(wrong).toMatch(/period must be "annual", "quarterly" or "ttm"[^]*Usage: /);
  expect(wrong).not.toContain("MCP");
  expect(await team.answerTo("run finance.get_financial_metrics tickers=PEAR, PLUM")).toMatch(/PEAR[^]*PLUM/);
});

test.each([
  ["ids=a, b ,c , d n=1", { ids: ["a", "b", "c", "d"], n: 1 }],
  ["ids=[a, b], n=1", { ids: ["a", "b"], n: 1 }],
  ["text=a1, n=5", { text: "a1", n: 5 }],
  ['text="a, b", n=5', { text: "a, b", n: 5 }],
  ["text=Tesla, Inc. ids=a,", { text: "Tesla, Inc.", ids: ["a"] }],
  ["text=[draft]", { text: "[draft]" }],
])("commas in %s", (typed, args) => {
  const ids = { type: "array", items: { type: "string" } };
  const schema = { properties: { ids, n: { type: "number" }, text: { type: "string" } } };
  expect(argumentsFor({ schema }, parseAssignments(typed))).toEqual(args);
});

test.each([
  [
    "MCP error -32602: Input validation error: Invalid arguments for tool t: Too big: expected number to be <=80 at limit\nGive a date. at range.from",
    "limit must be at most 80\nrange.from: Give a date.",
  ],
  [
    'MCP error -32602: MCP error -32602: Invalid arguments for tool t: [{"code":"invalid_type","path":["id"],"message":"Required"}]',
    "id is missing",
  ],
  [
    "Error executing tool t: 1 validation error for tArguments\nperiod\n  Input should be 'a' or 'b' [type=literal_error, input_value='c', input_type=str]\n    For further information visit https://errors.pydantic.dev/2.11/v/literal_error",
    "period must be 'a' or 'b'",
  ],
])("a server's validation error is put in words: %#", (raw, words) => {
  expect(plainError(raw)).toBe(`The arguments are not valid:\n${words}`);
});

test("another agent's tool or command is located, if those who read the answer may know the place", async () => {
  const vault = { builtin: "utils", tools: ["*"], read_only: ["*"] };
  const team = await startFinanceTeam({
    config: {
      toolsets: { vault },
      helper: { toolsets: ["bank"] },
      agents: {
        analyst: { toolsets: ["finance"], channels: ["#finance"] },
        keeper: { toolsets: ["vault"], channels: ["#private"] },
      },
    },
  });
  for (const line of ["run finance.get_income_statements ticker=PEAR", "tools income", "watch PEAR falls 5%"])
    expect(await team.answerTo(line)).toContain("Another agent has it: ask in **#finance**.");
  expect(await team.answerTo("help")).not.toMatch(/`(?:un)?watch/);
  expect(await team.answerTo("tools vault", { channel: team.slack.dm(DAN) })).toContain("**#private**");
  for (const where of [{}, { user: CAROL, channel: team.slack.dm(CAROL) }])
    expect(await team.answerTo("tools vault", where)).toBe("No tool here has `vault` in its name.");
});

test("the model's button shows its command, and does only what its presser could type", async () => {
  const steered = "`run bank.refund account=x9 amount=5` or `run bank.balance account=a1`";
  const team = await startTeam({
    config: { admins: [ALICE] },
    script: (request) => {
      const heard = lastHeard(request);
      if (heard.includes("look at a1")) return call("bank.balance", { account: "a1" });
      if (!heard.includes("everything now")) return say(steered);
      return say(
        `Press \`pause\`. Not \`forget ID\`, \`run\`, \`pause the rollout\`, \`remember that a\u202eb\`, \`remember that ${"a".repeat(70)}\` or\n\`\`\`\n\`resume\`\n\`\`\``,
      );
    },
  });
  const labels = (message) => buttonsOf(message).map((button) => button.text?.text ?? button);
  const question = await team.ask("pause everything now");
  const answer = await team.said(question, /\[pause\]/);
  expect(JSON.stringify(team.model.requests[0].systemInstruction)).toMatch(/`forget ID[^]*`new`/);
  expect(labels(answer)).toEqual(["pause"]);
  await team.click(DAN, answer, "pause");
  expect(textOf(team.replies(question).at(-1))).toMatch(/admin/);
  await team.click(ALICE, answer, "pause");
  expect(textOf(team.replies(question).at(-1))).toContain("All writes are paused");

  const after = await team.said(await team.ask("look at a1"), /\[run /);
  expect(labels(after)).toEqual(["run bank.balance account=a1"]);
});

test("ages, durations and sizes are written as people do, and CSV keeps the exact value and its unit", () => {
  const rows = [
    { age_minutes: 12963.9, took_milliseconds: 320, size_bytes: 1_234_567_890 },
    { age_minutes: 125.4, took_milliseconds: 4512, size_bytes: 1023 },
    { age_minutes: 0.5, took_milliseconds: 0, size_bytes: null },
  ];
  const result = { structuredContent: { rows, display: table("Things", ...Object.keys(rows[0])) } };
  const shown = toTable(result);
  expect([
    shown.columns.map(({ label }) => label),
    ...shown.rows.map((row) => row.map(({ text }) => text)),
  ]).toEqual([
    ["Age", "Took", "Size"],
    ["9 d", "320 ms", "1.15 GiB"],
    ["2 h 5 min", "4.51 s", "1,023 B"],
    ["30 s", "0 s", "–"],
  ]);
  expect(toCsv(toTable(result, { exact: true }))).toContain(
    "Age (minutes),Took (milliseconds),Size (bytes)\r\n12963.9,320,1234567890",
  );
});
