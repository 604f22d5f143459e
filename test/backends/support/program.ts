import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";

const TOOLS = fileURLToPath(new URL("../../../.tools/", import.meta.url));

export async function freeAddress(): Promise<string> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return `127.0.0.1:${port}`;
}

interface Program {
  /** Below .tools/, where install.sh puts it. */
  path: string;
  flags: Record<string, string>;
  /** Written to the new folder that it runs in. */
  files?: Record<string, string>;
  /** Another program below .tools/, with its arguments, that is run in that folder first. */
  before?: string[];
  isReady?: (directory: string) => Promise<boolean>;
}

export async function startProgram({ path, flags, files = {}, before, isReady }: Program) {
  const directory = mkdtempSync(join(tmpdir(), "countersign-backend-"));
  for (const [name, content] of Object.entries(files)) writeFileSync(join(directory, name), content);
  if (before) execFileSync(join(TOOLS, before[0]), before.slice(1), { cwd: directory });
  const args = Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
  const child = spawn(join(TOOLS, path), args, {
    cwd: directory,
    env: {},
    stdio: ["ignore", "ignore", "pipe"],
  });
  let log = "";
  child.stderr.on("data", (chunk) => (log = (log + chunk).slice(-3000)));
  child.on("error", (error) => (log = `${error.message}. Run test/backends/install.sh.`));
  const closed = new Promise((resolve) => child.on("close", resolve));
  const stop = async () => {
    child.kill("SIGKILL");
    await closed;
    rmSync(directory, { recursive: true, force: true });
  };

  const ready = async () => (await isReady?.(directory).catch(() => false)) ?? true;
  const ended = () => child.exitCode !== null;
  // Benches use this too, so it cannot wait with vitest.
  const deadline = Date.now() + 60_000;
  while (!ended() && Date.now() < deadline && !(await ready())) await setTimeout(100);
  if (ended() || Date.now() >= deadline) {
    await stop();
    throw new Error(`${path} did not start:\n${log}`);
  }
  return { directory, stop };
}

export const answersOk = (url: string) => async () => (await fetch(url)).ok;
