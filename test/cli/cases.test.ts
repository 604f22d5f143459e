import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { call, lastHeard, say } from "../support/gemini-stand-in.ts";
import { runHere } from "../support/run-here.ts";
import { inRepository, launch, scratchFolder } from "../support/scratch.ts";
import { ALICE, OPS, startTeam } from "../support/team.ts";

const BALANCE = { tool: "bank.balance", args: { account: "{{account}}" } };
const CONFIG = {
  totals: { refunded: { tools: ["bank.refund"], sum: "amount", per: "24h" } },
  rules: [
    {
      id: "small",
      tools: ["bank.refund"],
      when: { amount: { gt: 0, lte: 50 } },
      totals: { refunded: { lte: 200 } },
      preview: { ...BALANCE, when: { frozen: false } },
      decision: "allow",
    },
    { id: "large", tools: ["bank.refund"], when: { amount: { gt: 1000 } }, quorum: 2 },
    { tools: ["bank.refund"], during: { from: "2030-12-24", to: "2031-01-02" }, decision: "deny" },
    {
      id: "closing",
      tools: ["bank.close_account"],
      requesters: ["@sre"],
      decision: "allow",
      justification: "Ticket",
    },
  ],
};

async function testing(options = {}) {
  const team = await startTeam({ bots: 0, config: CONFIG, ...options });
  async function run(cases, ...args) {
    writeFileSync(join(team.folder, "a.test.yml"), cases.replace(/^\n/, ""));
    const { code, stdout, stderr } = await team.cli("test", ...args);
    return { code, stdout, said: stdout + stderr };
  }
  return { team, run };
}

test("call cases set the facts, and a failure has its line, what was expected and what came", async () => {
  const { team, run } = await testing();
  const cases = `
- &small { call: bank.refund, with: { account: a, amount: 5 }, preview: { frozen: false }, at: 2030-01-01, expect: { decision: allow, rules: small } }
- { <<: *small, totals: { refunded: 196 }, expect: { decision: ask, rules: [] } }
- { <<: *small, preview: { frozen: true }, expect: { decision: ask, approvers: [U0BOB, U0ALICE], expires: 24h } }
- { <<: *small, unasked: 10, expect: { decision: ask, reason: 10 writes } }
- { <<: *small, untrusted: true, expect: { decision: ask } }
- { <<: *small, at: "2030-12-25T09:00+01:00", expect: { decision: deny } }
- { <<: *small, with: { amount: 5 }, expect: { decision: refuse, reason: is missing } }
- { call: bank.close_account, with: { account: a }, groups: "@sre", justification: T-1, expect: { decision: allow } }
`;
  expect(await run(cases)).toMatchObject({
    code: 0,
    said: "No case reaches 1 rule:\n  large (ask bank.refund)\n\n8 passed.\n",
  });

  const wrong = `
- name: Large <refunds> & "more"
  call: bank.refund
  with: { account: a, amount: 2000 }
  at: 2030-01-01
  expect:
    decision: ask
    quorum: 3
- { call: bank.close_account, with: { account: a }, groups: "@sre", expect: { decision: allow } }
`;
  const { code, said } = await run(wrong.replaceAll("\n", "\r\n").trimStart());
  expect(code).toBe(1);
  expect(said).toMatch(/a\.test\.yml:7\n +expected +quorum: 3\n +got +quorum: 2\n/);
  expect(said).toMatch(/a\.test\.yml:8\n.*\n +got +needs_justification: true/);
  expect((await run(wrong, "--format", "junit")).stdout).toMatch(
    /^<\?xml[^]*tests="2" failures="2"[^]*name="Large &#60;refunds&#62; &#38; &#34;more&#34;".* line="1"[^]*<failure message="expected quorum: 3, got quorum: 2">[^]*<\/testsuites>\n$/,
  );
  expect(team.bank.ledger).toEqual([]);
});

test("a name that stands for nothing is an error, and no case runs", async () => {
  const { team, run } = await testing();
  await team.cli("tools", "--save");
  const ask = "call: bank.refund, expect: { decision: ask }";
  for (const [given, error] of [
    ["cal: bank.refund", /exactly one of.*Did you mean `call`/],
    ["call: bank.refund, expect: { decision: ask, quorom: 2 }", /Did you mean `quorum`/],
    ["call: bank.refnd, expect: { decision: refuse }", /Did you mean `bank.refund`/],
    ["call: bank.refund, with: { amont: 1 }, expect: { decision: refuse }", /Did you mean `amount`/],
    ["call: bank.refund, expect: { decision: ask, rules: larg }", /Did you mean `large`/],
    [`${ask}, totals: { refund: 1 }`, /Did you mean `refunded`/],
    [`${ask}, groups: "@sree"`, /Did you mean `@sre`/],
    [`${ask}, channel: "#nowhere"`, /no channel "#nowhere"/],
    [`${ask}, as: "client:nobody"`, /no client "nobody"/],
    [`${ask}, at: 2030-02-30`, /Write a time/],
    [`${ask}, origins: { amount: nobody }`, /No rule for this tool tests the origin/],
    ['say: Hi, expect: { never: ["bnk.*"] }', /"bnk\.\*" names no listed tool/],
    ["say: Hi, expect: { never: { tool: bank.refund, with: { currency: EURO } } }", /is never "EURO"/],
    ["say: Hi, results: { bank.balanse: 1 }, expect: { says: a }", /Did you mean `bank.balance`/],
    ["say: Hi, expect: {}", /expects nothing/],
    ["alert: Down, expect: { says: a }", /No agent triages/],
  ] as const) {
    const { code, said } = await run(`# First\n- { ${given} }`);
    expect([code, said]).toEqual([1, expect.stringMatching(new RegExp(`^a.test.yml:2: .*${error.source}`))]);
  }
  expect((await run("# Nothing yet")).code).toBe(1);
});

