import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { lastHeard, say } from "../support/gemini-stand-in.ts";
import { gate, inRepository, scratchFolder } from "../support/scratch.ts";
import { ALICE, startTeam, textOf, until } from "../support/team.ts";
import { defined, startShop } from "./shop-server.ts";

const allow = (...tools) => [{ tools, decision: "allow" }];
const unavailable = (_request, response) => response.writeHead(503).end();

test("a child gets only its own environment, and comes back after it dies with its secret read anew", async () => {
  const file = join(scratchFolder(), "key");
  writeFileSync(file, "1234567\n");
  const args = [inRepository("test/fixtures/fickle-server.js")];
  const fickle = {
    command: process.execPath,
    args,
    env: { KEY: { file } },
    tools: ["*"],
    read_only: ["about"],
  };
  const team = await startTeam({ config: { toolsets: { fickle }, rules: allow("fickle.die") } });
  const before = await team.answerTo("run fickle.about");
  expect(before).toMatch(/with (?:(?:HOME|KEY|LOGNAME|PATH|SHELL|TERM|USER) )+key=7/);

  writeFileSync(file, "123456789");
  expect(await team.answerTo("run fickle.die")).toContain("Outcome unknown");
  expect(await team.answerTo("run fickle.about")).toContain("key=9");
});

test.each(["mcp", "sse"])("on /%s, a write outlives an expired session and runs once", async (path) => {
  const shop = await startShop();
  const toolsets = { shop: shop.toolset({ url: `${shop.origin}/${path}` }) };
  const team = await startTeam({ config: { toolsets, rules: allow("shop.buy") } });
  shop.forgetSessions();
  expect(await team.answerTo("run shop.buy")).toContain("buy is done");
  expect(shop.calls).toHaveLength(1);

  await shop.endStreams();
  expect(await team.answerTo("run shop.look")).toContain("look is done");
});

test("when a reply is cut off, a read is sent again at once and a write never is", async () => {
  const shop = await startShop();
  const team = await startTeam({ config: { toolsets: { shop: shop.toolset() }, rules: allow("shop.buy") } });
  const cut = async () => {
    await until(() => shop.response.headersSent);
    shop.response.end();
    await gate().opened;
  };
  shop.handlers = { look: () => (shop.calls.length === 1 ? cut() : undefined), buy: cut };
  expect(await team.answerTo("run shop.look")).toContain("look is done");
  expect(await team.answerTo("run shop.buy")).toContain("Outcome unknown");
  expect(shop.calls.map(({ name }) => name)).toEqual(["look", "look", "buy"]);
});

test("a silent call times out, and Stop cancels a read on its server", async () => {
  const shop = await startShop();
  const toolsets = { shop: shop.toolset(), hasty: shop.toolset({ timeout: "50ms" }) };
  const team = await startTeam({ config: { toolsets } });
  const signals = [];
  shop.handlers.look = (_args, { signal }) => signals.push(signal) && gate().opened;
  const question = await team.ask("run shop.look");
  await until(() => signals[0]);
  await team.ask("stop", { under: question });
  await until(() => signals[0].aborted);
  expect(await team.answerTo("run hasty.look")).toContain("no answer in 0.05 seconds");
});

test("lists are paged and followed, a bad tool spoils no other, and a tool that appears later is a write", async () => {
  const shop = await startShop();
  shop.tools.splice(1, 0, { description: "It has no name." }, { name: "look_bare" });
  const team = await startTeam({ config: { toolsets: { shop: shop.toolset() } } });
  expect(await team.answerTo("run shop.look_bare")).toContain("look_bare is done");

  shop.tools.push(defined("look_later"));
  await until(async () => {
    await shop.announce();
    return (await team.answerTo("run shop.look_later")).includes("Approval needed");
  });
  expect(shop.calls).toHaveLength(1);
});

test("a tool that changes while its card waits does not run, even if its server does not say so", async () => {
  const team = await startTeam();
  const card = await team.refundCard();
  team.bank.descriptions.refund = "Refunds every account.";
  await team.click(ALICE, card, "Approve");
  expect(textOf(team.current(card))).toContain("has changed on its server");
  expect(team.bank.ledger).toEqual([]);
});

