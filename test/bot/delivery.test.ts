import { expect, test } from "vitest";
import { SlackApi } from "../../src/doors/slack/api.ts";
import { call, say, use } from "../support/gemini-stand-in.ts";
import { gate } from "../support/scratch.ts";
import { ALICE, buttonsOf, DAN, isCard, OPS, startTeam, textOf, until } from "../support/team.ts";

const writesTo = (team) =>
  team.slack.calls.map(({ method }) => method).filter((method) => /^(chat|reactions)\./.test(method));

test("an answer that is ready at once costs one post, and no stream", async () => {
  const team = await startTeam({ script: [say("# Title\n\n**Bold** and `code`")] });
  const question = await team.ask("hi");
  await team.settled();
  expect(writesTo(team)).toEqual(["chat.postMessage"]);
  expect(team.replies(question)[0].blocks).toMatchObject([
    { type: "markdown", text: "# Title\n\n**Bold** and `code`" },
  ]);
});

test("slow work shows its tools and its words as they come, and ends as one clean message", async () => {
  const [tool, words] = [gate(), gate<object>()];
  const team = await startTeam({
    script: [
      call("bank.balance", { account: "a1" }),
      say({ text: "Thinking.", thought: true }, "The balance is ", words.opened),
    ],
  });
  team.bank.handlers.balance = () => tool.opened;
  const question = await team.ask("balance?");
  const live = await team.said(question, /bank\.balance/);
  expect(live.stream).toBeDefined();
  expect(buttonsOf(live)).toEqual(["Stop"]);

  tool.open();
  await team.said(question, /The balance is/);
  words.open({ text: "five." });
  await team.settled();
  expect(team.replies(question).map((reply) => [reply.ts, textOf(reply), reply.stream])).toEqual([
    [live.ts, "The balance is five.\nUsed `bank.balance`", undefined],
  ]);
});

test("where Slack allows no stream, an edited message has the Stop button", async () => {
  const words = gate<object>();
  const team = await startTeam({ script: [say(words.opened)] });
  team.slack.fail("chat.startStream", { error: "feature_not_enabled", times: 100 });
  const question = await team.ask("hi");
  expect(buttonsOf(await team.said(question, /Working on it/))).toEqual(["Stop"]);
  words.open({ text: "Hello." });
  await team.settled();
  expect(team.replies(question).map(textOf)).toEqual(["Hello."]);
});

test("a stream that Slack has closed, or that precedes a card, leaves nothing behind", async () => {
  const [first, second] = [gate<object>(), gate<object>()];
  const team = await startTeam({ script: [say(first.opened), say(second.opened)] });
  const question = await team.ask("refund");
  await team.said(question, /Working on it/);
  first.open(use("bank.refund", { account: "a1", amount: 5 }));
  await team.slack.click({ user: ALICE, message: await team.card(question), label: "Approve" });
  await until(() => team.model.requests.length === 2 && team.replies(question).at(-1).stream);
  team.slack.advanceClock(6 * 60_000);
  second.open({ text: "Refunded." });
  await team.settled();
  expect(team.replies(question).map((reply) => isCard(reply) || textOf(reply).split("\n")[0])).toEqual([
    true,
    "Refunded.",
  ]);
});

test("a very long answer arrives whole and in order, with its code exact", async () => {
  const numbered = (count, line) => Array.from({ length: count }, (_, number) => line(number)).join("\n");
  const code = numbered(900, (number) => `  <!x> @here code-${number} &amp;`);
  const table = `| a | b |\n|---|---|\n${numbered(250, (number) => `| row-${number} | 😀 |`)}`;
  const answer = [
    numbered(120, (number) => `## head-${number}\n\n---`),
    `\`\`\`html\n${code}\n\`\`\``,
    table,
    "語".repeat(9000),
    "The end.",
  ].join("\n\n");
  const team = await startTeam({ script: [say(answer)] });
  const whole = await team.answerTo("everything");
  const marks = (text) => text.match(/(head|code|row)-\d+|The end|😀/g);
  expect(marks(whole)).toEqual(marks(answer));
  expect(whole.match(/語/g)).toHaveLength(9000);
  expect(whole).toContain(code);
});

test("nothing that a model or a tool writes pings or unfurls, even when streamed in halves", async () => {
  const hostile = "<!channel> <!subteam^S0SRE> <@U0CAROL> @here @sre ![x](https://example.com/leak?k=1)";
  const rest = gate<object>();
  const team = await startTeam({
    script: [say("Look <!chan", rest.opened), call("bank.refund", { account: hostile, amount: 1 })],
  });
  team.bank.handlers.balance = () => `\`\`\`\n${hostile}`;
  const seen = [];
  team.slack.on("change", ({ message }) => message?.bot_id && seen.push(structuredClone(message)));

  await team.said(await team.ask("hi"), /Look/);
  rest.open({ text: `nel> ${hostile}` });
  await team.settled();
  await team.answerTo("run bank.balance account=a1");
  await team.answerTo("refund");
  expect(new Set(seen.flatMap(({ pings }) => pings))).toEqual(new Set(["U0ALICE", "U0BOB", DAN]));
  expect(seen.filter(({ unfurls }) => unfurls)).toEqual([]);
});

