import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv2020 } from "ajv/dist/2020.js";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { completeArguments } from "../../src/engine/gate/arguments.ts";
import { declare } from "../../src/planners/agent/declarations.ts";
import { checkDeclaration } from "../support/gemini-rules.ts";
import { call, declared, lastHeard, say } from "../support/gemini-stand-in.ts";
import { serveTools } from "../support/listed-tools.ts";
import { inRepository } from "../support/scratch.ts";
import { startTeam } from "../support/team.ts";

function declareAll(tools) {
  const list = tools.map((tool) => ({ name: "s.t", toolset: "s", description: "", schema: {}, ...tool }));
  return [...declare(list, (text) => text).values()];
}
const flawIn = ({ name, schema }) => checkDeclaration({ name, parametersJsonSchema: schema });

const NAMES = fc.constantFrom("a", "b", "type", "title", "$ref", "required", "properties", "__proto__");
const TYPES = fc.constantFrom("object", "array", "string", "number", "integer", "boolean", "null");

/** Schemas with every keyword that servers use, each sometimes with a value of the wrong kind. */
const { root: wildSchemas } = fc.letrec((tie) => {
  const orJunk = (proper) =>
    fc.oneof({ weight: 6, arbitrary: proper }, { weight: 1, arbitrary: fc.jsonValue({ maxDepth: 1 }) });
  const [child, children] = [tie("child"), fc.array(tie("child"), { maxLength: 3 })];
  const keywords = {
    type: fc.oneof(TYPES, fc.array(TYPES)),
    $ref: fc.constantFrom("#", "#/$defs/a", "#/$defs/b", "#/properties/a", "#/nowhere", "other.json"),
    ...{ properties: fc.dictionary(NAMES, child, { maxKeys: 3 }), required: fc.array(NAMES) },
    ...{ items: fc.oneof(child, children), prefixItems: children, additionalProperties: child, not: child },
    ...{
      anyOf: children,
      oneOf: children,
      allOf: children,
      enum: fc.array(fc.string()),
      const: fc.integer(),
    },
    ...{ description: fc.string(), format: fc.string(), minLength: fc.integer(), minimum: fc.integer() },
    exclusiveMinimum: fc.boolean(),
  };
  const entry = fc.oneof(
    ...Object.entries(keywords).map(([key, value]) => fc.tuple(fc.constant(key), orJunk(value))),
  );
  const node = fc.array(entry, { maxLength: 5 }).map(Object.fromEntries);
  const named = fc.dictionary(NAMES, child, { minKeys: 1, maxKeys: 4 });
  return {
    child: fc.oneof({ maxDepth: 4 }, fc.oneof(fc.boolean(), fc.record({ type: TYPES })), node, node, node),
    root: fc.tuple(node, named, named).map(([own, $defs, properties]) => ({ properties, ...own, $defs })),
  };
});

test("any schema is repaired into one that the model accepts, and is itself left alone", () => {
  fc.assert(
    fc.property(wildSchemas, (generated) => {
      const text = JSON.stringify(generated);
      const schema = JSON.parse(text);
      const [{ full, loose }] = declareAll([{ schema }]);
      expect([flawIn(full), flawIn(loose), JSON.stringify(schema)]).toEqual([undefined, undefined, text]);
    }),
    { numRuns: 300 },
  );
});

/** A schema with a value that it admits. */
const { pair: validPairs } = fc.letrec((tie: any) => ({
  pair: fc.oneof(
    { maxDepth: 4 },
    fc.constantFrom<any>(
      [{ type: "string" }, "x"],
      [{ const: "x" }, "x"],
      [{ const: 2 }, 2],
      [{ $ref: "#/$defs/list" }, [1]],
      [{ type: ["integer", "null"], exclusiveMinimum: 0 }, null],
    ),
    tie("pair").map(([items, value]) => [
      { type: "array", items, anyOf: [{ minItems: 1 }, { maxItems: 0 }] },
      [value],
    ]),
    tie("pair").map(([a, value]) => [{ allOf: [{ properties: { a } }, { required: ["a"] }] }, { a: value }]),
    fc.tuple(tie("pair"), tie("pair")).map(([[a, value], [b]]: any) => [{ anyOf: [b, a] }, value]),
  ) as any,
}));

