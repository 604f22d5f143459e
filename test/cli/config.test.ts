import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { loadConfig } from "../../src/app/config/load.ts";
import { readEnvironment } from "../../src/app/environment.ts";
import { inRepository, scratchFolder } from "../support/scratch.ts";

const CLEAN = `approvers: [U0ALICE, "@sre"]
toolsets:
  files:
    command: npx
    tools: [move_file]
agents:
  helper:
    toolsets: [files]
    channels: ["#ops"]
    dm: true
rules:
  - tools: [files.move_file]
    decision: ask
    expires: 30m
`;

function load(text, env = {}) {
  const file = join(scratchFolder(), "countersign.yml");
  writeFileSync(file, text);
  return loadConfig(file, env);
}

test.each([
  ["a byte-order mark and CRLF", `\ufeff${CLEAN.replaceAll("\n", "\r\n\r\n")}`],
  ["carriage returns alone", CLEAN.replaceAll("\n", "\r")],
  ["no-break spaces", CLEAN.replaceAll(" ", "\u00a0")],
  ["curled quotes", CLEAN.replace(/"(.*?)"/g, "“$1”")],
  [
    "other letter case",
    CLEAN.replace("U0ALICE", "u0alice")
      .replace("@sre", "@SRE")
      .replace("#ops", "#Ops")
      .replace("ask", "Ask")
      .replace("true", "Yes")
      .replace("30m", "30 Minutes"),
  ],
  ["one item for a list", CLEAN.replace("[files]", "files")],
])("a config with %s means the same", (_name, text) => {
  expect(load(text).settings).toEqual(load(CLEAN).settings);
});

test.each([
  ["    dm: true", "    dms: true", /yml:10: agents\.helper\.dms: Unknown key "dms"\. Did you mean `dm`/],
  ["    tools: [move_file]\n", "", /yml:3: toolsets\.files\.tools: List the tools/],
  ["[files]", "[file]", /yml:8: .*no toolset "file"\. Did you mean `files`/],
  ['"@sre"', "@sre", /yml:1: .*put quotes around/],
  ["U0ALICE", "Alice", /yml:1: approvers\[1\]: Write a Slack user id/],
  ['["#ops"]', "#ops", /yml:9: .*Without quotes, # starts a comment/],
  ["30m", "30", /yml:14: rules\[1\]\.expires: Write a duration with its unit/],
  ["    command", "\tcommand", /yml:4: .*Indent with spaces/],
  ["npx", '"${RUNNER}"', /yml:4: RUNNER is not set/],
  ["command: npx", "url: http://tools.example.com/mcp", /yml:4: .*allow_http/],
  [
    "decision: ask",
    "when: { a: { matches: '(' } }",
    /yml:13: rules\[1\]\.when\.a\.matches: Invalid regular expression/,
  ],
  ["decision: ask", "when: { a: { greater: 1 } }", /yml:13: .*Unknown key "greater"/],
  ["decision: ask", "decision: allow", /yml:14: .*A rule that allows asks nobody/],
  ["rules:", "  other:\n    dm: true\nrules:", /yml:12: .*"helper" already has `dm: true`/],
])("%j written as %j gives the line and the fix", (from, to, expected) => {
  expect(() => load(CLEAN.replace(from, to))).toThrow(expected);
});

test("variables are text, whatever they hold, and only secret ones are masked", () => {
  const env = `    env: { A: "\${ODD}", B: "\${UNSET:-info}", C: "$\${KEPT}", GITHUB_PAT: "\${X}", DB: "postgres://me:hunter22@db/x" }\n`;
  const { settings, secrets } = load(
    CLEAN.replace("    tools: [move", (key) => env + key),
    { ODD: 'a"\nrules: []', X: "very-private" },
  );
  expect(settings.toolsets.files.env).toMatchObject({ A: 'a"\nrules: []', B: "info", C: "${KEPT}" });
  expect(secrets.maskConfiguredSecrets("very-private hunter22 rules: [] info")).toBe(
    "[secret] [secret] rules: [] info",
  );
});

test(".env is read as people save it", () => {
  const folder = scratchFolder();
  writeFileSync(
    join(folder, ".env"),
    "\ufeffCS_A=1\r\n\r\n# note\rexport CS_B = “two words”\r\nCS_C=\r\n  CS_D='4' # why\r\nPATH=ignored",
  );
  const env = readEnvironment(folder);
  expect([env.CS_A, env.CS_B, env.CS_C, env.CS_D, env.PATH]).toEqual([
    "1",
    "two words",
    undefined,
    "4",
    process.env.PATH,
  ]);
});

const everythingSet = (text) =>
  Object.fromEntries(
    [...text.matchAll(/\$\{(\w+)\}/g)].map(([, name]) => [
      name,
      name.endsWith("URL") ? "https://example.com" : "a-value-long-enough-for-any-token",
    ]),
  );
const configsIn = (file) =>
  [...readFileSync(file, "utf8").matchAll(/```yaml\n([^]*?)```/g)]
    .map(([, text]) => text)
    .filter((text) => /^agents:/m.test(text) && /^toolsets:/m.test(text));

test("every whole config in the README and the docs loads", () => {
  const pages = [
    "README.md",
    ...readdirSync(inRepository("docs"))
      .filter((name) => name.endsWith(".md"))
      .map((name) => `docs/${name}`),
  ];
  const configs = pages.map(inRepository).flatMap(configsIn);
  expect(configs.length).toBeGreaterThan(0);
  for (const text of configs) load(text, everythingSet(text));
});

describe.runIf(existsSync(inRepository("../shared")))("against the reference files", () => {
  test("the manifest is valid against Slack's schema", () => {
    const schema = JSON.parse(
      readFileSync(inRepository("../shared/data/slack/manifest.schema.1.0.0.json"), "utf8"),
    );
    const validate = new Ajv({ strict: false, logger: false }).compile(schema);
    validate(parse(readFileSync(inRepository("manifest.yml"), "utf8")));
    expect(validate.errors).toBeNull();
  });
});
