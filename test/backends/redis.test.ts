import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { connectRedis } from "../../src/adapters/redis/connect.ts";
import { countersign, scratchFolder } from "../support/scratch.ts";
import { ALICE, startTeam, textOf, until } from "../support/team.ts";
import {
  freePort,
  LOGIN,
  PASSWORD,
  startCluster,
  startPair,
  startSentinels,
  startServer,
  VALKEY,
} from "./support/redis-servers.ts";

const quiet = { debug() {}, info() {}, warn() {}, error() {} };
const teamOn = (REDIS_URL) => startTeam({ env: { REDIS_URL } });

const press = (team, message) =>
  until(async () => (await team.slack.click({ user: ALICE, message, label: "Approve" })).acked);

async function pressUnacknowledged(team, message) {
  expect((await team.slack.click({ user: ALICE, message, label: "Approve" })).acked).toBe(false);
}

async function approve(team, card) {
  await press(team, card);
  await expect.poll(() => textOf(team.current(card))).toContain("Done");
  await team.said(card, /refund ok/);
}

/** Asks for a refund, and waits until a replica has its card, as one soon would. */
async function replicatedCard(team, { client }, args?) {
  const card = await team.refundCard(args);
  await until(async () => (await client.keys("{countersign}:mail:*")).length === 0);
  await client.set("{countersign}:probe", 2);
  await client.wait(1, 0);
  return card;
}

const isWaiting = (team) => team.logs.some(({ message }) => message.includes("waiting for a Redis replica"));

test("a refund runs on Valkey", async () => {
  const { address } = await startServer([], { program: VALKEY });
  const team = await teamOn(`valkey://${LOGIN}${address}/2`);
  await approve(team, await team.refundCard());
  expect(team.bank.calls("refund")).toHaveLength(1);
  expect((await team.cli("doctor")).stdout).toMatch(/Redis: Valkey \d/);
});

test("a card outlives the death of Sentinel's primary, and runs once", async () => {
  const { primary, url } = await startSentinels();
  const team = await teamOn(url);
  await approve(team, await team.refundCard("account=before amount=1"));
  const card = await replicatedCard(team, primary, "account=after amount=2");
  await primary.kill();
  await approve(team, card);
  expect(team.bank.calls("refund").map(({ account }) => account)).toEqual(["before", "after"]);
});

test("a cluster is found from any node, and followed through a failover", async () => {
  const { primary, replica, other, url } = await startCluster();
  const team = await teamOn(url);
  await approve(team, await team.refundCard("account=before amount=1"));
  const card = await replicatedCard(team, primary, "account=after amount=2");
  await replica.client.cluster("FAILOVER", "TAKEOVER");
  await until(async () => (await primary.client.role())[0] === "slave");
  await approve(team, card);
  expect(team.bank.calls("refund").map(({ account }) => account)).toEqual(["before", "after"]);
  await expect(connectRedis(`redis://${LOGIN}${other.address}`, quiet)).rejects.toThrow("redis+cluster://");
});

test("a write and an ack wait for the replica, while reads go on", async () => {
  const { primary, replica } = await startPair();
  const team = await teamOn(`redis://${LOGIN}${primary.address}`);
  const card = await team.refundCard();
  replica.signal("SIGSTOP");
  await pressUnacknowledged(team, card);
  await until(() => isWaiting(team));
  await team.said(await team.ask("run bank.balance account=a1"), /balance ok/);
  expect(team.bank.calls("refund")).toEqual([]);

  replica.signal("SIGCONT");
  await team.said(card, /refund ok/);
  expect(team.bank.calls("refund")).toHaveLength(1);
  await expect(connectRedis(`redis://${LOGIN}${replica.address}`, quiet)).rejects.toThrow("is a replica");
});

test("a write whose start a failover loses was never sent, and runs once when it is approved again", async () => {
  const { primary, replica } = await startPair();
  const team = await teamOn(`redis://${LOGIN}${primary.address}`);
  const card = await replicatedCard(team, primary);
  // The replica takes over, and the old primary, which does not know, takes the click.
  await replica.client.replicaof("NO", "ONE");
  await pressUnacknowledged(team, card);
  await until(() => isWaiting(team));
  // It then gives up its own history for the new primary's, and takes its place again.
  await primary.client.replicaof("127.0.0.1", replica.port);
  await until(async () => (await primary.client.role())[3] === "connected");
  await primary.client.replicaof("NO", "ONE");
  await replica.client.replicaof("127.0.0.1", primary.port);
  await until(() => team.logs.some(({ message }) => message === "another worker took over"));
  expect(team.bank.calls("refund")).toEqual([]);

  await approve(team, card);
  expect(team.bank.calls("refund")).toHaveLength(1);
});

test("a Redis with a replica that refuses WAIT is refused", async () => {
  const { primary } = await startPair();
  await primary.client.call("ACL", "SETUSER", "default", "-wait");
  const connecting = connectRedis(`redis://${LOGIN}${primary.address}`, quiet);
  onTestFinished(() =>
    connecting.then(
      (redis) => redis.close(),
      () => {},
    ),
  );
  await expect(connecting).rejects.toThrow("refuses WAIT");
});

test("each form of URL works over TLS, and only with a certificate that is trusted", async () => {
  const folder = scratchFolder();
  const [key, cert] = [join(folder, "key.pem"), join(folder, "cert.pem")];
  const request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
  execFileSync("openssl", [...request.split(" "), "-keyout", key, "-out", cert], { stdio: "pipe" });
  async function startSecure(settings, options?) {
    const port = await freePort();
    const files = [`tls-cert-file ${cert}`, `tls-key-file ${key}`, `tls-ca-cert-file ${cert}`];
    const tls = [`tls-port ${port}`, ...files, "tls-auth-clients no", "tls-replication yes"];
    return { ...(await startServer([...tls, ...settings], options)), port };
  }
  const single = await startSecure([]);
  const watching = [
    `sentinel monitor main 127.0.0.1 ${single.port} 1`,
    `sentinel auth-pass main ${PASSWORD}`,
  ];
  const sentinel = await startSecure(watching, { flags: ["--sentinel"] });
  const node = await startSecure([
    "cluster-enabled yes",
    "tls-cluster yes",
    `cluster-port ${await freePort()}`,
  ]);
  await node.client.call("CLUSTER", "ADDSLOTSRANGE", 0, 16_383);

  const team = await startTeam({ bots: 0 });
  for (const REDIS_URL of [
    `rediss://${LOGIN}127.0.0.1:${single.port}`,
    `rediss+sentinel://${LOGIN}127.0.0.1:${sentinel.port}/main`,
    `rediss+cluster://${LOGIN}127.0.0.1:${node.port}`,
  ]) {
    await expect(connectRedis(REDIS_URL, quiet)).rejects.toThrow(/self.signed|sentinels are unreachable/);
    const env = { REDIS_URL, NODE_EXTRA_CA_CERTS: cert };
    const verified = await countersign(["audit", "verify"], { cwd: team.folder, env }).ended;
    expect(verified).toMatchObject({ code: 0, stderr: "" });
  }
});
