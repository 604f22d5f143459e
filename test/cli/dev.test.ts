import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { countersign, scratchFolder } from "../support/scratch.ts";
import { listen } from "../toolsets/shop-server.ts";

test("dev opens the port that --port names, whatever PORT says", async () => {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, "countersign.yml"), "agents: { helper: {} }");
  const { port } = new URL(await listen(() => {}));
  const { code, stderr } = await countersign(["dev", "--port", port], { cwd, env: { PORT: "0" } }).ended;
  expect([code, stderr]).toEqual([1, expect.stringMatching(`${port}. Choose another with --port`)]);
});
