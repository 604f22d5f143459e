import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { loadConfig } from "../../src/app/config/load.ts";
import { agentsOf, policyOf } from "../../src/app/policy.ts";
import { checkPolicy, judge } from "../../src/engine/index.ts";
import { ruleWarnings } from "../../src/cli/doctor-rules.ts";
import { decide } from "../../src/engine/rules/decide.ts";
import { fillSummary } from "../../src/engine/rules/templates.ts";
import { SLACK_IDS } from "../../src/doors/slack/ids.ts";
import { scratchFolder } from "../support/scratch.ts";

const schema = {
  type: "object",
  properties: {
    any: {},
    env: { enum: ["prod", "staging"] },
    size: { type: "integer" },
    path: { type: "string" },
    stage: { type: "string", description: "One of: production, staging" },
    items: { type: "array", items: { $ref: "#/$defs/item" } },
  },
  $defs: { item: { type: "object", properties: { price: { type: "number" } } } },
};
const tool = (name, readOnly, more = {}) => ({
  name,
  toolset: "t",
  description: "",
  schema,
  readOnly,
  version: "1",
  ...more,
});
const tools = [
  tool("t.read", true),
  tool("t.write", false),
  tool("t.bare", false, { schema: { type: "object" } }),
];
const toolbox: any = {
  list: () => tools,
  find: (name) => tools.find((each) => each.name === name),
  status: () => [{ name: "t", tools: 3 }],
  seenBy: async () => toolbox,
};

function load(rules, top = {}) {
  const file = join(scratchFolder(), "countersign.yml");
  const agents = { a: { toolsets: ["t"] }, idle: {} };
  writeFileSync(
    file,
    stringify({
      approvers: ["U0ALICE"],
      toolsets: { t: { command: "x", tools: ["*"] } },
      agents,
      rules,
      ...top,
    }),
  );
  const { settings } = loadConfig(file, {});
  return { policy: policyOf(settings), agents: agentsOf(settings) };
}

/** A read shows what `ask` and `deny` add, and a write what `allow` takes away. */
async function decisionOn(rule, args, requester: any = { kind: "person", id: "U0DAN" }) {
  const name = rule.decision === "allow" ? "t.write" : "t.read";
  const parts: any = { ...load([{ tools: [name], ...rule }]), toolbox, directory: { ids: SLACK_IDS } };
  return (await judge(parts, { tool: name, args, agent: "a", channel: "C0OPS", requester, editors: [] }))
    .verdict.decision;
}

describe("a deny rule", () => {
  test.each([
    ["prod", " PROD ", "deny"],
    ["prod", "pr\u200bod", "deny"],
    ["prod", "ｐｒｏｄ", "deny"],
    ["prod", "staging", "allow"],
    ["prod", ["staging", "Prod"], "deny"],
    ["prod", undefined, "ask"],
    ["prod", null, "ask"],
    ["prod", [], "ask"],
    ["prod", { name: "prod" }, "ask"],
    [["a", "b"], "B", "deny"],
    [{ not: "staging" }, "prod", "deny"],
    [{ not: "staging" }, undefined, "ask"],
    [{ gt: 100 }, 100, "allow"],
    [{ gte: 100 }, 100, "deny"],
    [{ gt: 100 }, " 5e3 ", "deny"],
    [{ gt: 100 }, "5,000", "ask"],
    [{ gt: 100 }, "5", "ask"],
    [{ gt: 1, lt: 5 }, [0, 9], "allow"],
    [42, "42", "deny"],
    ["42", 42, "deny"],
    [true, "TRUE", "deny"],
    [{ present: true }, undefined, "allow"],
    [{ present: true }, false, "deny"],
    [{ present: false }, undefined, "deny"],
    [{ matches: "^contracts/" }, " ./x/../Contracts/a", "deny"],
    [{ matches: "^contracts/" }, "notes/a", "allow"],
    [{ matches: "^contracts/" }, 5, "ask"],
  ])("on %j, given %j: %s", async (condition, any, decision) => {
    expect(await decisionOn({ decision: "deny", when: { any: condition } }, { any })).toBe(decision);
  });

  test("follows paths through lists, and is not fooled by a key with a dot or in another case", async () => {
    const rule = (path) => ({ decision: "deny", when: { [path]: { gt: 100 } } });
    expect(await decisionOn(rule("items.price"), { items: [{ price: 1 }, { price: 101 }] })).toBe("deny");
    expect(await decisionOn(rule("items.price"), { items: [{ price: 1 }, {}] })).toBe("ask");
    expect(await decisionOn(rule("any.price"), { any: { price: 1, PRICE: 101 } })).toBe("deny");
    expect(await decisionOn(rule("any.a.b"), { any: { "a.b": 1, a: { b: 101 } } })).toBe("deny");
  });
});

