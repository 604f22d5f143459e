import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { lstat, mkdir, readFile, realpath } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { Redis } from "ioredis";
import { Problem } from "../../core/errors.ts";
import { digest } from "../../core/ids.ts";

/** Where the set-up script puts a Redis from conda-forge. */
const INSTALLED = fileURLToPath(new URL("../../../.tools/redis/bin", import.meta.url));

/** The longest path that a Unix socket can have on macOS. */
const SOCKET_PATH_BYTES = 103;

export interface PrivateRedis {
  socket: string;
  /** Shuts it down, unless another process is using it. */
  stop(): Promise<void>;
}

/** Starts a Redis that keeps its data in `directory`, or adopts the one that already does. */
export async function startPrivateRedis(directory: string, path = ""): Promise<PrivateRedis> {
  await mkdir(directory, { recursive: true, mode: 0o700 });
  const socket = await socketFor(await realpath(directory));
  const running = { socket, stop: () => stopIfUnused(socket) };
  if (await ask(socket, (redis) => redis.info("server"))) return running;

  const log = join(directory, "redis.log");
  const settings = {
    port: "0",
    unixsocket: socket,
    unixsocketperm: "700",
    dir: directory,
    logfile: log,
    appendonly: "yes",
    appendfsync: "always",
    save: "",
    "maxmemory-policy": "noeviction",
  };
  const args = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, value]);
  // In a group of its own, so that Ctrl-C leaves it up while the bot hands over.
  const server = spawn(findServer(path), args, { detached: true, stdio: "ignore" });
  await once(server, "spawn");
  server.unref();
  while (!(await ask(socket, (redis) => redis.ping()))) {
    if (server.exitCode !== null || server.signalCode !== null) {
      const said = await readFile(log, "utf8").catch(() => "");
      throw new Problem(
        "redis_failed",
        `The private Redis did not start. Its log, ${log}, ends:\n${said.slice(-600)}`,
      );
    }
    await sleep(10);
  }
  return running;
}

function findServer(path: string): string {
  const folders = [...path.split(delimiter).filter(Boolean), INSTALLED];
  const found = folders
    .flatMap((folder) => [join(folder, "redis-server"), join(folder, "valkey-server")])
    .find((file) => existsSync(file));
  if (found) return found;
  throw new Problem(
    "no_redis",
    "There is no redis-server or valkey-server on the PATH. Install one (`brew install redis`, or `sudo apt-get install redis-server`), or set REDIS_URL.",
  );
}

async function socketFor(directory: string): Promise<string> {
  const beside = join(directory, "redis.sock");
  if (Buffer.byteLength(beside) <= SOCKET_PATH_BYTES) return beside;
  const folder = join(tmpdir(), `countersign-${digest(directory).slice(0, 16)}`);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  if ((await lstat(folder)).uid !== process.getuid?.()) {
    throw new Problem("socket_taken", `${folder} belongs to another user. Remove it, or set REDIS_URL.`);
  }
  return join(folder, "redis.sock");
}

async function stopIfUnused(socket: string): Promise<void> {
  // Our own connections were closed a moment ago, and Redis may not have noticed yet.
  for (let tries = 0; tries < 10; tries++, await sleep(20)) {
    const clients = await ask(socket, (redis) => redis.info("clients"));
    if (!clients) return;
    if (/^connected_clients:1\r$/m.test(clients)) await ask(socket, (redis) => redis.shutdown());
  }
}

/** The answer to one command, or nothing if there is no server to give it. */
async function ask<T>(socket: string, command: (redis: Redis) => Promise<T>): Promise<T | undefined> {
  const redis = new Redis(socket, { retryStrategy: () => null, maxRetriesPerRequest: 0 });
  redis.on("error", () => {});
  try {
    return await command(redis);
  } catch {
    return undefined;
  } finally {
    if (redis.status !== "end") redis.disconnect();
  }
}
