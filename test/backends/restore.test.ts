import { execFileSync } from "node:child_process";
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../support/scratch.ts";
import { ALICE, startTeam, textOf, until } from "../support/team.ts";
import { LOGIN, PASSWORD, startServer } from "./support/redis-servers.ts";

const cli = ({ port }, ...args) =>
  execFileSync("redis-cli", ["-h", "127.0.0.1", "-p", String(port), ...args], {
    env: { PATH: process.env.PATH, REDISCLI_AUTH: PASSWORD },
    stdio: "pipe",
  }).toString();
const at = ({ address }) => ({ REDIS_URL: `redis://${LOGIN}${address}` });

test("a backup restored as the manual says keeps its cards and audit, and repeats no write", async () => {
  const original = await startServer(["appendonly yes"]);
  const team = await startTeam({ bots: 0, env: at(original), config: { admins: [ALICE] } });
  const press = (message, label) => team.slack.click({ user: ALICE, message, label });
  const ingress = await team.addBot({}, "ingress");
  let worker = await team.addBot({}, "worker");
  const waiting = await team.refundCard("account=waiting amount=1");
  const inFlight = await team.refundCard("account=in-flight amount=2");
  await worker.stop();

  // The worst moment for a backup: a click is stored, and its write is made just afterwards.
  await press(inFlight, "Approve");
  const folder = scratchFolder();
  cli(original, "bgsave");
  await until(() => cli(original, "info", "persistence").includes("rdb_bgsave_in_progress:0"));
  copyFileSync(join(original.folder, "dump.rdb"), join(folder, "dump.rdb"));
  worker = await team.addBot({}, "worker");
  await team.said(inFlight, /refund ok/);
  await Promise.all([ingress.stop(), worker.stop()]);
  await original.kill();

  const loading = await startServer([`dir ${folder}`, "appendonly no"]);
  const now = String(Math.ceil(Date.now() / 1000));
  cli(loading, "mset", "{countersign}:record:paused", "restore", "{countersign}:record:restored", now);
  cli(loading, "config", "set", "appendonly", "yes");
  await until(() =>
    /aof_rewrite_in_progress:0\s+aof_rewrite_scheduled:0/.test(cli(loading, "info", "persistence")),
  );
  await loading.kill();
  const restored = await startServer([`dir ${folder}`, "appendonly yes"]);
  team.env.REDIS_URL = at(restored).REDIS_URL;
  expect((await team.cli("audit", "verify")).stdout).toContain("The chain is whole");

  await team.addBot();
  await team.said(inFlight, /Writes are paused/);
  await team.ask("stop", { user: ALICE, under: inFlight });
  await team.said(inFlight, /[Ss]topped/);
  await expect.poll(() => textOf(team.current(inFlight))).toMatch(/Withdrawn[^]*may have run/);
  expect(textOf(team.current(inFlight))).not.toContain("did not run");
  await team.slack.click({ user: ALICE, message: waiting, label: "Details" });
  await expect.poll(() => textOf(team.slack.modal(ALICE) ?? {})).toContain("may have run");
  await team.ask("resume", { user: ALICE });
  await press(waiting, "Approve");
  await team.said(waiting, /refund ok/);
  expect(team.bank.calls("refund").map(({ account }) => account)).toEqual(["in-flight", "waiting"]);
});
