import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { keys } from "../../src/adapters/redis/keys.ts";
import { DEFAULT_SCOPES } from "../../src/playground/workspace/identity.ts";
import { say } from "../support/gemini-stand-in.ts";
import { countersign, FILESYSTEM_SERVER, scratchFolder } from "../support/scratch.ts";
import { OPS, startTeam } from "../support/team.ts";

test("init writes a config that works in a piped chat, which never touches REDIS_URL", async () => {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, ".gitignore"), "dist");
  expect((await countersign(["init"], { cwd }).ended).stdout).toContain(
    "https://api.slack.com/apps?new_app=1&manifest_json=",
  );
  expect(readFileSync(join(cwd, ".gitignore"), "utf8")).toBe("dist\n.env\n.countersign/\n");
  expect(statSync(join(cwd, ".env")).mode & 0o077).toBe(0);

  const input = 'run tasks.add_task title="Buy milk"\r\n\r\n/approve\r\nrun tasks.list_tasks\r\n';
  const { code, stdout, stderr } = await countersign(["chat"], {
    cwd,
    input,
    env: { REDIS_URL: join(cwd, "no-such.sock") },
  }).ended;
  expect(stdout).toMatch(/Approval needed[^]*Done[^]*list_tasks[^]*Buy milk/);
  expect([code, stderr]).toEqual([0, expect.stringContaining("the tools are real")]);
});

test("init looks approvers up by name, and keeps the rest of the config", async () => {
  const team = await startTeam({ bots: 0 });
  writeFileSync(team.file, `# Ours\n${readFileSync(team.file, "utf8")}`);
  const [found, missing] = [
    await team.cli("init", "--approver", "carol", "@Dan"),
    await team.cli("init", "--approver", "Guest"),
  ];
  expect([found.code, missing.code, missing.stderr]).toEqual([
    0,
    1,
    expect.stringContaining("No full member"),
  ]);
  expect((await team.cli("init", "--approver", "")).stderr).toContain("Give --approver a name");
  expect(readFileSync(team.file, "utf8")).toMatch(
    /^# Ours\napprovers:\n {2}- U0CAROL # Carol\n {2}- U0DAN # Dan\n[^]*bank:/,
  );
});

test("doctor passes a sound set-up, and names the fix for each fault", async () => {
  const team = await startTeam({ bots: 0, script: () => say("OK") });
  expect(await team.cli("doctor")).toMatchObject({ code: 0, stdout: expect.not.stringMatching(/FAIL|warn/) });
  team.slack.setScopes(DEFAULT_SCOPES.filter((scope) => !scope.startsWith("mpim:")));
  expect(await team.cli("doctor")).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/warn.*message\.mpim/),
  });

  team.configure({
    approvers: ["U0NOBODY", "@sre"],
    helper: { channels: ["#random"] },
    bank: { tools: ["refnd"] },
    rules: [{ tools: ["bank.refund"], when: { amount: { lte: 50 } }, decision: "allow" }],
  });
  team.slack.setFreePlan(true);
  team.slack.setScopes(["users:read", "usergroups:read", "channels:read", "groups:read"]);
  await team.redis.client.config("SET", "maxmemory-policy", "allkeys-lru");
  const { code, stdout } = await team.cli("doctor");
  expect(code).toBe(1);
  for (const fix of [
    "missing app_mentions:read",
    "/invite",
    "no such person",
    "free plan",
    "noeviction",
    'rule 1: "amount" has no lower bound',
    "Did you mean `refund`",
  ])
    expect(stdout).toContain(fix);
});

test("rules explain takes the time, totals, a preview and a justification", async () => {
  const tools = ["bank.refund"];
  const totals = { refunded: { tools, sum: "amount", per: "24h" } };
  const preview = { tool: "bank.balance", args: { account: "{{account}}" }, when: { open: true } };
  const rules = [
    {
      id: "small",
      tools,
      totals: { refunded: { lte: 200 } },
      preview,
      justification: true,
      decision: "allow",
    },
    { id: "freeze", tools, during: { from: "2020-12-20", to: "2020-12-31" }, decision: "deny" },
  ];
  const team = await startTeam({ bots: 0, config: { totals, rules } });
  const explain = async (...args) =>
    (await team.cli("rules", "explain", "bank.refund", "account=a", "amount=50", ...args)).stdout;
  const open = ["--preview", '{"open": true}'];
  expect(await explain(...open)).toMatch(/^allow:[^]*small \(allow\)[^]*first give a justification/);
  expect(await explain(...open, "--justification", "Twice", "--total", "refunded=150")).toMatch(
    /^allow: it runs at once/,
  );
  expect(await explain(...open, "--total", "refunded=150.5")).toMatch(/^ask:[^]*refunded is 200.5 with/);
  expect(await explain()).toMatch(/^ask:[^]*No --preview/);
  expect(await explain("--at", "2020-12-31T23:00")).toMatch(/^deny:.*\(freeze\)/);
  expect(team.bank.ledger).toEqual([]);
});

