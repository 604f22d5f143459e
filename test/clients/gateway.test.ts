import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, onTestFinished, test } from "vitest";
import { loadConfig } from "../../src/app/config/load.ts";
import { digest } from "../../src/core/ids.ts";
import { serveTools } from "../support/listed-tools.ts";
import { gate, inRepository } from "../support/scratch.ts";
import { ALICE, BOB, DAN, OPS, startTeam, textOf, until } from "../support/team.ts";
import { EDITOR, lateClock, mcpClient, OTHER, post, startWithClients, withToken } from "./support.ts";

const REFUND = { account: "a1", amount: 5 };

test("both doors check the token, the host, the origin and the body", async () => {
  const { url } = await startWithClients({
    env: { PUBLIC_URL: "https://bot.example.com", ALLOWED_HOSTS: "Bot.internal:80, x" },
  });
  const ping = { method: "ping" };
  for (const door of [`${url}/mcp`, `${url}/a2a`]) {
    const cases: [number, any, object?][] = [
      [401, ping, { authorization: "" }],
      [401, ping, { authorization: `Bearer ${EDITOR}x` }],
      [200, ping, { authorization: `bearer  ${EDITOR}` }],
      [403, ping, { host: "elsewhere.example.com" }],
      [403, ping, { origin: "https://elsewhere.example.com" }],
      [200, ping, { host: "bot.example.com", origin: "https://bot.example.com" }],
      [200, ping, { host: "bot.internal:3000" }],
      [415, ping, { "content-type": "text/plain" }],
      [400, "{"],
      [400, "[".repeat(5000) + "]".repeat(5000)],
      [413, "", { "content-length": 2_000_000 }],
      [413, " ".repeat(1_000_001), { "transfer-encoding": "chunked" }],
    ];
    const statuses = await Promise.all(
      cases.map(async ([, body, headers]) => (await post(door, body, headers)).status),
    );
    expect(statuses).toEqual(cases.map(([status]) => status));
  }
  expect((await fetch(`${url}/mcp`)).status).toBe(401);
});

test("the doors are shut unless configured, and a faulty client is a start-up error", async () => {
  const team = await startTeam({ bots: 0 });
  const { url } = await team.addBot({ PORT: "0" });
  expect([(await post(`${url}/mcp`, {})).status, (await post(`${url}/a2a`, {})).status]).toEqual([404, 404]);

  const editor = { token: EDITOR, agent: "helper", channel: OPS, owner: DAN };
  for (const [config, error] of [
    [{ clients: { editor: { ...editor, token: "" } } }, /clients.editor.token: A token needs 8/],
    [{ clients: { editor: { ...editor, agent: "helpr" } } }, /no agent "helpr". Did you mean `helper`/],
    [{ clients: { editor, twin: editor } }, /"editor" has the same token/],
    [{ clients: { editor }, rules: [{ tools: "bank.*", requesters: "client:edtor" }] }, /no client "edtor"/],
  ] as const) {
    team.configure(config);
    expect(() => loadConfig(team.file, {})).toThrow(error);
  }
});

test("a client sees the agent's tools, and its reads pass the gate without a word in Slack", async () => {
  const rules = [
    {
      tools: "bank.close_account",
      requesters: "client:editor",
      decision: "deny",
      reason: "Not from an editor.",
    },
  ];
  const { team, url } = await startWithClients({
    config: { rules },
    editor: { doors: "MCP", limit: { max: 4, per: "1h" } },
  });
  const client = await mcpClient(url);
  expect(
    (await client.listTools()).tools.map(({ name, annotations }) => [name, annotations.readOnlyHint]),
  ).toEqual([
    ["bank__balance", true],
    ["bank__close_account", false],
    ["bank__refund", false],
    ["wait_for_call", true],
  ]);
  team.bank.handlers.balance = () => "9".repeat(50_000);
  expect((await client.call("bank__balance", { account: "a1" })).text).toHaveLength(50_000);
  for (const [name, args, why] of [
    ["bank__unlisted", {}, /no tool `bank.unlisted`/],
    ["bank__refund", { account: "a1" }, /`amount` is missing/],
    ["bank__close_account", { account: "a1" }, /Not run.*Not from an editor/],
    ["bank__balance", { account: "a1" }, /rate limit of 4 in 1 hour/],
  ] as const)
    expect(await client.call(name, args)).toMatchObject({ isError: true, text: expect.stringMatching(why) });

  expect((await (await mcpClient(url, OTHER)).call("bank.balance", { account: "a2" })).isError).toBe(false);
  expect((await post(`${url}/a2a`, {})).status).toBe(401);
  await team.settled();
  expect(team.slack.messages(OPS)).toEqual([]);
  const calls = (await team.audit()).filter(({ type }) => type === "call");
  expect(calls.map(({ actor }) => actor)).toEqual(["client:editor", "client:other"]);
});

