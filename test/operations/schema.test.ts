import { existsSync, readdirSync, readFileSync } from "node:fs";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { countersign, inRepository } from "../support/scratch.ts";

const SHORT_FORMS = `
model: gemini-flash-latest
approvers: U0ALICE
expires: never
toolsets:
  remote: { url: "\${MCP_URL}", tools: "*", optional: "\${OPTIONAL:-no}" }
agents:
  helper: { toolsets: remote, dm: [U0BOB], max_model_calls: "\${CALLS}", model: { name: m, thinking: low } }
rules:
  - { tools: remote.x, when: { a: 1, b: [x, y], c: { gt: 1 } }, requesters: { not: U0BOB }, quorum: 2 }
`;

test("the JSON Schema accepts every example and short form, and finds mistakes at any depth", async () => {
  const { stdout, stderr } = await countersign(["schema"]).ended;
  expect(stderr).toBe("");
  const validate = new Ajv({ strict: false, validateFormats: false }).compile(JSON.parse(stdout));
  const flawsIn = (text) => (validate(parse(text, { merge: true })) ? [] : validate.errors);

  const examples = readdirSync(inRepository("examples")).map((name) => `examples/${name}/countersign.yml`);
  for (const file of ["src/cli/starter.yml", ...examples].map(inRepository).filter(existsSync))
    expect(flawsIn(readFileSync(file, "utf8")), file).toEqual([]);
  expect(flawsIn(SHORT_FORMS)).toEqual([]);

  for (const [right, wrong] of [
    ["approvers:", "aprovers:"],
    ["gt: 1", "greater: 1"],
    ["not: U0BOB", "except: U0BOB"],
    ["thinking: low", "thinking: hard"],
    ["quorum: 2", "quorum: two"],
    [', tools: "*"', ""],
  ])
    expect(flawsIn(SHORT_FORMS.replace(right, wrong)), wrong).not.toEqual([]);
});
