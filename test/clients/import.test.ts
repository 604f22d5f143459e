import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { loadConfig } from "../../src/app/config/load.ts";
import { init } from "../../src/cli/init.ts";
import { startBank } from "../support/bank.ts";
import { FILESYSTEM_SERVER, scratchFolder } from "../support/scratch.ts";

function project(source) {
  const folder = scratchFolder();
  mkdirSync(join(folder, ".vscode"));
  const [config, from] = [join(folder, "countersign.yml"), join(folder, ".vscode/mcp.json")];
  writeFileSync(from, source);
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  onTestFinished(() => log.mockRestore());
  return { folder, config, run: () => init({ config, from }).then(() => log.mock.calls.join("\n")) };
}

test("an editor's servers are imported with every tool gated, reads suggested and secrets in .env", async () => {
  const bank = await startBank();
  onTestFinished(bank.close);
  const args = [
    "--api-key",
    "hush-one",
    "--token=hush-two",
    "postgres://app:hush-three@db/app",
    "--header",
    "X-Auth:${PASS}",
    "--plain",
  ];
  const mcpServers = {
    "My Files": { command: process.execPath, args: [FILESYSTEM_SERVER, "${workspaceFolder}"] },
    Gmail: { url: bank.url },
    bank: { url: `${bank.url}?key=hush-four`, headers: { Authorization: "Bearer hush-five" } },
    "1db": { command: "./missing", args, env: { PASS: `hush 'six' #"$x`, PORT: 5432 } },
    off: { command: "./missing", disabled: true },
    tasks: { command: "./missing" },
  };
  const { folder, config, run } = project(`\ufeff${JSON.stringify({ mcpServers })}`);
  const said = await run();
  expect(said).toMatch(
    /Skipped off[^]*Skipped tasks[^]*Imported my-files: \d+ tools[^]*Imported server-1db as optional/,
  );
  const written = readFileSync(config, "utf8");
  expect(written + said).not.toContain("hush");
  expect(/# \[(.*read_text_file.*)\]/.exec(written)[1]).not.toMatch(/write|move|edit|create/);
  expect(written.match(/# Outsiders.*\n.*\n.*/g)).toEqual([
    expect.stringMatching(/balance[^]*untrusted: \[\]/),
  ]);

  const { settings, secrets } = loadConfig(config);
  expect(settings.toolsets).toMatchObject({
    "my-files": { args: [FILESYSTEM_SERVER, folder], tools: ["*"], read_only: [] },
    bank: mcpServers.bank,
    "server-1db": {
      args: args.map((arg) => arg.replace("${PASS}", mcpServers["1db"].env.PASS)),
      env: { PORT: "5432" },
    },
  });
  expect(settings.agents.helper.toolsets).toEqual(["tasks", "my-files", "gmail", "bank", "server-1db"]);
  expect(secrets.maskConfiguredSecrets(JSON.stringify(settings))).not.toContain("hush");
  await run();
  expect(readFileSync(config, "utf8")).toBe(written);
});

test("VS Code's comments and inputs are understood, and a broken file is refused with its line", async () => {
  const { folder, config, run } = project(`{
    // Ours
    "servers": { "wiki": { "type": "stdio", "command": "./missing", "env": { "KEY": "\${input:wiki-key}" }, }, },
  }`);
  expect(await run()).toContain("WIKI_KEY is not set");
  expect(readFileSync(join(folder, ".env"), "utf8")).toMatch(/^WIKI_KEY=$/m);
  expect(loadConfig(config, { WIKI_KEY: "given" }).settings.toolsets.wiki.env).toEqual({ KEY: "given" });
  await expect(project('{\n"servers": {{').run()).rejects.toThrow(/mcp.json:2: This is not valid JSON/);
});
