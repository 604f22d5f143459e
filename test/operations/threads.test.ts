import { expect, test } from "vitest";
import { call, say } from "../support/gemini-stand-in.ts";
import { ALICE, BOB, CAROL, DAN, OPS, startTeam } from "../support/team.ts";

const showing =
  (team) =>
  async (...args) => {
    const { stdout, stderr } = await team.cli("threads", "show", ...args);
    return stdout + stderr;
  };

test("threads show tells why a run did what it did, from a link or any id", async () => {
  const team = await startTeam({
    script: [
      call("bank.balance", { account: "a1" }),
      call("bank.refund", { account: "a1", amount: 500 }),
      say("Refunded."),
    ],
    config: { rules: [{ tools: ["bank.refund"], quorum: 2 }] },
  });
  team.bank.handlers.balance = () => `\u001b[2J${team.env.SLACK_BOT_TOKEN} ${"long ".repeat(100)}end`;
  const question = await team.ask("refund a1");
  const card = await team.card(question);
  const threads = showing(team);
  const id = `slack:${OPS}:${question.ts}`;
  expect(await threads(id)).toMatch(
    /^Run \w+, by the agent helper \(agent\): bank.refund waits for approval$/m,
  );
  for (const user of [CAROL, ALICE, BOB]) await team.click(user, card, "Approve");

  const link = (message) => `https://team.slack.com/archives/${OPS}/p${message.ts.replace(".", "")}`;
  const { stdout } = await team.cli("threads", "show", `<${link(card)}?thread_ts=${question.ts}&cid=${OPS}>`);
  const steps = [
    "answered",
    `${DAN} asked "refund a1"`,
    "read 100 tokens and wrote 20",
    'planned bank.balance {"account":"a1"}',
    "bank.balance started, allowed by read_only",
    "needs 2 of U0ALICE, U0BOB",
    `${CAROL} pressed approve on bank.refund, and was refused`,
    `${ALICE} approved`,
    `${BOB} approved`,
    "bank.refund started, allowed by approval",
    'bank.refund ended as done: "refund ok for a1"',
    'answered "Refunded."',
  ];
  steps.reduce((from, step) => (expect(stdout.slice(from)).toContain(step), stdout.indexOf(step, from)), 0);
  for (const hidden of ["\u001b", team.env.SLACK_BOT_TOKEN, "long end"]) expect(stdout).not.toContain(hidden);

  const { run, approval } = (await team.audit()).find(({ type }) => type === "ask");
  for (const target of [link(question), ` \`${run.toUpperCase()}\` `, approval])
    expect(await threads(target)).toBe(stdout);
  expect(await threads(id, "--full")).toContain("long end");
  expect(JSON.parse(await threads(id, "--json")).events[0]).toMatchObject({ type: "request", run });
});

test("threads show finds a direct message and a refusal, and says what to give for anything else", async () => {
  const team = await startTeam({ config: { helper: { channels: ["#random"] } } });
  const direct = await team.ask("run bank.balance account=a1", { channel: team.slack.dm(DAN) });
  await team.ask("run bank.balance account=unrelated", { channel: direct.channel });
  const reply = await team.ask("run bank.balance account=a2", { channel: direct.channel, under: direct });
  const refused = await team.ask("hello");
  await team.settled();
  const threads = showing(team);

  const link = `https://team.slack.com/archives/${direct.channel}/p${direct.ts.replace(".", "")}`;
  expect(await threads(link)).toMatch(/^Thread slack:dm:U0DAN[^]*balance ok for a1[^]*balance ok for a2/);
  for (const format of [[], ["--json"]]) expect(await threads(link, ...format)).not.toContain("unrelated");
  expect(await threads(link.replace(/\d+$/, reply.ts.replace(".", "")))).toBe(await threads(link));
  expect(await threads(link.replace(/\d+$/, "1000000000000001"))).toContain("Nothing is stored");
  expect(await threads(`https://app.slack.com/client/T1/${OPS}/thread/${OPS}-${refused.ts}`)).toContain(
    "turned away: No agent works in this channel",
  );
  for (const target of ["", "nonsense", "slack:C1:1.2"]) expect(await threads(target)).toContain("Copy link");
  expect(await threads(link, "--dev")).toContain("The playground has stored nothing");
});
