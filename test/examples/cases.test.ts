import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startVendor, VENDOR_KEY } from "../finance/vendor-stand-in.ts";
import { inRepository } from "../support/scratch.ts";
import { startExample } from "./start-example.ts";

/** What an example needs before its tools can be listed. */
const PREPARE = {
  demo({ folder, file }) {
    mkdirSync(join(folder, ".countersign/documents"), { recursive: true });
    writeFileSync(
      file,
      readFileSync(file, "utf8").replace("../refunds-desk", inRepository("examples/refunds-desk")),
    );
  },
  async "financial-adviser-vendor"({ file, env }) {
    writeFileSync(file, readFileSync(file, "utf8").replace(/https:\S+/, await startVendor({})));
    env.FINANCIAL_DATASETS_API_KEY = VENDOR_KEY;
  },
};

// The concierge needs another bot, so its own test runs its cases.
const examples = readdirSync(inRepository("examples")).filter((name) => name !== "concierge");

test.each(examples)("the cases of %s pass, and reach every rule", async (name) => {
  const team = await startExample(name, { bots: 0 });
  await PREPARE[name]?.(team);
  const { code, stdout, stderr } = await team.cli("test", "--without-model");
  expect(stdout + stderr).toMatch(/^[1-9]\d* passed(, \d+ skipped)?\.$/m);
  expect(stdout).not.toContain("No case reaches");
  expect(code).toBe(0);
});