describe("an allow rule", () => {
  test.each([
    ["staging", "staging", "allow"],
    ["staging", "Staging", "ask"],
    ["staging", ["staging", "staging"], "allow"],
    ["staging", ["staging", "prod"], "ask"],
    ["staging", [], "ask"],
    ["staging", undefined, "ask"],
    [{ not: "prod" }, " PROD", "ask"],
    [{ lt: 100 }, "5", "ask"],
    [{ matches: "tmp/.*" }, "tmp/a..b", "allow"],
    [{ matches: "tmp/.*" }, "x/tmp/a", "ask"],
    [{ matches: "a|b" }, "ab", "ask"],
    [{ matches: "tmp/.*" }, "tmp/../etc", "ask"],
    [{ matches: "tmp/.*" }, "tmp/a\\..\\..", "ask"],
    [{ matches: "tmp/.*" }, "tmp/%2e%2e/etc", "ask"],
    [{ matches: "tmp/.*" }, "tmp/a\n/etc", "ask"],
  ])("on %j, given %j: %s", async (condition, any, decision) => {
    expect(await decisionOn({ decision: "allow", when: { any: condition } }, { any })).toBe(decision);
  });

  test("covers people only, unless it names another kind of requester", async () => {
    const client = { kind: "client", id: "editor" };
    expect(await decisionOn({ decision: "allow" }, {}, client)).toBe("ask");
    expect(await decisionOn({ decision: "allow", requesters: { not: ["U0BOB"] } }, {}, client)).toBe("ask");
    expect(await decisionOn({ decision: "allow", requesters: ["client:other"] }, {}, client)).toBe("ask");
    expect(await decisionOn({ decision: "allow", requesters: ["client:editor"] }, {}, client)).toBe("allow");
  });
});

describe("the facts", () => {
  const facts = {
    tool: "t.write",
    readOnly: false,
    args: { size: 5, path: "p" },
    agent: "a",
    channel: "C0OPS",
    requester: ["U0DAN", "person"],
    at: 0,
  };
  const freeze = { from: "2027-12-20", to: "2028-01-03", zone: "America/New_York" };
  const office = { days: "Mon–Fri", hours: "9:00-17:30", zone: "Europe/London" };
  const night = { days: ["friday"], hours: "22:00-06:00", zone: "UTC+2" };

  test.each([
    [freeze, "2027-12-20T04:59Z", false],
    [freeze, "2027-12-20T05:00Z", true],
    [freeze, "2028-01-04T04:59Z", true],
    [freeze, "2028-01-04T05:00Z", false],
    [office, "2027-07-05T08:00Z", true],
    [office, "2027-01-04T08:00Z", false],
    [office, "2027-01-04T17:30Z", false],
    [office, "2027-01-02T12:00Z", false],
    [{ not: office }, "2027-01-02T12:00Z", true],
    [night, "2027-01-02T03:59Z", true],
    [night, "2027-01-01T03:59Z", false],
    [[freeze, { days: "sat-sun" }], "2027-01-03T12:00Z", true],
  ])("during %j includes %s: %s", (during, time, included) => {
    const { policy } = load([{ tools: "t.write", during, decision: "deny" }]);
    expect(decide(policy, { ...facts, at: Date.parse(time) }).decision).toBe(included ? "deny" : "ask");
  });

  test("a total, an amount or a key that is missing never allows, and never escapes a quorum", () => {
    const rules = [
      { tools: "t.write", totals: { sized: { lte: 10 } }, decision: "allow" },
      { id: "big", tools: "t.write", totals: { sized: { gt: 100 } }, approvers: "@finance", quorum: 2 },
    ];
    const { policy } = load(rules, {
      totals: { sized: { tools: "t.write", sum: "size", by: "path", per: "1h" } },
    });
    const sources = (more) =>
      decide(policy, { ...facts, totals: { sized: 5 }, ...more }).needs.map(({ source }) => source);
    expect([sources({}), sources({ totals: { sized: "5.01" } })]).toEqual([[], ["the default"]]);
    for (const more of [
      { totals: {} },
      { args: { size: 5 } },
      { args: { path: "p" } },
      { args: { size: 5, path: ["p", "q"] } },
    ])
      expect(sources(more)).toEqual(["big", "the default"]);
  });

  test.each([
    ["{{a | money EUR}}", 1234.5, "€1,234.50"],
    ["{{a | money USD}}", "0.125", "$0.125"],
    ["{{a | money KWD minor}}", 1500, "KWD 1.500"],
    ["{{a | money IDR minor}}", 150_000, "IDR 1,500.00"],
    ["to {{a}}", "x\ny", "to x y"],
    ["{{a | money EUR}}", "lots", undefined],
    ["{{a | money b}}", 5, undefined],
  ])("the summary %s of %j is %s", (template, a, expected) => {
    expect(fillSummary(template, { a })).toBe(expected);
  });
});

