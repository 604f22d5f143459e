import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { call, say } from "../support/gemini-stand-in.ts";
import { ALICE, BOB, CAROL, DAN, startTeam, textOf, until } from "../support/team.ts";

const SMALL = { id: "small", tools: ["bank.refund"], when: { amount: { lt: 10 } }, decision: "allow" };
const NO_CLOSING = { id: "no-closing", tools: ["bank.close_account"], decision: "deny" };
const TOKEN = `ghp_${"a".repeat(30)}`;

const rowsOf = ({ stdout }) =>
  stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

async function teamWithWrites() {
  const team = await startTeam({
    config: { rules: [SMALL, NO_CLOSING] },
    script: [call("bank__refund", { account: "by-model", amount: 1 }), say("Done.")],
  });
  await team.answerTo("run bank.balance account=a1");
  await team.answerTo('run bank.refund account=a1 amount=5 note="=1+1"');
  await team.click(ALICE, await team.refundCard("account=a2 amount=50"), "Approve");
  await team.click(
    BOB,
    await team.refundCard(`account=a3 amount=60 note=${TOKEN}`, { user: BOB }),
    "Approve",
  );
  await team.click(BOB, await team.refundCard("account=a4 amount=700"), "Deny");
  await team.answerTo("run bank.close_account account=a5");
  await team.answerTo("Refund 1 to by-model");
  await team.refundCard("account=a6 amount=800");
  await team.settled();
  return team;
}

test("the report has one row for each attempted write, with its people, authority and result", async () => {
  const team = await teamWithWrites();
  const rows = rowsOf(await team.cli("audit", "report", "--format", "jsonl"));
  expect(rows).toMatchObject([
    {
      requester: DAN,
      requester_name: "Dan",
      rule: ["small"],
      approvers: [],
      outcome: "done",
      result: expect.stringContaining("refund ok"),
    },
    {
      approvers: [ALICE],
      approver_names: ["Alice"],
      self_approved: false,
      rule: ["the default"],
      args: { amount: 50 },
    },
    { requester: BOB, self_approved: true, args: { note: "[masked]" } },
    { outcome: "denied", denier: BOB, denier_name: "Bob", approvers: [], args: { currency: "USD" } },
    { tool: "bank.close_account", outcome: "refused", rule: ["no-closing"] },
    { model: "gemini-flash-latest", instruction: expect.stringMatching(/^\w{16}$/) },
    { outcome: "waiting", args: { account: "a6" } },
  ]);
  expect((await team.audit()).filter(({ type }) => type === "model")).toHaveLength(1);

  const [head, first] = (await team.cli("audit", "report", "--format", "csv")).stdout.split("\r\n");
  expect(head).toContain("self_approved,args.account,args.amount,args.note,args.currency,justification");
  expect(first).toContain(",a1,5,'=1+1,USD,");
  const table = (await team.cli("audit", "report", "--actor", ALICE)).stdout.trim().split("\n");
  expect(table).toEqual([
    expect.stringMatching(/^at +tool/),
    expect.stringMatching(/Dan +U0DAN +Alice +U0ALICE +false +a2/),
  ]);

  await team.restart();
  await team.restart({ rules: [NO_CLOSING] });
  expect((await team.cli("audit", "policy")).stdout.trim().split("\n")).toHaveLength(2);
  expect(JSON.parse((await team.cli("audit", "policy", rows[0].policy)).stdout).rules[0].need.source).toBe(
    "small",
  );
});

