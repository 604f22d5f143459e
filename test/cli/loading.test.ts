import { chmodSync, cpSync, mkdirSync, readdirSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { countersign, inRepository, launch, scratchFolder } from "../support/scratch.ts";

/** The real `bin`, around a program of two lines. */
function installation() {
  const [root, TMPDIR] = [scratchFolder(), scratchFolder()];
  for (const path of ["bin", "package.json"])
    cpSync(inRepository(path), join(root, path), { recursive: true });
  symlinkSync(inRepository("node_modules"), join(root, "node_modules"));
  mkdirSync(join(root, "src/cli"), { recursive: true });
  writeFileSync(join(root, "src/cli/dev-bot.ts"), "");
  const main = join(root, "src/cli/main.ts");
  const cache = join(TMPDIR, `countersign-${process.getuid()}`);
  return {
    root,
    main,
    cache,
    cached: () => readdirSync(cache).map((name) => join(cache, name)),
    write: (code) => writeFileSync(main, `type Unused = string;\n${code}`),
    run: async () =>
      (await launch([join(root, "bin/countersign.js")], { env: { TMPDIR } }).ended).stdout.trim(),
  };
}

test("code is cached once, and a race, an edit or a damaged cache changes no result", async () => {
  const { write, run, cached, main } = installation();
  write('console.log("one");');
  expect(await Promise.all([run(), run(), run()])).toEqual(["one", "one", "one"]);
  const written = () => cached().map((file) => statSync(file).ino);
  const before = written();
  expect(before).toHaveLength(2);
  expect(await run()).toBe("one");
  expect(written()).toEqual(before);

  // As when an image is unpacked: the same contents in a new file.
  write('console.log("one");');
  expect(await run()).toBe("one");
  expect(written()).toEqual(before);

  write('console.log("two");');
  expect(await run()).toBe("two");
  for (const file of cached()) writeFileSync(file, "damaged");
  expect(await run()).toBe("two");

  write('console.log(String.raw`’\\d`, /^[€😀]$/u.test("😀"));\n\nconsole.log(new Error("Where?").stack);');
  const said = await run();
  expect(said).toContain("’\\d true");
  expect(said).toContain(`${main}:4`);
});

test("a cache folder that others can open is not used", async () => {
  const { write, run, cache, cached } = installation();
  mkdirSync(cache);
  chmodSync(cache, 0o777);
  write('console.log("one");');
  expect(await run()).toBe("one");
  expect(cached()).toEqual([]);
});

test("a Node that is too old is told which one is needed, before anything else loads", async () => {
  const { root } = installation();
  writeFileSync(join(root, "package.json"), JSON.stringify({ type: "module", engines: { node: ">=99.1" } }));
  writeFileSync(join(root, "bin/cache.js"), 'import { newer } from "node:crypto";');
  const { stderr, code } = await launch([join(root, "bin/countersign.js")], {}).ended;
  expect(stderr).toBe(`Countersign needs Node 99.1 or newer, and this is Node ${process.versions.node}.\n`);
  expect(code).toBe(1);
});

test.for([undefined, "module"])("a TypeScript module loads where the package's type is %s", async (type) => {
  const cwd = scratchFolder();
  symlinkSync(inRepository("node_modules"), join(cwd, "node_modules"));
  const files = {
    ...(type && { "package.json": JSON.stringify({ type }) }),
    "name.ts": 'export const name: string = "refund";',
    "billing.ts": `
      import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
      import { name } from "./name.ts";
      const server: McpServer = new McpServer({ name: "billing", version: "1" });
      server.registerTool(name, {}, () => ({ content: [] }));
      export default server;`,
    "countersign.yml": JSON.stringify({
      approvers: ["U0ALICE"],
      toolsets: { billing: { module: "./billing.ts", tools: ["refund"] } },
      agents: { helper: { toolsets: ["billing"], channels: ["*"] } },
    }),
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
  const { stdout, stderr } = await countersign(["tools"], { cwd }).ended;
  expect(stdout, stderr).toContain("billing.refund");
});