test("a gated call waits for its card, which its owner cannot approve, on any replica", async () => {
  const rules = [{ tools: "bank.refund", approvers: [DAN, BOB], self_approval: false }];
  const { team, card, cards, url } = await startWithClients({ config: { rules } });
  const [near, far] = [await mcpClient(url), await mcpClient((await team.addBot({}, "ingress")).url)];
  const notes = [];
  const _meta = { "countersign/approvers": [BOB], "countersign/requester": { kind: "person", id: BOB } };
  const first = near.callTool({ name: "bank__refund", arguments: REFUND, _meta });
  expect(textOf(await card())).toMatch(/the client `editor`[^]*even if the client has left/);
  const second = far.call(
    "bank__refund",
    { currency: "USD", ...REFUND },
    { onprogress: ({ message }) => notes.push(message) },
  );
  await until(() => notes.length > 0);
  expect(notes).toEqual(["Waiting for a person to approve bank.refund in Slack."]);

  await team.click(DAN, await card(), "Approve");
  expect(team.bank.calls("refund")).toEqual([]);
  await team.click(BOB, await card(), "Approve");
  expect([(await first).content[0].text, (await second).text]).toEqual([
    "refund ok for a1",
    "refund ok for a1",
  ]);
  expect([cards().length, team.bank.calls("refund").length]).toEqual([1, 1]);
});

test("a pending call outlives a restart, and a repeat joins it until its result is collected", async () => {
  const { team, card, cards, url } = await startWithClients({ editor: { wait: "50ms" } });
  const before = await mcpClient(url);
  const [pending, repeat] = await Promise.all([1, 2].map(() => before.call("bank__refund", REFUND)));
  const { id } = pending.structuredContent;
  expect(pending.text).toMatch(/^Pending, not run.*wait_for_call/);
  expect([pending.isError, repeat.structuredContent.id]).toEqual([undefined, id]);
  await card();

  const bot = await team.restart();
  const client = await mcpClient(bot.url);
  expect((await (await mcpClient(bot.url, OTHER)).call("wait_for_call", { id })).text).toMatch(
    /no call with that/,
  );
  const slow = gate();
  team.bank.handlers.refund = () => slow.opened;
  await team.slack.click({ user: ALICE, message: await card(), label: "Approve" });
  await until(() => team.bank.calls("refund").length);
  expect((await client.call("wait_for_call", { id })).text).toMatch(/^Still running/);
  slow.open();
  await team.settled();

  expect((await client.call("bank__refund", REFUND)).text).toMatch(
    /^refund ok for a1\nThis is the result of the call made earlier/,
  );
  expect([cards().length, team.bank.calls("refund").length]).toEqual([1, 1]);
  const next = (await client.call("bank__refund", REFUND)).structuredContent.id;
  await team.click(ALICE, await card(1), "Deny");
  expect(await client.call("wait_for_call", { id: next })).toMatchObject({
    isError: true,
    text: expect.stringMatching(/^Not run. Alice.* denied it/),
  });
  expect((await client.call("wait_for_call", { id })).text).toMatch(/^refund ok/);
});

test("a result that goes to a client that gave up is not counted as collected", async () => {
  const { team, card, cards, url } = await startWithClients();
  const client = await mcpClient(url);
  const leaving = new AbortController();
  const abandoned = client.call("bank__refund", REFUND, { signal: leaving.signal }).catch(() => {});
  await card();
  leaving.abort();
  await abandoned;
  await until(async () => (await team.redis.client.keys("*gateway-gave-up*")).length);
  await team.click(ALICE, await card(), "Approve");

  expect((await client.call("bank__refund", REFUND)).text).toMatch(/^refund ok/);
  expect([cards().length, team.bank.calls("refund").length]).toEqual([1, 1]);
});

