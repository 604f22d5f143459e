import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { connectRedis } from "../../src/adapters/redis/connect.ts";
import { keys } from "../../src/adapters/redis/keys.ts";
import { Cipher } from "../../src/features/accounts/cipher.ts";
import { defineRecord, defineText } from "../../src/storage/index.ts";
import { ALERTS, startOnCall } from "../oncall/stage.ts";
import { scratchRedis } from "../support/scratch.ts";
import { ALICE, BOB, DAN, OPS, startTeam, textOf, until } from "../support/team.ts";

async function openStore() {
  const server = await scratchRedis();
  const errors = [];
  const redis = await connectRedis(server.socket, { ...console, error: (fields) => errors.push(fields) });
  onTestFinished(() => redis.close());
  return { store: redis.store, client: server.client, errors };
}

const counter = defineRecord({
  key: (name: string) => `counter:${name}`,
  schema: z.object({ count: z.number(), unit: z.string().default("calls") }),
  version: 3,
  upgrades: { 1: ({ n }) => ({ text: JSON.stringify(n) }), 2: ({ text }) => ({ count: Number(text) }) },
  ttl: "retention",
});

const increment = (store, name) =>
  store.transact(async (transaction) => {
    const before: any = await transaction.get(counter(name));
    transaction.write(counter(name).put({ unit: "calls", count: (before?.count ?? 0) + 1 }));
  });

test("an old record is upgraded on reading, and racing changes to it all count", async () => {
  const { store, client } = await openStore();
  await client.set(keys.record("counter:a"), '{ "n": 5 }');
  expect(await store.get(counter("a"))).toEqual({ count: 5, unit: "calls" });
  await Promise.all(Array.from({ length: 30 }, () => increment(store, "a")));
  expect(JSON.parse(await client.get(keys.record("counter:a")))).toEqual({ v: 3, count: 35, unit: "calls" });
  expect(await client.ttl(keys.record("counter:a"))).toBeGreaterThan(29 * 86_400);
});

test("a record that cannot be read is copied aside, reported once with the right reason, and blocks nothing", async () => {
  const { store, client, errors } = await openStore();
  const stored = { newer: '{"v":4}', older: '{"v":0}', wrong: '{"v":3,"count":"x"}', torn: "{" };
  for (const [name, text] of Object.entries(stored)) {
    await client.set(keys.record(`counter:${name}`), text);
    expect(await store.get(counter(name))).toBeUndefined();
    await increment(store, name);
    expect(await store.get(counter(name))).toMatchObject({ count: 1 });
  }
  expect(errors.map(({ why }) => why)).toEqual([
    expect.stringContaining("from a newer"),
    expect.stringContaining("cannot upgrade"),
    expect.stringMatching(/^count: /),
    expect.stringContaining("JSON"),
  ]);
  expect((await store.setAside(10)).map(({ text }) => text).sort()).toEqual(Object.values(stored).sort());
});

test("a record that is cut inside a character, or is of another Redis type, can be written over", async () => {
  const { store, client } = await openStore();
  await client.set(keys.record("counter:cut"), Buffer.from('{"unit":"é').subarray(0, -1));
  await client.hset(keys.record("counter:hash"), "count", 5);
  for (const name of ["cut", "hash"]) {
    await increment(store, name);
    expect(await store.get(counter(name))).toMatchObject({ count: 1 });
  }
});

test("an encrypted value that does not fit its schema is reported, and no copy of it is kept", async () => {
  const { store, errors } = await openStore();
  const [cipher, record] = [new Cipher(["key"]), defineText({ key: () => "account", ttl: "forever" })()];
  await store.write(record.put(cipher.encrypt("label", { token: ["s3cret"] })));
  const read = (label) => cipher.read(store, record, label, z.object({ token: z.string() }));
  expect([(await read("other")).value, (await read("label")).value]).toEqual([undefined, undefined]);
  await until(() => errors.length > 0);
  const items = await store.setAside(10);
  expect(items).toMatchObject([
    { where: "record:account", why: expect.stringMatching(/^token: /), text: "" },
  ]);
  expect(JSON.stringify([items, errors])).not.toContain("s3cret");
});

test("an approval stored with other spacing takes a click, and an unknown outcome expires once answered", async () => {
  const team = await startTeam();
  const { client } = team.redis;
  team.bank.handlers.refund = (_args, connection) => connection.drop();
  const card = await team.refundCard();
  await team.settled();
  const [key] = await client.keys(keys.record("approval:*"));
  await client.set(key, JSON.stringify(JSON.parse(await client.get(key)), null, 1));
  await team.click(ALICE, card, "Approve");
  expect(team.bank.ledger).toHaveLength(1);

  const [marker] = await client.keys(keys.record("doubt:*"));
  expect(await client.ttl(marker)).toBe(-1);
  await team.click(BOB, team.current(card), "It did not");
  expect(await client.ttl(marker)).toBeGreaterThan(0);
});

