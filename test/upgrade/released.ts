import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { onTestFinished, vi } from "vitest";
import { scratchFolder } from "../support/scratch.ts";
import { startInstallation } from "./installation.ts";

const WRITE = {
  string: (client, key, value) => client.set(key, value),
  list: (client, key, value) => client.rpush(key, value),
  set: (client, key, value) => client.sadd(key, value),
  hash: (client, key, value) => client.hset(key, value),
  zset: (client, key, value) => client.zadd(key, value.toReversed()),
  stream: (client, key, value) => Promise.all(value.map(([id, fields]) => client.xadd(key, id, fields))),
};

/** Puts this process's clock back to `time` for the current test. It keeps running. */
function setClock(time) {
  const Real = Date;
  const behind = Real.now() - time;
  const now = () => Real.now() - behind;
  const Late = new Proxy(Real, {
    construct: (_, args: [any]) => (args.length > 0 ? new Real(...args) : new Real(now())),
    get: (_, name) => (name === "now" ? now : Real[name]),
  });
  vi.stubGlobal("Date", Late);
  onTestFinished(() => void vi.unstubAllGlobals());
}

/**
 * The installation a minute after a released version stopped. The dump was recorded from that version, and holds
 * every Redis key, the Slack stand-in's messages, and `marks`, which names the messages that matter. Never edit it.
 */
export async function openReleased(name, script = []) {
  const file = new URL(`${name}.json.gz`, import.meta.url);
  const { at, marks, redis, slack } = JSON.parse(gunzipSync(readFileSync(file)).toString());
  setClock(at + 60_000);
  const stateFile = join(scratchFolder(), "slack.json");
  writeFileSync(stateFile, JSON.stringify(slack));
  const team = await startInstallation({ stateFile, script });
  for (const { key, type, ttl, value } of redis) {
    await WRITE[type](team.redis.client, key, value);
    if (ttl > 0) await team.redis.client.pexpire(key, ttl);
  }
  return Object.assign(team, { marks, bot: await team.addBot() });
}
