import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { call, say } from "../support/gemini-stand-in.ts";
import { inRepository, launch, scratchFolder } from "../support/scratch.ts";
import { ALICE, startTeam, until } from "../support/team.ts";

const run = promisify(execFile);
const npm = async (cwd, ...args) => (await run("npm", args, { cwd })).stdout.trim();
const QUICKLY = ["--prefer-offline", "--no-audit", "--no-fund"];

/** A repository of its own, whose one commit is the working tree. */
async function gitUrl() {
  const folder = scratchFolder();
  const git = (...args) =>
    run("git", ["--git-dir", folder, "--work-tree", ".", ...args], { cwd: inRepository("") });
  await run("git", ["init", "--bare", folder]);
  await git("add", "--all");
  await git("-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--message", "Test");
  return `git+${pathToFileURL(folder).href}`;
}

const tarball = async (folder) =>
  join(folder, await npm(inRepository(""), "pack", "--silent", "--pack-destination", folder));

test.for([
  { from: "npm pack", source: tarball, global: false },
  { from: "a git URL", source: gitUrl, global: false },
  { from: "a git URL", source: gitUrl, global: true },
])(
  "installed from $from (global: $global), it runs an approval and the playground",
  { timeout: 300_000 },
  async ({ source, global }) => {
    const prefix = scratchFolder();
    writeFileSync(join(prefix, "package.json"), "{}");
    await npm(
      prefix,
      "install",
      ...QUICKLY,
      ...(global ? ["--global", "--prefix", prefix] : []),
      await source(prefix),
    );
    const bin = join(prefix, global ? "bin" : "node_modules/.bin", "countersign");

    const script = [call("bank.refund", { account: "a1", amount: 5 }), say("Refunded.")];
    const team = await startTeam({ bots: 0, script });
    const bot = launch([bin, "start"], { cwd: team.folder, env: team.env });
    await until(() => bot.said.stderr.includes("Countersign is ready") || !bot.running());
    expect(bot.said.stderr).toContain("Countersign is ready");
    const question = await team.ask("refund a1");
    await team.click(ALICE, await team.card(question), "Approve");
    await team.said(question, /Refunded/);
    expect(team.bank.calls("refund")).toHaveLength(1);

    const cwd = scratchFolder();
    expect(await launch([bin, "init"], { cwd }).ended).toMatchObject({ code: 0 });
    const dev = launch([bin, "dev"], { cwd, env: { PORT: "0" } });
    await until(() => dev.said.stdout.includes("Open http") || !dev.running());
    const url = /Open (\S+)/.exec(dev.said.stdout)?.[1];
    expect(url, dev.said.stderr).toBeDefined();
    expect(await (await fetch(url)).text()).toContain("<title>");
    expect(await dev.kill("SIGTERM")).toBe(0);
  },
);
