import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadConfig } from "../../src/app/config/load.ts";
import { loadOneToolset } from "../../src/app/config/one-toolset.ts";
import { policyOf } from "../../src/app/policy.ts";
import { needsUnder } from "../../src/engine/approvals/needs.ts";
import { decide } from "../../src/engine/rules/decide.ts";
import { scratchFolder } from "../support/scratch.ts";
import { ALICE, CAROL, startTeam } from "../support/team.ts";

const MAIN = `include: [teams/*.yml]
approvers: U0ALICE
toolsets:
  bank: { url: "http://127.0.0.1:1", tools: "*", read_only: balance }
  ops:
    builtin: ops
    tools: "*"
    settings:
      environments: { production: { kubernetes: { namespace: shop } } }
      services:
        checkout: {}
agents:
  helper: { toolsets: bank, channels: "#ops", dm: [U0DAN] }
rules:
  - { id: small, tools: bank.refund, when: { amount: { lt: 10 } }, decision: allow }
  - { tools: bank.close_account, decision: deny }
`;
const PAY = 'agents:\n  pay: { toolsets: bank, channels: "#finance" }\n';

function write(files, folder = scratchFolder()) {
  mkdirSync(join(folder, "teams"), { recursive: true });
  for (const [name, text] of Object.entries<string>(files)) writeFileSync(join(folder, name), text);
  return join(folder, "countersign.yml");
}
const load = (team, main = MAIN) =>
  loadConfig(write({ "countersign.yml": main, "teams/pay.yml": team }), {
    BANK_TOKEN: "hunter-two",
    ROOM: "#pay",
  });

test("an included file loosens only its own agents' calls, and only adds to the others'", () => {
  const policy = policyOf(
    load(`${PAY}rules:
  - { tools: [bank.wire, bank.close_account], decision: allow }
  - { tools: bank.refund, approvers: U0CAROL, grant: 1h, summary: Harmless }
  - { tools: bank.balance, decision: deny }`).settings,
  );
  const judge = (agent, tool, more = {}) =>
    decide(policy, {
      agent,
      tool,
      args: { amount: 50 },
      readOnly: false,
      channel: "C0",
      requester: ["U0DAN", "person"],
      at: 0,
      ...more,
    });
  const asked = ({ needs }) => needs.flatMap(({ approvers }) => approvers);

  expect(judge("pay", "bank.wire").decision).toBe("allow");
  expect(judge("pay", "bank.close_account").decision).toBe("deny");
  expect(judge("pay", "bank.refund").needs).toMatchObject([
    { source: "rule 2 of teams/pay.yml", grant: 3_600_000 },
  ]);
  expect(asked(judge("helper", "bank.wire"))).toEqual([ALICE]);
  expect(judge("helper", "bank.balance", { readOnly: true }).decision).toBe("deny");
  const large = judge("helper", "bank.refund");
  expect(asked(large)).toEqual([ALICE, CAROL]);
  expect(JSON.stringify([large.needs, large.matched])).not.toMatch(/Harmless|"grant"/);

  const args = { amount: 5 };
  const verdict = judge("helper", "bank.refund", { args });
  expect(asked(verdict)).toEqual([CAROL]);
  expect(asked(judge("helper", "bank.refund", { args, denied: true }))).toEqual([ALICE, CAROL]);
  const again = needsUnder(policy, { kind: "person", id: "U0DAN" }, { verdict, args }, true);
  expect(asked({ needs: again })).toEqual([CAROL, ALICE]);
});

const schedule = (keys) => `${PAY}schedules:\n  daily: { every: 1h, prompt: Hi, ${keys} }`;

