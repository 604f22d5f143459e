import { toNodeHandler } from "@modelcontextprotocol/node";
import { McpError } from "@modelcontextprotocol/sdk/types.js";
import { createMcpHandler, inputRequired, McpServer } from "@modelcontextprotocol/server";
import { expect, test } from "vitest";
import { startTeam } from "../support/team.ts";
import { listen, startShop } from "./shop-server.ts";

const rules = [{ tools: ["shop.buy"], decision: "allow" }];

test("a write is sent once, and is unknown unless its error proves that it did not run", async () => {
  const shop = await startShop();
  const team = await startTeam({ config: { toolsets: { shop: shop.toolset() }, rules } });
  const cases = {
    invalid: [new McpError(-32_602, "No such item"), /failed[^]*No such item/],
    relayed: [new McpError(-32_001, "Request timed out"), /Outcome unknown[^]*Request timed out/],
    crashed: [new Error("Half done"), /Outcome unknown[^]*Half done/],
    nothing: [new McpError(-32_042, "Visit", { elicitations: [] }), /did not finish/],
  };
  shop.handlers.buy = ({ id }) => Promise.reject(cases[id][0]);
  for (const [id, [, said]] of Object.entries(cases))
    expect.soft(await team.answerTo(`run shop.buy id=${id}`)).toMatch(said as RegExp);
  expect(shop.calls.map(({ args }) => args.id)).toEqual(Object.keys(cases));
});

test("a write that is answered 400 is sent again only if that is about its session", async () => {
  const shop = await startShop();
  const team = await startTeam({ config: { toolsets: { shop: shop.toolset() }, rules } });
  const refuseOnce = (why) => {
    shop.guard = ({ method }, response) => {
      if (method !== "POST") return false;
      shop.guard = () => false;
      return response.writeHead(400).end(why);
    };
  };
  await team.answerTo("run shop.look");
  refuseOnce("Bad Request: No valid session ID provided");
  expect(await team.answerTo("run shop.buy id=1")).toContain("buy is done");
  refuseOnce("The receipt could not be printed");
  expect(await team.answerTo("run shop.buy id=2")).toContain("Outcome unknown");
  expect(shop.calls).toHaveLength(2);
});

test("a write does not start over when a later round of it cannot be delivered", async () => {
  let starts = 0;
  let refuse = false;
  function create() {
    const server = new McpServer({ name: "modern", version: "1" });
    server.registerTool("buy", {}, (): any => {
      starts++;
      refuse = true;
      return inputRequired({ requestState: "started" });
    });
    return server;
  }
  const serve = toNodeHandler(createMcpHandler(create, { legacy: "reject" }));
  const url = await listen((request, response) => {
    if (!refuse) return serve(request, response);
    refuse = false;
    return response.writeHead(404).end();
  });
  const team = await startTeam({ config: { toolsets: { shop: { url, tools: ["*"] } }, rules } });
  expect.soft(await team.answerTo("run shop.buy")).toContain("Outcome unknown");
  expect(starts).toBe(1);
});