test("tools and rules explain say what each agent sees, and what would happen", async () => {
  const rules = [
    { tools: ["bank.refund"], when: { amount: { gt: 100 } }, quorum: 2, reason: "It is a lot." },
    { tools: ["bank.refund"], requesters: ["@interns"], decision: "deny" },
  ];
  const team = await startTeam({ bots: 0, config: { rules } });
  const explain = (...args) => team.cli("rules", "explain", "bank.refund", "account=a b", ...args);
  const [tools, large, intern] = await Promise.all([
    team.cli("tools"),
    explain("amount=101"),
    explain("amount=1", "--group", "@interns"),
  ]);
  expect(tools.stdout).toMatch(
    /^helper\n {2}read {3}bank\.balance account=TEXT\n[^]*write {2}bank\.refund .*rule 1: ask/,
  );
  expect(large.stdout).toMatch(
    /^ask:[^]*rule 1: 2 of U0ALICE and U0BOB, not the requester, within 1 day\. It is a lot\./,
  );
  expect(intern.stdout).toMatch(/^deny:[^]*rule 2 \(deny\) matches/);
  expect(team.bank.ledger).toEqual([]);
});

test("start-up stops with the server's name and its stderr, or the tool that it lacks", async () => {
  const server = (args, tools = ["*"]) => ({
    command: process.execPath,
    args,
    tools,
    env: { API_TOKEN: "top-secret-value" },
  });
  const toolsets = {
    crashing: server(["-e", "console.error('bad key', process.env.API_TOKEN); process.exit(3)"]),
    absent: { command: "no-such-program", tools: ["*"] },
    files: server([FILESYSTEM_SERVER, "."], ["mov_file"]),
  };
  const team = await startTeam({ bots: 0, config: { toolsets } });
  const { code, stderr } = await countersign(["start"], { cwd: team.folder, env: team.env }).ended;
  expect(code).toBe(1);
  expect(stderr).toMatch(
    /"crashing"[^]*bad key \[secret\][^]*"absent"[^]*ENOENT[^]*"files"[^]*no tool "mov_file"[^]*`move_file`[^]*running on stdio/,
  );
  expect(stderr).not.toContain("top-secret-value");
});

test("start-up stops with the line of a rule that would do nothing, or with the token that is wrong", async () => {
  const team = await startTeam({ bots: 0, config: { rules: [{ tools: ["bank.refnd"] }] } });
  await expect(team.addBot()).rejects.toThrow(
    /countersign\.yml:\d+: rules\[1\]\.tools: "bank\.refnd" names no listed tool/,
  );
  team.configure();
  await expect(team.addBot({ SLACK_BOT_TOKEN: "xoxb-wrong" })).rejects.toThrow(
    /invalid_auth\. Set SLACK_BOT_TOKEN/,
  );
  await expect(team.addBot({ SLACK_APP_TOKEN: "xapp-wrong" })).rejects.toThrow(/Set SLACK_APP_TOKEN/);
  await team.redis.client.set("{countersign}:format", "3");
  await expect(team.addBot()).rejects.toThrow(/newer Countersign/);
});

test("threads show names a log entry that cannot be read, and doctor says where its copy is but not what it holds", async () => {
  const team = await startTeam({ damaged: true });
  const { client } = team.redis;
  const card = await team.refundCard();
  await team.settled();
  const thread = `slack:${OPS}:${card.thread_ts}`;
  const position = await client.rpush(keys.log(thread), "private words, and not JSON");
  expect((await team.cli("threads", "show", thread)).stdout).toContain(
    `Entry ${position} of its log cannot be read`,
  );

  const { stdout } = await team.cli("doctor");
  expect(stdout).toContain(`log:${thread} cannot be read`);
  expect(stdout).not.toContain("private w");
  expect(await client.get(/Redis key (\S+)/.exec(stdout)[1])).toContain("private words");
});