test("a write that nobody collected does not answer for the same call made later", async () => {
  const setBack = lateClock();
  setBack(6 * 60_000);
  const { team, card, cards, url } = await startWithClients({ editor: { wait: "50ms" } });
  const client = await mcpClient(url);
  const { id } = (await client.call("bank__refund", REFUND)).structuredContent;
  await team.click(ALICE, await card(), "Approve");

  setBack(0);
  const again = await Promise.all([1, 2].map(() => client.call("bank__refund", REFUND)));
  expect(again[0].text).toMatch(/^Pending, not run/);
  expect(again[1].structuredContent.id).toBe(again[0].structuredContent.id);
  expect((await client.call("wait_for_call", { id })).text).toMatch(/^refund ok[^]*not run again/);
  await team.click(ALICE, await card(1), "Approve");
  expect([cards().length, team.bank.calls("refund").length]).toEqual([2, 2]);
});

test("only a rule that names clients lets one write unasked, and a lost write is reported as unknown", async () => {
  const rules = [
    { tools: "bank.refund", decision: "allow", requesters: "client:other" },
    { tools: "bank.close_account", decision: "allow" },
  ];
  const { team, url, card } = await startWithClients({ config: { rules } });
  const client = await mcpClient(url, OTHER);
  for (const _ of [1, 2])
    expect((await client.call("bank__refund", REFUND)).text).toBe(
      "refund ok for a1\nRan without asking: `bank.refund` once, under rule 1",
    );
  expect(team.bank.calls("refund")).toHaveLength(2);

  team.bank.handlers.close_account = (_args, connection) => connection.drop();
  const lost = client.call("bank__close_account", { account: "a1" });
  await team.click(ALICE, await card(), "Approve");
  expect(await lost).toMatchObject({ isError: true, text: expect.stringMatching(/^Outcome unknown/) });
});

test("a client of the newest protocol falls back, and gets a tool's image", async () => {
  const toolsets = {
    own: { module: inRepository("test/fixtures/conformance-tools.ts"), tools: "*", read_only: "*" },
  };
  const { url } = await startWithClients({ config: { toolsets } });
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode: "auto" } });
  await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", url), { fetch: withToken(EDITOR) }));
  const { content } = await client
    .callTool({ name: "own__test_image_content" })
    .finally(() => client.close());
  expect(content).toContainEqual(expect.objectContaining({ type: "image", mimeType: "image/png" }));
});

test("a repeat joins its call even on a replica that cannot reach the tool's server", async () => {
  const { team, card, cards, clients, url } = await startWithClients({ editor: { wait: "50ms" } });
  team.configure({ clients, bank: { url: `${url}/none`, optional: true } });
  const client = await mcpClient((await team.addBot({}, "ingress")).url);
  const first = await client.call("bank__refund", REFUND);
  await card();
  expect((await client.call("bank__refund", REFUND)).structuredContent).toEqual(first.structuredContent);
  await team.settled();
  expect(cards()).toHaveLength(1);
});

test.for([0, 1])(
  "a repeat that leaves out a default joins across replicas, of which only one knows the tool (first: %i)",
  async (first) => {
    const { team, card, cards, clients, url } = await startWithClients({ editor: { wait: "50ms" } });
    team.configure({ clients, bank: { url: `${url}/none`, optional: true } });
    const both = [await mcpClient(url), await mcpClient((await team.addBot({}, "ingress")).url)];
    const refund = async (nth) => both[nth].call("bank__refund", REFUND);
    const { id } = (await refund(first)).structuredContent;
    expect((await refund(1 - first)).structuredContent.id).toBe(id);

    await team.click(ALICE, await card(), "Approve");
    expect((await refund(1 - first)).text).toMatch(/^refund ok/);
    expect([cards().length, team.bank.calls("refund").length]).toEqual([1, 1]);
    // Once the result is collected, the same call is a new one.
    const next = await until(async () => (await refund(first)).structuredContent?.id);
    expect(next).not.toBe(id);
  },
);

test("tools whose names would clash each get one of their own", async () => {
  const names = ["b c", `b_c_${digest("a.b c").slice(0, 8)}`];
  const server = await serveTools(names.map((name) => ({ name })));
  onTestFinished(server.close);
  const config = { toolsets: { a: server.toolset }, helper: { toolsets: ["a"] } };
  const { url } = await startWithClients({ config });
  const client = await mcpClient(url);
  const { tools } = await client.listTools();
  const results = await Promise.all(tools.slice(0, 2).map(({ name }) => client.call(name)));
  expect(results.map(({ text }) => text)).toEqual(names.map((name) => `${name} ran`));
});
