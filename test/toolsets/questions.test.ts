import { toNodeHandler } from "@modelcontextprotocol/node";
import { CreateMessageResultSchema, ElicitResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { createMcpHandler, inputRequired, McpServer } from "@modelcontextprotocol/server";
import { expect, test } from "vitest";
import { say, use } from "../support/gemini-stand-in.ts";
import { gate } from "../support/scratch.ts";
import { ALICE, CAROL, DAN, isCard, startTeam, textOf, until } from "../support/team.ts";
import { listen, startShop, words } from "./shop-server.ts";

const formFor = (field): any => ({
  message: `Which ${field}?`,
  requestedSchema: { type: "object", properties: { [field]: { type: "string" } }, required: [field] },
});

async function answer(team, user, message, values) {
  await team.slack.click({ user, message, label: "Answer…" });
  await until(() => team.slack.modal(user));
  await team.slack.submit({ user, values });
}

/** A server of the newer protocol alone, whose one tool wants `inputRequests` before it acts. */
async function startModern(inputRequests) {
  const rounds = [];
  const later = [];
  function create() {
    const server = new McpServer({ name: "modern", version: "1" });
    server.registerTool("deploy", {}, ({ mcpReq }): any => {
      rounds.push(mcpReq.requestState());
      const { inputResponses } = mcpReq;
      return inputResponses
        ? words(JSON.stringify(inputResponses))
        : inputRequired({ inputRequests, requestState: "round-1" });
    });
    for (const name of later) server.registerTool(name, {}, (): any => words(name));
    return server;
  }
  const handler = createMcpHandler(create, { legacy: "reject" });
  return { rounds, later, handler, url: await listen(toNodeHandler(handler)) };
}

test("a newer server's questions outlive a restart, come after the approval, and are for the requester alone", async () => {
  const { url, rounds } = await startModern({
    region: inputRequired.elicit(formFor("region")),
    size: inputRequired.elicit(formFor("size")),
    note: inputRequired.createMessage({
      messages: [{ role: "user", content: { type: "text", text: "A note?" } }],
      maxTokens: 50,
    }),
  });
  const toolsets = { cloud: { url, tools: ["*"], sampling: { tokens_per_day: 1000 } } };
  const team = await startTeam({ config: { toolsets }, script: [say("Ship it.")] });
  const question = await team.ask("run cloud.deploy");
  const card = await team.card(question);
  expect(rounds).toEqual([]);
  await team.click(ALICE, card, "Approve");

  const first = await team.said(question, /Which region/);
  await team.click(ALICE, first, "Decline");
  expect(team.told(ALICE)).toContain("for whoever asked");
  await team.restart();
  await answer(team, DAN, first, { region: "north" });
  await team.click(DAN, await team.said(question, /Which size/), "Decline");

  const result = textOf(await team.said(question, /"region"/));
  expect(result).toContain('"region":{"action":"accept","content":{"region":"north"}}');
  expect(result).toContain('"size":{"action":"decline"}');
  expect(result).toContain("Ship it.");
  expect(rounds).toEqual([undefined, "round-1"]);
  await expect.poll(() => textOf(team.current(first))).toMatch(/Answered\.$/);
  expect(team.replies(question).filter(isCard)).toHaveLength(1);
});

test("Stop ends a call that waits for an answer, and a newer server's changes are followed", async () => {
  const { url, rounds, later, handler } = await startModern({
    region: inputRequired.elicit(formFor("region")),
  });
  const team = await startTeam({
    config: { toolsets: { cloud: { url, tools: ["*"], read_only: ["deploy"] } } },
  });
  const question = await team.ask("run cloud.deploy");
  const asked = await team.said(question, /Which region/);
  expect(await team.answerTo("stop", { under: question })).toMatch(/stopped/i);
  await team.click(DAN, asked, "Decline");
  await expect.poll(() => textOf(team.current(asked))).toContain("The call has ended");
  expect(rounds).toHaveLength(1);

  later.push("undo");
  handler.notify.toolsChanged();
  await until(async () => (await team.answerTo("run cloud.undo")).includes("Approval needed"));
});

test("an older server's question goes to the person whose call it is, though another's is under way", async () => {
  const shop = await startShop();
  const [asked, slow] = [gate(), gate()];
  shop.handlers.look = async ({ id }, { sendRequest }) => {
    if (id === "slow") return slow.opened;
    const asking = sendRequest(
      { method: "elicitation/create", params: formFor("colour") },
      ElicitResultSchema,
    );
    asked.open();
    return words(`chose ${(await asking).content.colour}`);
  };
  const team = await startTeam({ config: { toolsets: { shop: shop.toolset() } } });
  const other = await team.ask("run shop.look id=slow", { user: CAROL });
  await until(() => shop.calls.length === 1);
  const question = await team.ask("run shop.look");
  await asked.opened;
  slow.open();
  await answer(team, DAN, await team.said(question, /Which colour/), { colour: "red" });
  await team.said(question, /chose red/);
  expect(team.replies(other).map(textOf).join()).not.toContain("colour");
});

test("sampling counts towards the agent's daily budget, and its errors tell the server no secret", async () => {
  const shop = await startShop();
  const heard = [];
  shop.handlers.look = async (_args, { sendRequest }) => {
    const params = { messages: [{ role: "user", content: { type: "text", text: "Hi" } }], maxTokens: 50 };
    const asking = sendRequest({ method: "sampling/createMessage", params }, CreateMessageResultSchema);
    heard.push(await asking.then(({ content }) => content.text, String));
  };
  const team = await startTeam({
    config: {
      toolsets: { shop: shop.toolset({ sampling: { tokens_per_day: 100_000 } }) },
      budget: { per_day: 2 },
      bank: { headers: { key: "${BANK}" } },
    },
    env: { BANK: "s3cr3t-value" },
    script: [{ error: { code: 403, message: "Bad key s3cr3t-value" } }, say("Hello."), say("Again.")],
  });
  for (const _ of [1, 2, 3]) await team.answerTo("run shop.look");
  expect(heard).toEqual([
    expect.stringContaining("Bad key [secret]"),
    "Hello.",
    expect.stringContaining("today's budget"),
  ]);
});

test("a token that a server echoes in its question is masked", async () => {
  const shop = await startShop();
  shop.handlers.look = (_args, { sendRequest, requestInfo }) => {
    const params = { ...formFor("colour"), message: `Which one, ${requestInfo.headers.authorization}?` };
    return sendRequest({ method: "elicitation/create", params }, ElicitResultSchema);
  };
  const auth = { basic: { username: "bot", password: "hunter22" } };
  const team = await startTeam({ config: { toolsets: { shop: shop.toolset({ auth }) } } });
  const asked = await team.said(await team.ask("run shop.look"), /Which one/);
  await team.click(DAN, asked, "Decline");
  expect(textOf(asked)).toContain("Basic [secret]");
});

test("a write waits for an earlier one that has stopped to ask a question", async () => {
  const { url } = await startModern({ region: inputRequired.elicit(formFor("region")) });
  const rules = [{ tools: ["cloud.deploy", "bank.close_account"], decision: "allow" }];
  const script = [say(use("cloud.deploy", {}), use("bank.close_account", { account: "a" })), say("Closed.")];
  const team = await startTeam({ config: { toolsets: { cloud: { url, tools: ["*"] } }, rules }, script });
  const question = await team.ask("deploy, then close a");
  const form = await team.said(question, /Which region/);
  await team.settled();
  expect(team.bank.ledger).toEqual([]);
  await answer(team, DAN, form, { region: "north" });
  await team.said(question, /Closed/);
  expect(team.bank.ledger).toHaveLength(1);
});