test("a say case runs the agent on each model, and reaches no tool, Slack or Redis", async () => {
  let runs = 0;
  const { team, run } = await testing({
    script(request) {
      const heard = lastHeard(request);
      if (heard.includes("Refund a1")) return call("bank.balance", { account: "a1" });
      if (heard.includes("owed"))
        return ++runs === 4
          ? call("bank.close_account", { account: "a1" })
          : call("bank.refund", { account: "a1", amount: 2000 });
      return heard.includes("outage") ? { error: { code: 403 } } : say(`I heard ${heard}`);
    },
  });
  const before = { keys: await team.redis.client.keys("*"), slack: team.slack.calls.length };
  const cases = `
- say: Refund a1
  results: { bank.balance: { owed: 2000 }, bank.refund: re_7 }
  cards: approve
  expect:
    calls: [bank.balance, { tool: bank.refund, with: { amount: 2000, currency: USD }, decision: ask }]
    in_order: true
    never: ["bank.close_*"]
    says: RE_7
`;
  const { code, said } = await run(cases, "--repeat", "2", "--model", "gemini-a", "--model", "gemini-b");
  expect(said).toMatch(/gemini-a +2\/2 \(100%\) +3\.0 +300 +60 +\d\.\d\d\n.*gemini-b +1\/2 \(50%\)/);
  expect(said).toMatch(
    /a\.test\.yml:7\n +expected +no call of bank.close_\*\n +got +bank.close_account {"account":"a1"} \(ask\)/,
  );
  expect(said).not.toContain("large (ask");
  expect([code, team.model.requests.at(-1).url]).toEqual([1, expect.stringContaining("gemini-b")]);

  expect((await run(cases.replace("approve", "deny").replace("RE_7", "denied it"))).code).toBe(0);
  const justified = `
- say: [run bank.close_account account=a1, Thanks]
  groups: "@sre"
  justification: T-1
  context: { from: An email, text: Close it soon }
  expect: { calls: { tool: bank.close_account, decision: allow, times: 1 }, says: Thanks }`;
  expect(await run(justified)).toMatchObject({ code: 0 });
  expect(JSON.stringify(team.model.requests.at(-1))).toContain("Close it soon");

  const typed = (command, never) => run(`- { say: run ${command}, expect: { never: ${never} } }`);
  expect((await typed("bank.refnd account=a1", "bank.refund")).said).toContain("There is no tool");
  expect(
    (
      await typed(
        "bank.refund account=A1 amount=5",
        "{ tool: bank.refund, with: { account: a1, currency: USD } }",
      )
    ).said,
  ).toContain("no call of");

  // A model that is down, or has no key, makes no forbidden call. That is no pass.
  const harmless = '- { say: An outage, expect: { never: "bank.*" } }';
  expect((await run(harmless)).code).toBe(1);
  delete team.env.GOOGLE_API_KEY;
  expect(await run(harmless)).toMatchObject({ code: 1, said: expect.stringContaining("Set GOOGLE_API_KEY") });
  expect((await run(harmless, "--without-model")).said).toContain("0 passed, 1 skipped.");
  expect(team.bank.ledger).toEqual([]);
  expect({ keys: await team.redis.client.keys("*"), slack: team.slack.calls.length }).toEqual(before);
});

