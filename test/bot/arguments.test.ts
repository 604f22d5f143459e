import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { completeArguments } from "../../src/engine/index.ts";
import { holds } from "../../src/engine/rules/conditions.ts";
import { holds as expressionHolds } from "../../src/planners/runbook/expressions.ts";

const object = (properties, more = {}) => ({ type: "object", properties, ...more });
const force = object({ force: { type: "boolean" } });
const problemWith = (schema, args) => (completeArguments({ schema }, args) as any).problem;
const problemAt = (a, value) => problemWith(object({ a }, { $defs: { force } }), { a: value });
const tagged = { oneOf: [object({ kind: { const: "x" }, dry_run: {} }), object({ kind: { const: "y" } })] };

test.each([
  [force, { dry_run: true }, "a.dry_run"],
  [force, { constructor: 1 }, "a.constructor"],
  [{ type: "array", items: { $ref: "#/$defs/force" } }, [{ force: true }, { dry_run: true }], "a.1.dry_run"],
  [{ prefixItems: [{}, force] }, [{ any: 1 }, { dry_run: true }], "a.1.dry_run"],
  [{ anyOf: [force, { type: "null" }] }, { dry_run: true }, "a.dry_run"],
  [{ additionalProperties: force }, { mine: { dry_run: true } }, "a.mine.dry_run"],
  [{ ...force, patternProperties: { "^x-": {} } }, { "x-a": 1, dry_run: true }, "a.dry_run"],
  [{ ...force, anyOf: [{ required: ["force"] }] }, { force: true, dry_run: true }, "a.dry_run"],
  [tagged, { kind: "y", dry_run: true }, "a.dry_run"],
])("under %j, %j is refused", (schema, value, path) => {
  expect(problemAt(schema, value)).toBe(`\`${path}\` is not an argument of this tool`);
});

test.each([
  [{}, { any: { thing: 1 } }],
  [{ type: "object" }, { any: 1 }],
  [object({}), { any: 1 }],
  [{ ...force, additionalProperties: true }, { any: { thing: 1 } }],
  [{ anyOf: [force, { type: "object" }] }, { any: 1 }],
  [{ allOf: [force, object({ b: {} })] }, { force: true, b: 1 }],
  [{ ...force, if: { required: ["force"] }, else: object({ why: {} }) }, { why: "x" }],
  [{ ...force, required: ["id"] }, { id: 1 }],
  [tagged, { kind: "x", dry_run: true }],
])("%j invites %j", (schema, value) => {
  expect(problemAt(schema, value)).toBeUndefined();
});

const REAL = join(import.meta.dirname, "../../../shared/data/mcp-tools");

test.runIf(existsSync(REAL))("real servers' arguments are known at every depth, and others are not", () => {
  // One value for each alternative, with every property that it declares.
  function samples(root, schema, depth = 0): any[] {
    if (depth > 8) return [];
    const inner = (each) => samples(root, each, depth + 1);
    if (schema.$ref)
      return inner(
        schema.$ref
          .split("/")
          .slice(1)
          .reduce((at, key) => at[key], root),
      );
    if (schema.anyOf ?? schema.oneOf) return (schema.anyOf ?? schema.oneOf).flatMap(inner);
    if (schema.items) return [inner(schema.items)];
    if (!schema.properties) return [schema.const ?? schema.enum?.[0] ?? "x"];
    const entries = Object.entries(schema.properties).map(([key, each]) => [key, inner(each)] as const);
    return [0, 1, 2].map((n) => Object.fromEntries(entries.map(([key, all]) => [key, all[n % all.length]])));
  }
  const tools = readdirSync(REAL)
    .filter((file) => file.endsWith(".json"))
    .flatMap((file) => JSON.parse(readFileSync(join(REAL, file), "utf8")).tools);
  for (const { name, inputSchema: schema } of tools) {
    const tool = { schema };
    for (const args of samples(schema, { properties: {}, ...schema }))
      expect((completeArguments(tool, args) as any).problem ?? "", name).not.toMatch(
        /^`\S+` is not an argument of this tool$|in time/,
      );
  }
  const edit = tools.find(({ name }) => name === "edit_file").inputSchema;
  const edits = [{ oldText: "a", newText: "b", dryRun: true }];
  expect(problemWith(edit, { path: "a", edits })).toContain("`edits.0.dryRun` is not an argument");
});

const SLOW = "^([a-zA-Z0-9]+[-_ ]?)*$";
const TITLE = "Quarterly infrastructure report for the board, final.";

test("a schema's pattern that cannot be judged in time refuses the call, and the next is judged as usual", () => {
  const tool = { schema: object({ title: { type: "string", pattern: SLOW } }) };
  expect(completeArguments(tool, { title: TITLE })).toEqual({
    problem: expect.stringContaining("in time"),
  });
  expect(completeArguments(tool, { title: "Report" })).toEqual({ args: { title: "Report" } });
  expect(problemAt({ patternProperties: { [SLOW]: {} } }, { [TITLE]: 1 })).toContain("in time");
});

test("a rule's or a runbook's slow pattern is neither true nor false, and a long text is still searched", () => {
  expect(holds({ matches: SLOW }, { a: Array(1000).fill(TITLE) }, "a", true)).toBeUndefined();
  expect(holds({ matches: SLOW }, { a: TITLE }, "a", false)).toBeUndefined();
  expect(holds({ matches: SLOW }, { a: [TITLE, "plain"] }, "a", false)).toBe(true);
  const long = "x".repeat(400_000);
  expect(holds({ matches: ".*password.*" }, { a: long }, "a", false)).toBe(false);
  expect(holds({ matches: ".*password.*" }, { a: `${long}\nPassword` }, "a", false)).toBe(true);
  expect(expressionHolds(`!title.matches("${SLOW}")`, { title: TITLE })).toBeUndefined();
  expect(expressionHolds(`title.matches("${SLOW}")`, { title: "Report" })).toBe(true);
});

test("arguments near the size limit are not mistaken for a slow pattern", () => {
  const row = { anyOf: [object({ a: { type: "integer" }, b: { pattern: "^x$" } }), { type: "null" }] };
  const rows = Array.from({ length: 30_000 }, () => ({ a: 1, b: "x" }));
  expect(problemAt({ type: "array", items: row }, rows)).toBeUndefined();
});
