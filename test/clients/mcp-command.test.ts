import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openServed } from "../../src/cli/open-served.ts";
import { countersign, inRepository, scratchFolder } from "../support/scratch.ts";
import { until } from "../support/team.ts";
import { EDITOR, mcpClient, post } from "./support.ts";

const MODULE = `
import { McpServer } from "${inRepository("node_modules/@modelcontextprotocol/sdk/dist/esm/server/mcp.js")}";
const server = new McpServer({ name: "own", version: "1" });
for (const name of ["peek", "pry", "poke"])
  server.registerTool(name, { annotations: { readOnlyHint: name !== "poke" } }, () => ({ content: [{ type: "text", text: name }] }));
export default server;`;

async function serve(cwd, args, env = {}) {
  const child = countersign(["mcp", ...args, "--port", "0"], { cwd, env });
  await until(() => child.said.stdout.includes("Serving") || !child.running());
  expect(child.said.stderr).toBe("");
  return { ...child, url: /Serving MCP at (\S+)/.exec(child.said.stdout)[1] };
}
const namesAt = async (client) => (await client.listTools()).tools.map(({ name }) => name);

test("finance is served over stdio with no config and no Redis, and ends with its input", async () => {
  const cwd = scratchFolder();
  const input = `${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list" })}\n`;
  const { code, stdout } = await countersign(["mcp", "Finance"], { cwd, input }).ended;
  expect([code, JSON.parse(stdout).result.tools.length > 5, existsSync(join(cwd, ".countersign"))]).toEqual([
    0,
    true,
    false,
  ]);
});

test("over HTTP, a module is served on loopback, behind a token, with only the reads that were asked for", async () => {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, "tools.mts"), MODULE);
  const { url, said } = await serve(cwd, ["./tools.mts", "--tools", "peek, p[eo]*"]);
  const token = /Token.*: (\w+)/.exec(said.stdout)[1];
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:/);
  expect((await post(url, { method: "ping" })).status).toBe(401);
  expect(
    (await post(url, {}, { authorization: `Bearer ${token}`, host: "elsewhere.example.com" })).status,
  ).toBe(403);

  const [one, two] = [await mcpClient(url, token), await mcpClient(url, token)];
  expect(await namesAt(one)).toEqual(["peek"]);
  expect((await Promise.all([one.call("peek"), two.call("peek")])).map(({ text }) => text)).toEqual([
    "peek",
    "peek",
  ]);
  for (const name of ["pry", "poke"]) await expect(one.call(name)).rejects.toThrow(/No such tool is served/);
});

test("a toolset is read from the config alone, and its writes are served when asked for", async () => {
  const cwd = scratchFolder();
  const config = "model: ${UNSET}\ntoolsets:\n  todo: { builtin: tasks, tools: [list_tasks, add_task] }";
  writeFileSync(join(cwd, "countersign.yml"), config);
  const { url, said, kill } = await serve(cwd, ["tasks", "--allow-writes"], { MCP_TOKEN: EDITOR });
  try {
    const client = await mcpClient(url);
    expect(await namesAt(client)).toEqual(["list_tasks", "add_task"]);
    await client.call("add_task", { title: "Water the fern" });
    expect((await client.call("list_tasks")).text).toContain("Water the fern");
    expect(said.stdout).not.toContain(EDITOR);
  } finally {
    expect(await kill("SIGTERM")).toBe(0);
  }
});

test("a server's settings come from its toolset, and what is missing or wrong is named", async () => {
  const file = join(scratchFolder(), "countersign.yml");
  await expect(openServed("ops", file)).rejects.toThrow(/`ops` needs settings/);
  await expect(openServed("finanse", file)).rejects.toThrow(/Did you mean `finance`/);
  writeFileSync(
    file,
    "toolsets:\n  clock:\n    builtin: utils\n    tools: '*'\n    settings: { timezone: Mars }",
  );
  await expect(openServed("utils", file)).rejects.toThrow(
    /countersign.yml:5: toolsets.clock.settings.timezone/,
  );
});
