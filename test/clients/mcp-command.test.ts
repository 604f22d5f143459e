import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { serveHttp } from "../../src/cli/mcp-http.ts";
import { openServed } from "../../src/cli/open-served.ts";
import { countersign, inRepository, scratchFolder } from "../support/scratch.ts";
import { until } from "../support/team.ts";
import { EDITOR, mcpClient, OTHER, post } from "./support.ts";

const MODULE = `
import { McpServer } from "${inRepository("node_modules/@modelcontextprotocol/sdk/dist/esm/server/mcp.js")}";
const server = new McpServer({ name: "own", version: "1" });
for (const name of ["peek", "pry", "poke"])
  server.registerTool(name, { annotations: { readOnlyHint: name !== "poke" } }, () => ({ content: [{ type: "text", text: name }] }));
export default server;`;

/** Serves from this process, and returns what was printed. */
async function serveHere(name, config, options) {
  const file = join(scratchFolder(), "countersign.yml");
  writeFileSync(file, config);
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  onTestFinished(() => log.mockRestore());
  const served = await openServed(name, file);
  onTestFinished(served.close);
  onTestFinished(await serveHttp({ ...served, env: { MCP_TOKEN: EDITOR } }, { port: "0", ...options }));
  return log.mock.lastCall.join();
}
const urlIn = (said) => /Serving MCP at (\S+)/.exec(said)[1];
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
  const args = ["mcp", "./tools.mts", "--tools", "peek, p[eo]*", "--port", "0"];
  const { said, running, kill } = countersign(args, { cwd });
  await until(() => said.stdout.includes("Serving") || !running());
  expect(said.stderr).toBe("");
  const url = urlIn(said.stdout);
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
  expect(await kill("SIGTERM")).toBe(0);
});

test("a toolset is read from the config alone, and its writes are served when asked for", async () => {
  const config = "model: ${UNSET}\ntoolsets:\n  todo: { builtin: tasks, tools: [list_tasks, add_task] }";
  const said = await serveHere("tasks", config, { allowWrites: true });
  const client = await mcpClient(urlIn(said));
  expect(await namesAt(client)).toEqual(["list_tasks", "add_task"]);
  await client.call("add_task", { title: "Water the fern" });
  expect((await client.call("list_tasks")).text).toContain("Water the fern");
  expect(said).not.toContain(EDITOR);
});

test("ops is served at the host that is given, behind the token in a file, without its writes", async () => {
  const config = readFileSync(inRepository("examples/sre-helper/countersign.yml"), "utf8");
  const tokenFile = join(scratchFolder(), "token");
  await expect(serveHere("ops", config, { tokenFile })).rejects.toThrow(/Cannot read --token-file/);
  writeFileSync(tokenFile, `${OTHER}\r\n`);
  const url = urlIn(await serveHere("ops", config, { tokenFile, host: "localhost" }));
  const { hostname: host, port } = new URL(url);
  expect([host, (await post(url, { method: "ping" })).status]).toEqual(["localhost", 401]);
  const client = await mcpClient(url, OTHER);
  expect((await client.call("list_services")).text).toContain("checkout");
  expect(await namesAt(client)).not.toContain("create_ticket");
  await expect(serveHere("ops", config, { host, port })).rejects.toThrow(/Give another --port/);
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