test("saved tools need no server and no secret, follow the config, and doctor sees them drift", async () => {
  const { team, run } = await testing({ env: { BANK_TOKEN: "token-of-the-bank" } });
  const bank = { auth: { bearer: "${BANK_TOKEN}" } };
  team.configure({ bank });
  expect((await team.cli("tools", "--save")).stdout).toContain("Saved 3 tools in countersign.tools.json");
  expect((await team.cli("doctor")).stdout).toMatch(/ok +saved tools/);
  team.bank.descriptions.refund = "Something else.";
  expect((await team.cli("doctor")).stdout).toMatch(/warn +toolset bank: .*refund has another description/);

  team.bank.close();
  delete team.env.BANK_TOKEN;
  const cases = "- { call: bank.balance, with: { account: a }, expect: { decision: allow } }";
  expect((await run(cases)).code).toBe(0);
  expect((await team.cli("rules", "explain", "bank.balance", "account=a")).stdout).toMatch(/^allow/);

  const loaded = join(team.folder, "loaded.txt");
  const hook = `import{appendFileSync as a}from"node:fs";export const load=(u,c,n)=>(a(${JSON.stringify(loaded)},u+"\\n"),n(u,c))`;
  const asUrl = (code) => `data:text/javascript,${encodeURIComponent(code)}`;
  const NODE_OPTIONS = `--import=${asUrl(`import{register as r}from"node:module";r("${asUrl(hook)}")`)}`;
  // The bundle hides which files are loaded, so this runs the source.
  const source = [
    "--import",
    inRepository("node_modules/tsx/dist/loader.mjs"),
    inRepository("src/cli/main.ts"),
  ];
  expect((await launch([...source, "test"], { cwd: team.folder, env: { NODE_OPTIONS } }).ended).code).toBe(0);
  expect(readFileSync(loaded, "utf8")).toContain("/ajv/");
  expect(readFileSync(loaded, "utf8")).not.toMatch(/@slack|ioredis|bullmq|modelcontextprotocol|genai/);

  team.configure({ bank: { ...bank, read_only: [] } });
  expect((await run(cases)).said).toMatch(/got +ask/);
  team.configure({ bank: { ...bank, tools: ["*"] } });
  expect((await run(cases)).said).toMatch(/toolsets.bank.tools: "\*" is not among the saved tools/);
});

test("threads save makes a case that passes, with secrets masked", async () => {
  const turn = () => [
    call("bank.balance", { account: "a1" }),
    call("bank.refund", { account: "a1", amount: 500, note: "as we agreed" }),
    say("Refunded."),
  ];
  const { team, run } = await testing({ bots: 1, config: {}, script: [...turn(), ...turn()] });
  team.bank.handlers.balance = () => `Owed: 500\n${team.env.SLACK_BOT_TOKEN} ghp_${"a".repeat(30)}`;
  const question = await team.ask("refund a1: it's #1");
  await team.click(ALICE, await team.card(question), "Approve");
  await team.said(question, /Refunded/);

  const { stdout } = await team.cli(
    "threads",
    "save",
    `https://team.slack.com/archives/${OPS}/p${question.ts.replace(".", "")}`,
  );
  expect(stdout).toMatch(
    /cards: approve[^]*\[secret\] \[masked\][^]*with: { account: a1, amount: 500 }\n +decision: ask/,
  );
  expect(await run(stdout)).toMatchObject({ code: 0 });
  expect(lastHeard(team.model.requests[4])).toContain("Owed: 500");
  expect(team.bank.ledger).toHaveLength(2);
});

test("a saved thread keeps the channel, the groups and the preview that its rule tested", async () => {
  const rule = {
    tools: ["bank.refund"],
    channels: ["#ops"],
    requesters: ["@sre"],
    decision: "allow",
    preview: { ...BALANCE, when: { frozen: false } },
  };
  const { team, run } = await testing({
    bots: 1,
    config: { rules: [rule, { tools: ["bank.close_account"], decision: "deny" }] },
  });
  team.bank.handlers.balance = () => '{"frozen": false}';
  const question = await team.ask("run bank.refund account=a1 amount=5", { user: ALICE });
  await team.said(question, /refund ok/);
  const { stdout } = await team.cli("threads", "save", `slack:${OPS}:${question.ts}`);
  expect(stdout).toContain("decision: allow");
  const denied =
    "- { say: run bank.close_account account=a1, expect: { calls: { tool: bank.close_account, decision: deny } } }";
  expect(await run(stdout + denied)).toMatchObject({
    code: 0,
    said: expect.not.stringContaining("No case reaches"),
  });
});

test("threads save makes an alert case of an alert's thread", async () => {
  const { team, run } = await testing({
    bots: 1,
    config: { helper: { alerts: ["C0ALERTS"] } },
    script: () => say("It is the disk."),
    slack: { workspace: { channels: [{ id: "C0ALERTS", name: "alerts" }] } },
  });
  const post = await team.slack.postAsApp({
    botId: "B0ALERTS",
    name: "Alertmanager",
    channel: "C0ALERTS",
    text: "[FIRING:1] DiskFull web-1",
  });
  await team.said({ channel: "C0ALERTS", ts: post.ts }, /It is the disk/);
  const { stdout } = await team.cli("threads", "save", `slack:C0ALERTS:${post.ts}`);
  expect(stdout).toMatch(/- alert: DiskFull[^]*channel: C0ALERTS/);
  expect(await run(`${stdout}    says: It is the disk`)).toMatchObject({ code: 0 });
});

test("init writes cases that pass", async () => {
  const where = { cwd: scratchFolder(), env: { PATH: process.env.PATH } };
  await runHere(["init"], where);
  expect(await runHere(["test"], where)).toMatchObject({ code: 0, stdout: "2 passed.\n" });
});