test("rules diff lists what would differ, looser first, and says what it cannot tell", async () => {
  const team = await teamWithWrites();
  async function diff(rules, more = {}) {
    team.configure({ rules, ...more });
    const { stdout, stderr } = await team.cli("rules", "diff", "--since", "30d");
    return stdout + stderr;
  }
  const refund = (rule) => [SMALL, NO_CLOSING, { tools: ["bank.refund"], ...rule }];
  expect(await diff([NO_CLOSING, SMALL])).toBe(
    "Of 8 calls: 0 looser, 0 stricter, 8 the same, 0 cannot be told.\n",
  );
  expect(
    await diff([
      { ...SMALL, when: { amount: { lt: 55 } } },
      { tools: ["bank.refund"], when: { amount: { gt: 750 } }, quorum: 2 },
    ]),
  ).toMatch(
    /^Looser[^]*now: allow \(small\)\n.*"a2"[^]*was: deny \(no-closing\)[^]*Stricter[^]*now: ask 2 of[^]*"a6"[^]*2 looser, 1 stricter/,
  );
  const large = { when: { amount: { gte: 10 } } };
  const totals = { day: { tools: ["bank.refund"], sum: "amount", per: "1d" } };
  const preview = { tool: "bank.balance", args: { account: "{{account}}" }, when: { frozen: true } };
  for (const [rules, more, expected] of [
    [refund({ ...large, approvers: [ALICE, BOB, CAROL] }), {}, /4 looser, 0 stricter/],
    [refund({ ...large, grant: "1h" }), {}, /4 looser/],
    [refund({ ...large, justification: true }), {}, /0 looser, 4 stricter/],
    [refund({ channels: ["#ops"], decision: "deny" }), {}, /6 stricter/],
    [refund({ channels: ["#nowhere"], decision: "deny" }), {}, /id of #nowhere[^]*6 cannot/],
    [
      refund({ when: { note: { present: true, matches: "^ghp_" } }, decision: "deny" }),
      {},
      /note is masked[^]*1 cannot/,
    ],
    [
      refund({ when: { amount: { gt: 750 } }, requesters: ["@sre"], decision: "deny" }),
      {},
      /who was in @sre[^]*1 cannot/,
    ],
    [refund({ totals: { day: { gt: 100 } }, decision: "deny" }), { totals }, /total day[^]*6 cannot/],
    [refund({ preview, decision: "deny" }), {}, /preview's frozen[^]*6 cannot/],
    [refund({ origins: { account: ["requester"] }, decision: "deny" }), {}, /origin of account[^]*6 cannot/],
    [[SMALL, NO_CLOSING], { bank: { untrusted: ["balance"] } }, /`untrusted`[^]*1 cannot/],
    [[SMALL, NO_CLOSING], { bank: { read_only: ["balance", "refund"] } }, /allow \(read_only\)[^]*4 looser/],
    [
      [SMALL],
      { bank: { tools: ["refund"], read_only: [] } },
      /no longer has the tool[^]*0 looser, 1 stricter/,
    ],
  ] as const)
    expect(await diff(rules, more)).toMatch(expected);
});

test("past its size the audit archives itself, or tells the admins once, and every command still reads it all", async () => {
  const team = await teamWithWrites();
  const report = (...more) => team.cli("audit", "report", "--format", "jsonl", ...more);
  const [before, { stdout: exported }] = [await report(), await team.cli("audit", "export")];
  const config = (audit) => ({ rules: [SMALL, NO_CLOSING], audit: { max_size: "4KB", ...audit } });
  const told = () => team.slack.messages(team.slack.dm(ALICE)).map(textOf);
  await team.restart(config({}));
  await until(() => told().length > 0);
  await team.restart(config({}));

  await team.restart(config({ archive_to: "archive" }));
  await until(() => team.logs.some(({ message }) => message.startsWith("archived")));
  expect(told()).toEqual([expect.stringContaining("audit.archive_to")]);
  expect(await team.redis.client.xlen("{countersign}:audit")).toBeLessThan(10);
  expect(await report()).toEqual(before);
  expect((await team.cli("audit", "export")).stdout).toBe(exported);
  expect((await team.cli("audit", "verify")).stdout.match(/is whole/g)).toHaveLength(2);

  await team.cli("audit", "archive", "rest.jsonl");
  const first = join(team.folder, "archive", readdirSync(join(team.folder, "archive"))[0]);
  expect((await report()).stderr).toMatch(/were archived, and are left out/);
  expect(await report("--with", "rest.jsonl")).toEqual(before);
  expect(await report("--file", "rest.jsonl", first, first)).toEqual(before);
  writeFileSync(first, readFileSync(first, "utf8").replace('"amount":50', '"amount":5'));
  expect(await report()).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringContaining("was changed"),
  });
});

test("a finding reaches the report, waits show with no model, and an archive that fails keeps its records", async () => {
  const team = await startTeam();
  team.bank.handlers.refund = (_, connection) => connection.drop();
  const card = await team.refundCard();
  await team.click(BOB, card, "Approve");
  await team.click(BOB, team.current(card), "It happened");
  expect(await team.answerTo("usage")).toContain("1 decided");

  await team.restart({ audit: { max_size: "1KB", archive_to: "countersign.yml/archive" } });
  const told = await until(() => team.slack.messages(team.slack.dm(ALICE))[0]);
  expect(textOf(told)).toMatch(/Archiving it failed.*ENOTDIR/);
  team.configure();
  expect(rowsOf(await team.cli("audit", "report", "--format", "jsonl"))).toMatchObject([
    { outcome: "unknown", finding: `happened (${BOB})` },
  ]);
});
