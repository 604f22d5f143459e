import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Redis } from "ioredis";
import { onTestFinished } from "vitest";
import { inRepository, scratchFolder } from "../../support/scratch.ts";
import { until } from "../../support/team.ts";
import { freeAddress } from "./program.ts";

export const VALKEY = inRepository(".tools/valkey/bin/valkey-server");
export const PASSWORD = "p@ss/word";
export const LOGIN = `:${encodeURIComponent(PASSWORD)}@`;

export const freePort = async () => Number((await freeAddress()).split(":")[1]);

/** A server on loopback for the current test. `settings` are lines of its config file. */
export async function startServer(settings: string[] = [], { program = "redis-server", flags = [] } = {}) {
  const [folder, port] = [scratchFolder(), await freePort()];
  const file = join(folder, "redis.conf");
  writeFileSync(file, ["bind 127.0.0.1", `port ${port}`, `requirepass ${PASSWORD}`, ...settings].join("\n"));
  const child = spawn(program, [file, ...flags], { cwd: folder, stdio: "ignore" });
  await once(child, "spawn");
  const exited = once(child, "exit");
  const patient = { retryStrategy: () => 20, maxRetriesPerRequest: null };
  const client = new Redis({ host: "127.0.0.1", port, password: PASSWORD, ...patient }).on("error", () => {});
  async function kill() {
    client.disconnect();
    child.kill("SIGKILL");
    await exited;
  }
  onTestFinished(kill);
  await client.ping();
  return { port, folder, address: `127.0.0.1:${port}`, client, kill, signal: (name) => child.kill(name) };
}

const REPLICATING = [`masterauth ${PASSWORD}`, "repl-diskless-sync-delay 0", 'save ""'];

/** A replica counts only once it acknowledges writes, which can be a second after it reads as connected. */
const hasReplica = ({ client }) =>
  until(async () => (await client.set("{countersign}:probe", 1), (await client.wait(1, 100)) === 1));

export async function startPair() {
  const primary = await startServer(REPLICATING);
  const replica = await startServer([...REPLICATING, `replicaof 127.0.0.1 ${primary.port}`]);
  await hasReplica(primary);
  return { primary, replica };
}

export async function startSentinels() {
  const { primary, replica } = await startPair();
  const settings = [
    `sentinel monitor main 127.0.0.1 ${primary.port} 1`,
    `sentinel auth-pass main ${PASSWORD}`,
    "sentinel down-after-milliseconds main 1000",
    "sentinel failover-timeout main 3000",
  ];
  const sentinel = await startServer(settings, { flags: ["--sentinel"] });
  await until(async () =>
    /"master-link-status","ok"/.test(
      JSON.stringify(await sentinel.client.call("SENTINEL", "REPLICAS", "main")),
    ),
  );
  return { primary, replica, sentinel, url: `redis+sentinel://${LOGIN}${sentinel.address}/main` };
}

/** Two shards. The one that has Countersign's slot has a replica, and the URL names only the other. */
export async function startCluster() {
  const start = async () => {
    const bus = await freePort();
    const settings = ["cluster-enabled yes", `cluster-port ${bus}`, "cluster-node-timeout 3000"];
    return { ...(await startServer([...REPLICATING, ...settings])), bus };
  };
  const nodes = [await start(), await start(), await start()];
  const [primary, other, replica] = nodes;
  const slot = await primary.client.cluster("KEYSLOT", "countersign");
  await primary.client.call("CLUSTER", "ADDSLOTSRANGE", slot, 16_383);
  await other.client.call("CLUSTER", "ADDSLOTSRANGE", 0, slot - 1);
  for (const [index, { client }] of nodes.entries()) {
    await client.call("CLUSTER", "SET-CONFIG-EPOCH", index + 1);
  }
  for (const [from, to] of [
    [primary, other],
    [replica, primary],
    [replica, other],
  ])
    await from.client.call("CLUSTER", "MEET", "127.0.0.1", to.port, to.bus);
  for (const { client } of nodes)
    await until(async () => (await client.cluster("INFO")).includes("cluster_state:ok"));
  await replica.client.cluster("REPLICATE", await primary.client.cluster("MYID"));
  await hasReplica(primary);
  return { primary, replica, other, url: `redis+cluster://${LOGIN}${other.address}` };
}