describe("at start-up", () => {
  const flaws = (rules, top?) => {
    const { policy, agents } = load(rules, top);
    return checkPolicy(policy, agents, toolbox, SLACK_IDS)
      .map(({ message }) => message)
      .join("\n");
  };

  test.each([
    [{ tools: ["t.wrte"] }, "Did you mean `t.write`"],
    [{ when: { pth: "a" } }, "Did you mean `path`"],
    [{ when: { "items.cost": 1 } }, 'no argument "items.cost"'],
    [{ tools: ["t.*"], when: { path: "a" } }, '"t.bare" has no argument "path"'],
    [{ when: { env: "production" } }, "never be met"],
    [{ when: { env: "PROD" }, decision: "allow" }, "never be met"],
    [{ when: { size: { gt: 5, lt: 3 } } }, "never be met"],
    [{ when: { size: { gt: 1, lt: 2 } } }, "never be met"],
    [{ when: { size: "large" } }, "never be met"],
    [{ when: { path: { lt: 5 } }, decision: "allow" }, "never be met"],
    [{ when: { path: { present: false, matches: "a" } } }, "never be met"],
    [{ when: { stage: "prod" } }, "It can be: production, staging"],
    [{ when: { env: ["staging", "production"] } }, 'never "production"'],
    [{ when: { env: { not: "production" } } }, 'never "production"'],
    [{ approvers: { by: "env", table: { live: "U0BOB" } } }, 'never "live"'],
    [{ approvers: { by: "centre", table: { a: "U0BOB" } } }, 'no argument "centre"'],
    [{ summary: "Pay {{size | money unit}}" }, 'no argument "unit"'],
    [{ grant: "1h", varies: "sise" }, "Did you mean `size`"],
    [{ quorum: 2 }, "quorum of 2 can never be met"],
    [{ agents: ["idle"] }, "never be met"],
    [{ preview: { tool: "t.bare" } }, "read_only"],
    [{ preview: { tool: "t.read", args: { path: "{{file}}" } } }, 'no argument "file"'],
  ])("%j is refused", (rule, expected) => {
    expect(flaws([{ tools: ["t.write"], ...rule }])).toContain(expected);
  });

  test("a total must fit its tools and its rules", () => {
    const totals = { sized: { tools: "t.write", sum: "sise", by: ["requester", "who"], per: "1h" } };
    expect(flaws([{ tools: "t.bare", totals: { sized: { gt: 1 } } }], { totals })).toMatch(
      /"t.bare" does not count[^]*"sise"[^]*"who"/,
    );
  });

  test.each([
    [{ totals: { none: { gt: 1 } } }, 'no total "none"'],
    [{ id: "first" }, "already has the id"],
    [{ during: { from: "2027-02-30" } }, "Write a date"],
    [{ during: { from: "2027-02-02", to: "2027-02-01" } }, "ends before"],
    [{ during: { hours: "9-5" } }, "24-hour"],
    [{ during: { days: "weekly" } }, "mon-fri"],
    [{ during: { zone: "UTC" } }, "Write from"],
    [{ summary: "{{size | euros}}" }, "money currency"],
    [{ varies: "size" }, "Add `grant`"],
  ])("%j does not load", (rule, expected) => {
    expect(() =>
      load([
        { id: "first", tools: "t.write" },
        { tools: "t.write", ...rule },
      ]),
    ).toThrow(expected);
  });

  test("doctor points out a freeze that is over, and totals that limit nothing", () => {
    const total = { tools: "t.write", sum: "size", per: "1h" };
    const rules = [
      { id: "freeze", tools: "t.write", during: { to: "2020-01-01" }, decision: "deny" },
      { tools: "t.write", totals: { a: { gt: 5 } }, decision: "allow" },
    ];
    expect(
      ruleWarnings(load(rules, { totals: { a: total, b: total } }).policy, Date.now()).join("\n"),
    ).toMatch(/freeze.*has ended\b[^]*no lower bound[^]*no upper bound[^]*total b,No rule tests/);
  });

  test("rules that can be met pass", () => {
    const conditions = [
      { env: "PROD" },
      { "items.price": { gt: 0.1, lt: 0.2 } },
      { path: { matches: "x" } },
      { path: { not: "a" } },
      { "any.deep": 1 },
      { size: { not: [0, 1] } },
      { items: { present: true } },
    ];
    expect(flaws(conditions.map((when) => ({ tools: ["t.write"], when })))).toBe("");
  });

  test("a write needs approvers, unless a rule always decides it", () => {
    expect(flaws([], { approvers: [] })).toContain('"t.write" needs approval but has no approvers');
    expect(flaws([{ tools: ["t.*"], decision: "allow" }], { approvers: [] })).toBe("");
  });
});