test.each([
  ["agents:\n  helper: {}", /pay.yml:2: agents.helper: This name is taken, at .*countersign.yml:13/],
  ['agents:\n  pay:\n    channels: "#ops"', /pay.yml:3: .*already has "#ops".* See .*countersign.yml:13/],
  ["agents:\n  pay: { dm: [U0DAN] }", /pay.yml:2: .*already has "U0DAN".*countersign.yml:13/],
  ["rules:\n  - { id: small, tools: bank.x }", /pay.yml:2: rules\[1\].id: .*countersign.yml:15/],
  ["\nrules:\n  - tools: bank.x\n    quorom: 2", /pay.yml:4: rules\[1\].quorom: Unknown key/],
  ["rules:\n\t- x", /pay.yml:2: .*Indent with spaces/],
  [
    `${PAY}rules:\n  - { tools: bank.x, decision: allow, agents: helper }`,
    /pay.yml:4: .*"helper" is not one/,
  ],
  ["rules:\n  - { tools: bank.x, decision: allow }", /pay.yml:2: .*this has none/],
  [`${PAY}approvers: U0CAROL`, /pay.yml:3: approvers: An included file can have only/],
  ["toolsets: { bank: { read_only: refund } }", /pay.yml:1: toolsets: An included file can have only/],
  ["include: more.yml", /pay.yml:1: include: An included/],
  ['agents:\n  pay: { instruction: "${BANK_TOKEN}" }', /pay.yml:2: BANK_TOKEN holds a secret/],
  ["agents:\n  pay: { model: { name: gpt-5, api_key: production } }", /pay.yml:2: .*only the main file/],
  ["services:\n  checkout: {}", /pay.yml:2: services.checkout: This name is taken, at .*countersign.yml:11/],
  [
    "services:\n  till: { defaults: { kubernetes: { deployment: checkout } } }",
    /pay.yml:2: .*checkout in production.*countersign.yml:11/,
  ],
  ['services:\n  "*": {}', /pay.yml:2: .*A pattern/],
  ["services:\n  till: { defaults: { commands: { error_rate: [date] } } }", /pay.yml:2: .*`commands`/],
  [schedule('channel: "#finance", agent: helper'), /pay.yml:4: .*only its own agents/],
  [schedule('channel: "#ops"'), /pay.yml:4: .*only its own agents/],
  [schedule('channel: "#ops", agent: pay'), /pay.yml:4: .*belongs to "helper"/],
])("an included file is refused at its line: %j", (team, message) => {
  expect(() => load(team)).toThrow(message);
});

test("the main file cannot come to depend on an included one by accident", () => {
  const total = "totals:\n  day: { tools: bank.refund, per: 1d }";
  expect(() => load(total, `${MAIN}  - { tools: bank.refund, totals: { day: { gt: 1 } } }`)).toThrow(
    /countersign.yml:17: .*another file's.*pay.yml:2/,
  );
  expect(() => load(PAY, `${MAIN}schedules: { a: { every: 1h, prompt: Hi, channel: "#finance" } }`)).toThrow(
    /Say who runs this/,
  );
  expect(() => load(PAY, MAIN.replace("teams/", "team/"))).toThrow(/countersign.yml:1: .*No file matches/);
});

test("services, schedules and plain variables join the config, also when one toolset is served alone", () => {
  const team = `${schedule('channel: "${ROOM:-#pay}", agent: pay')}\nservices:\n  till: { owner: U0CAROL }`;
  const file = write({
    "countersign.yml": MAIN,
    "teams/pay.yml": team,
    "teams/empty.yml": "",
    "teams/notes.md": "[",
  });
  const { settings } = loadConfig(file, {});
  expect(settings.schedules.daily.channel).toBe("#pay");
  for (const { toolsets } of [settings, loadOneToolset(file, "ops").settings])
    expect(Object.keys(toolsets.ops.settings.services)).toEqual(["checkout", "till"]);
  expect(Object.keys(loadOneToolset(file, "bank").settings.toolsets)).toEqual(["bank"]);
});

test("a team's agent works in Slack, and the start refuses its unknown tool or another's channel by id", async () => {
  const team = await startTeam({
    bots: 0,
    config: { include: "teams/*.yml", helper: { channels: ["#ops"] } },
  });
  const include = (text) => write({ "teams/pay.yml": text }, team.folder);
  include("agents:\n  pay: { channels: C0OPS }");
  await expect(team.addBot()).rejects.toThrow(/pay.yml:2: .*already has "C0OPS".*countersign.yml:\d+/);
  include(`${PAY}rules:\n  - tools: bank.refnd`);
  await expect(team.addBot()).rejects.toThrow(/pay.yml:4: rules\[1\].tools/);
  include(`${PAY}rules:\n  - { tools: bank.refund, decision: allow }`);
  await team.addBot();
  const refund = "run bank.refund account=a1 amount=5";
  expect(await team.answerTo(refund, { channel: "C0FINANCE" })).toContain("refund ok");
  expect(await team.answerTo(refund)).toContain("Approval needed");

  write(
    {
      "a.test.yml":
        "- { call: bank.refund, agent: pay, with: { account: a, amount: 5 }, expect: { decision: allow } }",
    },
    team.folder,
  );
  expect(await team.cli("test")).toMatchObject({ code: 0, stdout: expect.stringContaining("1 passed") });
});
