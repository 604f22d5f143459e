import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { Redis } from "ioredis";
import { onTestFinished, vi } from "vitest";
import { startPrivateRedis } from "../../src/adapters/redis/private-server.ts";

export const inRepository = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

export const FILESYSTEM_SERVER = inRepository(
  "node_modules/@modelcontextprotocol/server-filesystem/dist/index.js",
);

/** The path of a browser, if there is one. */
export const CHROMIUM = process.env.PATH.split(delimiter)
  .flatMap((folder) => ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)))
  .find(existsSync);

/** A folder that lasts for the current test. */
export function scratchFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "cs-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

async function isRefused(socket) {
  const probe = connect(socket);
  const error = await once(probe, "connect").catch((thrown) => thrown);
  probe.on("error", () => {}).destroy();
  return error.code === "ECONNREFUSED";
}

/** A real Redis that lasts for the current test, and can be killed and started again. */
export async function scratchRedis() {
  const folder = scratchFolder();
  const start = () => startPrivateRedis(folder, process.env.PATH);
  const { socket } = await start();
  const client = new Redis(socket, { retryStrategy: () => 20, maxRetriesPerRequest: null }).on(
    "error",
    () => {},
  );
  async function kill() {
    const pid = Number(/process_id:(\d+)/.exec(await client.info("server"))[1]);
    const closed = new Promise((resolve) => client.once("close", resolve));
    process.kill(pid, "SIGKILL");
    await closed;
    // A dying process may close its connections before the socket that it listens on.
    await vi.waitUntil(() => isRefused(socket), { timeout: 20_000, interval: 5 });
  }
  onTestFinished(async () => {
    await start();
    await kill();
    client.disconnect();
  });
  return { socket, client, kill, start };
}

/** Runs a program with only the environment that it is given. It is killed when the test ends. */
export function launch(
  args: string[],
  { cwd = undefined as string, env = {}, input = undefined as string } = {},
) {
  const child = spawn(process.execPath, args, {
    cwd,
    env: { PATH: process.env.PATH, HOME: process.env.HOME, ...env },
  });
  const said = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"])
    child[stream].setEncoding("utf8").on("data", (text) => (said[stream] += text));
  if (input !== undefined) child.stdin.end(input);
  const ended = once(child, "close").then(([code]) => ({ code, ...said }));
  const exited = once(child, "exit");
  async function kill(signal: NodeJS.Signals = "SIGKILL") {
    child.kill(signal);
    return (await exited)[0];
  }
  onTestFinished(() => kill());
  return {
    pid: child.pid,
    said,
    ended,
    kill,
    signal: (name) => child.kill(name),
    running: () => child.exitCode === null,
  };
}

export const countersign = (args: string[], options?) =>
  launch([inRepository("bin/countersign.js"), ...args], options);

/** A promise, and the function that resolves it. */
export function gate<T = void>() {
  let open: (value?: T) => void;
  const opened = new Promise<T>((resolve) => (open = resolve));
  return { opened, open };
}