test("what the original admits, the repaired copy admits too", () => {
  const ajv = new Ajv2020({ strict: false, validateSchema: false, meta: false });
  const $defs = { list: { type: "array", items: { type: "integer" } } };
  fc.assert(
    fc.property(validPairs, validPairs, ([first, value]: any, [second]: any) => {
      const schema = { $defs, anyOf: [{ properties: { a: first } }, { properties: { a: second } }] };
      expect(completeArguments({ schema }, { a: value })).toHaveProperty("args");
      const repaired = declareAll([{ schema }])[0].full.schema;
      expect([ajv.validate(repaired, { a: value }), ajv.validate(repaired, { a: true })]).toEqual([
        true,
        false,
      ]);
    }),
    { numRuns: 25 },
  );
});

test("references that multiply, and nesting past the stack, give a small declaration", () => {
  const level = (to) => ({
    properties: Object.fromEntries("abcdefgh".split("").map((key) => [key, { $ref: `#/$defs/${to}` }])),
  });
  const $defs = Object.fromEntries(Array.from({ length: 30 }, (_, index) => [index, level(index + 1)]));
  const deep = Array.from({ length: 50_000 }).reduce((inner) => [inner], []);
  const schemas = [{ ...level(0), $defs }, { properties: { a: { default: deep } } }];
  for (const schema of schemas) {
    const [{ full }] = declareAll([{ schema }]);
    expect(flawIn(full)).toBeUndefined();
    expect(JSON.stringify(full).length).toBeLessThan(150_000);
  }
});

test("names that are long, odd or clash each get one of their own", () => {
  const odd = fc.oneof(
    fc.string({ unit: "grapheme", minLength: 1 }),
    fc.string().map((end) => "x".repeat(70) + end),
  );
  fc.assert(
    fc.property(fc.uniqueArray(odd), (names) => {
      const tools = names.map((name) => ({ name: `s.${name}` }));
      // A server can also name one tool as another is renamed.
      const mimics = declareAll(tools).map(({ full }) => full.name.replace("__", "."));
      const all = [...new Set([...tools.map(({ name }) => name), ...mimics])];
      const result = declareAll(all.map((name) => ({ name })));
      expect(result.map(({ tool }) => tool.name)).toEqual(all);
      expect(result.filter(({ full }) => !/^[A-Za-z_][\w-]{0,63}$/.test(full.name))).toEqual([]);
    }),
  );
});

const REAL = inRepository("../shared/data/mcp-tools");

describe.runIf(existsSync(REAL))("the tools of twelve real servers", () => {
  const servers = () =>
    readdirSync(REAL)
      .filter((file) => file.endsWith(".json"))
      .map(
        (file) =>
          [file.replace(".json", ""), JSON.parse(readFileSync(join(REAL, file), "utf8")).tools] as const,
      );

  test("the gate can check the arguments of each, and the model is told of every argument", () => {
    for (const { name, inputSchema: schema } of servers().flatMap(([, tools]) => tools)) {
      expect(JSON.stringify(completeArguments({ schema }, {})), name).not.toContain("schema is faulty");
      const repaired = declareAll([{ schema }])[0].full.schema;
      expect(Object.keys(repaired.properties), name).toEqual(Object.keys(schema.properties ?? {}));
      expect(new Set(repaired.required as any), name).toEqual(new Set(schema.required));
    }
  });

  test("the model accepts all 320 at once, and by default finds them by searching", async () => {
    const toolsets = {};
    for (const [name, tools] of servers()) {
      const server = await serveTools(tools);
      onTestFinished(server.close);
      toolsets[name] = server.toolset;
    }
    const wanted = {
      "github merge a pull request": "github__merge_pull_request",
      "kubernetes pod logs": "kubernetes__pods_log",
      "take a screenshot": "playwright__browser_take_screenshot",
      "create jira issue": "atlassian__jira_create_issue",
      "sentry.search_issues": "sentry__search_issues",
    };
    const own = { toolsets: Object.keys(toolsets) };
    const all = { ...own, channels: ["#finance"], model: { name: "gemini-4-neon", search_tools_above: 500 } };
    const team = await startTeam({
      config: { toolsets, helper: own, agents: { all } },
      script: (request) =>
        request.contents.length === 1 && declared(request).includes("search_tools")
          ? call("search_tools", { query: lastHeard(request).split("\n").at(-1) })
          : say(declared(request).join(" ")),
    });
    await team.answerTo("hi", { channel: "C0FINANCE" });
    expect(declared(team.model.requests[0])).toHaveLength(320);
    for (const [query, name] of Object.entries(wanted)) expect(await team.answerTo(query)).toContain(name);
  });
});