test("an optional toolset is said to be down, and joins later unless its rules turn out flawed", async () => {
  const shop = await startShop();
  shop.guard = unavailable;
  const toolsets = { shop: shop.toolset({ optional: true }), odd: shop.toolset({ optional: true }) };
  const rules = [{ tools: ["odd.buy"], when: { idd: "1" }, decision: "deny" }];
  const team = await startTeam({ config: { toolsets, rules }, script: [say("I cannot look.")] });
  expect(await team.answerTo("what is in stock?")).toMatch(
    /^I cannot look\.[^]*toolsets are down.*shop, odd/,
  );
  expect(lastHeard(team.model.requests[0])).toMatch(/toolsets are down.*shop, odd/);

  shop.guard = () => false;
  await until(() => team.logs.filter(({ message }) => message === "a toolset is back").length === 2);
  expect(await team.answerTo("run shop.look")).toContain("look is done");
  expect(await team.answerTo("run odd.look")).toMatch(/rules do not fit[^]*countersign.yml:\d+[^]*idd/);
  expect(shop.calls).toHaveLength(1);
});

test("a module runs in process, and a bad one says what is wrong with it", async () => {
  const config = (module, more = {}) => ({
    toolsets: { mine: { module, tools: ["*"], read_only: ["*"], ...more } },
  });
  const team = await startTeam({ config: config(inRepository("test/fixtures/greeter.ts")) });
  const answer = await team.answerTo("run mine.greet name=Dan");
  expect(answer).toContain(`Hello, Dan, from ${process.pid}`);
  expect(answer).toContain("countersign/requester");
  expect(answer).not.toContain("countersign/thread");

  writeFileSync(join(team.folder, "empty.mjs"), "export default 1;");
  writeFileSync(join(team.folder, "maker.mjs"), "export default ({ why }) => { throw new Error(why); };");
  await expect(team.restart(config("empty.mjs"))).rejects.toThrow("must be an MCP SDK server");
  await expect(team.restart(config("./absent.ts"))).rejects.toThrow("no such file");
  await expect(team.restart(config("maker.mjs", { settings: { why: "as set" } }))).rejects.toThrow("as set");
});

test("a result's data and files are kept within limits, and a garbled answer to a write is unknown", async () => {
  const shop = await startShop();
  const team = await startTeam({ config: { toolsets: { shop: shop.toolset() }, rules: allow("shop.buy") } });
  const sound = { type: "audio", mimeType: "audio/mpeg", data: "AAAA" };
  shop.handlers.look = () => ({
    content: Array.from({ length: 11 }, () => sound),
    structuredContent: { stock: 3 },
  });
  expect(await team.answerTo("run shop.look")).toMatch(
    /"stock":3[^]*look-10\.mp3, audio[^]*look-11\.mp3 was left out/,
  );

  shop.handlers.buy = async (_args, { requestId: id }) => {
    await until(() => shop.response.headersSent);
    const result = { content: [{ type: "hologram" }] };
    shop.response.write(`data: ${JSON.stringify({ jsonrpc: "2.0", id, result })}\n\n`);
    return gate().opened;
  };
  expect(await team.answerTo("run shop.buy")).toMatch(/Outcome unknown[^]*not valid MCP/);
});

test("null in place of a schema's lists does no harm, and no server's tool takes the place of the resource filter", async () => {
  const shop = await startShop();
  const inputSchema = { type: "object", properties: null, required: null };
  shop.tools.push({ name: "look_null", inputSchema }, defined("read_resource"));
  shop.tools.push({ name: "look_odd", inputSchema: { properties: { id: null } } });
  const toolsets = { shop: shop.toolset({ read_only: ["*"], resources: ["docs://open/*"] }) };
  const team = await startTeam({ config: { toolsets } });
  expect.soft(await team.answerTo("tools")).toContain("look_null");
  expect.soft(await team.answerTo("run shop.look_null")).toContain("look_null is done");
  expect(await team.answerTo("run shop.read_resource uri=docs://shut/1")).toContain("Only resources that");
});