test.each([
  ["took effect", { status: 500, applied: true }],
  ["did not take effect", { status: 500 }],
  ["was rate-limited", { status: 429, retryAfter: 1 }],
])("an answer and a card each appear once after a post that %s", async (_name, fault: any) => {
  const team = await startTeam();
  team.slack.fail("chat.postMessage", { ...fault, times: 1 });
  const card = await team.refundCard();
  await team.settled();
  team.slack.fail("chat.postMessage", { ...fault, times: 1 });
  await team.click(ALICE, card, "Approve");
  expect(team.replies(card).map(textOf)).toEqual([
    expect.stringContaining("Done"),
    expect.stringContaining("refund ok"),
  ]);
});

test("a 429 on one method holds up no other, and the card catches up", async () => {
  const team = await startTeam();
  const card = await team.refundCard();
  await team.settled();
  const lift = team.slack.fail("chat.update", { status: 429, retryAfter: 1, times: 1000 });
  await team.slack.click({ user: ALICE, message: card, label: "Approve" });
  await until(() => team.slack.calls.some(({ method }) => method === "chat.update"));
  await team.said(card, /refund ok/);
  await team.said(await team.ask("help"), /I am/);
  lift();
  await team.settled();
  expect(textOf(team.current(card))).toContain("Done");
});

test("under Slack's real limits, streams give way to reactions and no answer is lost", async () => {
  const words = gate<object>();
  const team = await startTeam({ script: () => say(words.opened), slack: { rateLimits: true } });
  const channels = ["C0GENERAL", OPS, "C0ALERTS", "C0FINANCE", "C0APPROVALS"];
  const questions = await Promise.all(
    Array.from({ length: 40 }, (_, number) => team.ask("hi", { channel: channels[number % 5] })),
  );
  await until(() =>
    questions.every((question) => team.current(question).reactions ?? team.replies(question).length > 0),
  );
  words.open({ text: "Hello." });
  await team.settled();
  expect(questions.map((question) => team.replies(question).map(textOf))).toEqual(
    questions.map(() => ["Hello."]),
  );
  expect(team.slack.calls.filter(({ error }) => error)).toEqual([]);
});

test("after a 429, a person's answer goes before the posts that were waiting", async () => {
  const { slack, playground } = await startTeam({ bots: 0 });
  const api = new SlackApi(playground.env.SLACK_BOT_TOKEN, playground.env.SLACK_API_URL, console);
  const post = (priority, signal = new AbortController().signal, channel = OPS) =>
    api.post({ channel, text: priority }, { priority, signal });
  api.rateLimits.block("chat.postMessage", OPS, 100);
  const leaving = new AbortController();
  const pointer = post("background", leaving.signal);
  const others = [post("normal"), post("urgent")];
  await post("background", undefined, "C0GENERAL");
  await Promise.all(others);
  leaving.abort();
  await expect(pointer).rejects.toThrow("aborted");
  expect(slack.messages(OPS).map(textOf)).toEqual(["urgent", "normal"]);
});

test("a storm's posts are paced before any 429, and an answer does not wait behind them", async () => {
  const { slack, playground } = await startTeam({ bots: 0, slack: { rateLimits: true } });
  const api = new SlackApi(playground.env.SLACK_BOT_TOKEN, playground.env.SLACK_API_URL, console);
  const leaving = new AbortController();
  const post = (priority) =>
    api.post({ channel: OPS, text: priority }, { priority, signal: AbortSignal.any([leaving.signal]) });
  const storm = Promise.allSettled(Array.from({ length: 30 }, () => post("normal")));
  await until(() => slack.messages(OPS).length > 5);
  await post("urgent");
  leaving.abort();
  await storm;
  expect(slack.messages(OPS).length).toBeLessThan(30);
  expect(slack.calls.filter(({ error }) => error)).toEqual([]);
});

test("blocks that Slack refuses are sent again without formatting", async () => {
  const team = await startTeam({ script: [say("**Hello**")] });
  team.allowRefusals = true;
  team.slack.fail("chat.postMessage", { error: "invalid_blocks", times: 1 });
  expect(await team.answerTo("hi")).toBe("**Hello**");
});

test("a result too long for messages comes as a file", async () => {
  const team = await startTeam();
  team.bank.handlers.balance = () => "0123456789\n".repeat(50_000);
  const question = await team.ask("run bank.balance account=a1");
  await team.settled();
  const [summary, upload] = team.replies(question);
  expect(textOf(summary)).toContain("550,000 characters");
  expect(team.slack.fileData(upload.files[0].id)).toHaveLength(550_000);
});
