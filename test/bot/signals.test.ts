import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { call, say } from "../support/gemini-stand-in.ts";
import { FILESYSTEM_SERVER, gate, scratchFolder } from "../support/scratch.ts";
import { ALICE, buttonsOf, isCard, startTeam, textOf, until } from "../support/team.ts";

const never = () => gate().opened;

function isRunning(pid) {
  try {
    // A child whose parent has gone can linger as a zombie, which runs nothing.
    return (
      process.kill(pid, 0) &&
      !(process.platform === "linux" && / Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8")))
    );
  } catch {
    return false;
  }
}

test("one run survives kill -9 during a model call, a read and a post", { timeout: 90_000 }, async () => {
  const team = await startTeam({
    bots: 0,
    config: { takeover_after: "1s" },
    script: [
      say("Let me ", never()),
      call("bank.balance", { account: "a1" }),
      call("bank.refund", { account: "a1", amount: 5 }),
      say("Refunded."),
    ],
  });
  let bot = await team.spawnBot();
  async function killWhen(condition, then = () => {}) {
    await until(condition);
    await bot.kill();
    then();
    bot = await team.spawnBot();
  }
  team.bank.handlers.balance = never;
  team.slack.fail("chat.postMessage", { hang: true, applied: true, times: 1 });

  const question = await team.ask("refund a1");
  await killWhen(() => team.replies(question).length > 0);
  await killWhen(
    () => team.bank.ledger.length > 0,
    () => delete team.bank.handlers.balance,
  );
  await until(() => team.replies(question).some(isCard));
  await bot.kill();
  await team.addBot();
  await team.click(ALICE, await team.card(question), "Approve");

  expect(team.replies(question).map(textOf)).toEqual([
    expect.stringContaining("Done"),
    expect.stringMatching(/^Refunded/),
  ]);
  expect(team.bank.calls("refund")).toHaveLength(1);
});

test("with default settings, a write cut by kill -9 is reported as unknown, and never sent again", async () => {
  const team = await startTeam({ bots: 0, config: { takeover_after: undefined } });
  const bot = await team.spawnBot();
  team.bank.handlers.refund = never;
  const card = await team.refundCard();
  await team.slack.click({ user: ALICE, message: card, label: "Approve" });
  await until(() => team.bank.ledger.length > 0);
  await bot.kill();
  await team.addBot();
  await team.said(card, /\*\*Outcome unknown/);
  await team.settled();
  expect(buttonsOf(team.current(card))).toEqual(["It happened", "It did not", "Run again", "Details"]);
  expect(team.bank.ledger).toHaveLength(1);
});

test("SIGTERM hands over at once, lets a running write finish, and leaves no child", async () => {
  const pids = join(scratchFolder(), "pids");
  // A launcher with a stubborn child of its own, as `npx` and shell wrappers have.
  const launcher = `(trap '' TERM; exec sleep 600) & echo $$ $! >> "$0"; exec "$@"`;
  const files = {
    command: "sh",
    args: ["-c", launcher, pids, process.execPath, FILESYSTEM_SERVER, "."],
    tools: ["list_directory"],
    read_only: ["list_directory"],
  };
  // The lease outlasts the test, so only a handover can move the thread.
  const team = await startTeam({
    bots: 0,
    config: { takeover_after: "10m", toolsets: { files } },
    script: [say(never()), say("Taken over.")],
  });
  const bot = await team.spawnBot();
  const children = readFileSync(pids, "utf8").trim().split(" ").map(Number);
  const write = gate();
  team.bank.handlers.refund = () => write.opened;

  const card = await team.refundCard();
  await team.slack.click({ user: ALICE, message: card, label: "Approve" });
  const question = await team.ask("think");
  await until(() => team.bank.ledger.length > 0 && team.model.requests.length > 0);
  await team.addBot();
  const exit = bot.kill("SIGTERM");
  await team.said(question, /Taken over/);
  expect(bot.running()).toBe(true);

  write.open();
  expect(await exit).toBe(0);
  await team.said(card, /refund ok/);
  await until(() => textOf(team.current(card)).includes("Done"));
  expect(team.bank.ledger).toHaveLength(1);
  expect(children.filter(isRunning)).toEqual([]);
});

test("with Redis down, a message gets no ack, and is answered once when Redis is back", async () => {
  const team = await startTeam({ slack: { ackTimeoutMs: 3000 } });
  const card = await team.refundCard();
  await team.settled();
  await team.redis.kill();
  const question = await team.ask("help");
  await until(() => team.logs.some(({ message }) => message.includes("Slack got no ack")));
  expect(team.slack.unacked()).toBeGreaterThan(0);

  await team.redis.start();
  await team.said(question, /I am/);
  await team.click(ALICE, card, "Approve");
  expect(team.replies(question)).toHaveLength(1);
  expect(team.bank.calls("refund")).toHaveLength(1);
});

test("with no REDIS_URL, a private Redis is adopted after a crash, and stopped with the bot", async () => {
  const team = await startTeam({ bots: 0, env: { REDIS_URL: "" } });
  const first = await team.spawnBot();
  const card = await team.refundCard();
  await first.kill();
  const second = await team.spawnBot();
  await team.slack.click({ user: ALICE, message: card, label: "Approve" });
  await team.said(card, /refund ok/);

  await second.kill("SIGTERM");
  const log = () => readFileSync(join(team.folder, ".countersign/redis/redis.log"), "utf8");
  await until(() => log().includes("ready to exit"));
  expect(log().match(/is starting/g)).toHaveLength(1);
});

test("work that fails every time is set aside, and its asker is told", async () => {
  const team = await startTeam({ config: { takeover_after: "400ms" } });
  team.slack.fail("users.info", { status: 500, times: 1000 });
  expect(await team.answerTo("help")).toContain("set it aside");
});