test("an unknown message, and the mailbox of a feature that is gone, are set aside", async () => {
  const team = await startTeam({ config: { takeover_after: "200ms" }, damaged: true });
  const { client } = team.redis;
  const card = await team.refundCard();
  await client.rpush(
    keys.items(`thread:slack:${OPS}:${card.thread_ts}`),
    '{"kind":"reaction"}',
    Buffer.from([0xc3]),
  );
  await team.click(ALICE, card, "Approve");
  await team.said(card, /refund ok/);

  await client.rpush(keys.items("desk:gone:1"), '{"hello":1}');
  await client.hset(keys.lease("desk:gone:1"), "attempt", 6);
  await client.zadd(keys.due, 0, "desk:gone:1");
  await until(async () => (await client.zscore(keys.due, "desk:gone:1")) === null);
  expect(await client.keys(keys.items("*gone*"))).toEqual([]);
  expect((await team.cli("doctor")).stdout).toMatch(/desk:gone:1[^]*thread:slack/);
});

test("a log entry that cannot be read stops the run that was open, and the thread goes on", async () => {
  const team = await startTeam({ damaged: true });
  const card = await team.refundCard();
  await team.settled();
  await team.redis.client.rpush(keys.log(`slack:${OPS}:${card.thread_ts}`), '{"type":"started"}');
  await team.click(ALICE, card, "Approve");
  expect(team.replies(card).map(textOf).join()).toMatch(/cannot be read.*A write may have run/);
  expect(team.bank.ledger).toEqual([]);
  expect(await team.answerTo("run bank.balance account=a", { under: card })).toContain("balance ok");

  // With its request unreadable, a run is not known at all, and only its card can say so.
  const other = await team.refundCard();
  await team.settled();
  await team.redis.client.lset(keys.log(`slack:${OPS}:${other.thread_ts}`), 0, "{");
  await team.restart();
  await team.click(ALICE, other, "Approve");
  expect(textOf(team.current(other))).toMatch(/Withdrawn.*cannot be read/s);
  expect(team.bank.calls("refund")).toEqual([]);
});

test("damaged records and counters cost no alert, incident or erasure, and a removed runbook says so", async () => {
  const nap = "steps:\n  - call: ops.restart_service\n    with: { service: payments }\n  - end: Over\n";
  const team = await startOnCall({ runbooks: { nap }, damaged: true });
  const { client } = team.redis;
  await team.answerTo("incident declare First");
  await team.answerTo("remember that I own checkout");
  for (const key of ["incidents:last", `outages:${ALERTS}`, `memory:${DAN}:everywhere`])
    await client.set(keys.record(key), "{");
  expect(team.replies(await team.alert())).not.toEqual([]);
  await team.answerTo("incident declare Second");
  expect(await team.answerTo("incident list")).toMatch(/First.*Second/s);
  await team.cli("forget", DAN);
  expect(await client.keys("*:memory:*")).toEqual([]);

  const card = await team.card(await team.ask("runbook nap"));
  await team.restart({ ...team.whole, runbooks: [] });
  await team.click(ALICE, card, "Approve");
  expect(team.thread(card)).toMatch(/config no longer has.*restart_service. had already run/s);
});

test("a pause that cannot be read holds every write, until an admin resumes", async () => {
  const rules = [{ tools: ["bank.refund"], decision: "allow" }];
  const team = await startTeam({ config: { admins: [BOB], rules }, damaged: true });
  await team.redis.client.set(keys.record("paused:tools"), '{"holds":[{"patt');
  const question = await team.ask("run bank.refund account=a amount=1");
  await team.said(question, /paused/);
  expect(team.bank.ledger).toEqual([]);
  await team.ask("resume", { user: BOB });
  await team.said(question, /refund ok/);
});

test("beside a worker of format 1, a bot takes messages in and is ready, but works only once that has gone", async () => {
  const team = await startTeam({ bots: 0, env: { PORT: "0" } });
  const { client } = team.redis;
  await client.set(keys.format, "1");
  const released = client.duplicate();
  onTestFinished(() => released.disconnect());
  await released.subscribe("{countersign}:pokes");

  const { url } = await team.addBot();
  expect((await fetch(`${url}/readyz`)).status).toBe(200);
  const question = await team.ask("run bank.balance account=a");
  await until(() => client.llen(keys.items(`thread:slack:${OPS}:${question.ts}`)));
  expect([await client.get(keys.format), team.bank.ledger]).toEqual(["1", []]);

  released.disconnect();
  await team.said(question, /balance ok/);
  expect(await client.get(keys.format)).toBe("2");

  await client.set(keys.format, "3");
  await expect(team.addBot()).rejects.toThrow("from a newer Countersign");
  await client.set(keys.format, "0");
  await expect(team.addBot()).rejects.toThrow("no release of Countersign wrote");
});
