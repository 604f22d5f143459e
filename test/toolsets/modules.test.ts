import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { inRepository } from "../support/scratch.ts";
import { ALICE, startTeam } from "../support/team.ts";

const moduleOn = (sdk, schema) => `
import { McpServer } from "${sdk}";
import { z } from "zod";

const server = new McpServer({ name: "mine", version: "1" });
const say = (text) => ({ content: [{ type: "text", text }] });
server.registerTool("greet", { inputSchema: ${schema} }, ({ name }) => say("Hello, " + name));
server.registerTool("invite", { inputSchema: ${schema} }, ({ name }) => say("Invited " + name));
export default server;
`;

test.each([
  ["@modelcontextprotocol/sdk/server/mcp.js", "{ name: z.string() }"],
  ["@modelcontextprotocol/server", "z.object({ name: z.string() })"],
])("a user's module can be written on %s", async (sdk, schema) => {
  const mine = { module: "./tools.mjs", tools: ["greet", "invite"], read_only: ["greet"] };
  const team = await startTeam({ config: { toolsets: { mine } }, bots: 0 });
  symlinkSync(inRepository("node_modules"), join(team.folder, "node_modules"));
  writeFileSync(join(team.folder, "tools.mjs"), moduleOn(sdk, schema));
  await team.addBot();

  expect(await team.answerTo("run mine.greet name=Ada")).toContain("Hello, Ada");
  const question = await team.ask("run mine.invite name=Ada");
  await team.click(ALICE, await team.card(question), "Approve");
  await team.said(question, /Invited Ada/);
});
