import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { connectRedis } from "../../src/adapters/redis/connect.ts";
import { keys } from "../../src/adapters/redis/keys.ts";
import { withScripts } from "../../src/adapters/redis/scripts.ts";
import { use } from "../../src/engine/gate/limits.ts";
import { appendToAudit, defineLog, defineMailbox } from "../../src/storage/index.ts";
import { say } from "../support/gemini-stand-in.ts";
import { redisProxy } from "../support/redis-proxy.ts";
import { gate, scratchRedis } from "../support/scratch.ts";
import { ALICE, DAN, startTeam, textOf, until } from "../support/team.ts";

async function open(address, patienceMs?) {
  const warnings = [];
  const logger = { ...console, warn: ({ cause }: any) => warnings.push(cause) };
  const redis = await connectRedis(address, logger, {
    patience: patienceMs && AbortSignal.timeout(patienceMs),
  });
  onTestFinished(() => redis.close());
  return { ...redis, warnings };
}

const log = defineLog({
  key: () => "log",
  schema: z.object({ word: z.string() }),
  version: 1,
  ttl: "forever",
})();
const append = (word) => [log.append({ word }).change];
const wordsIn = async (store) => (await store.entries(log)).map(({ value }) => value.word);
const mailbox = defineMailbox({ name: "test", schema: z.object({}), version: 1 });

/** Works every test mailbox. */
async function startWorker(redis, handle: any = async () => undefined) {
  const dispatcher = await redis.openDispatcher(600_000);
  await dispatcher.start([mailbox.consumer(handle)]);
  onTestFinished(() => dispatcher.close());
}

test("connections that go silent are noticed with no traffic, and commands, notifications and jobs go on", async () => {
  const server = await scratchRedis();
  const proxy = await redisProxy(server.socket);
  vi.useFakeTimers({
    toFake: ["setTimeout", "clearTimeout", "setInterval", "clearInterval"],
    shouldAdvanceTime: true,
  });
  onTestFinished(() => void vi.useRealTimers());
  const redis = await open(proxy.socket);
  const heard = new Set();
  await startWorker(redis, async (lease) => {
    heard.add(lease.id);
    for (const message of lease.messages) lease.take(message);
  });
  await until(async () => (await server.client.info("clients")).includes("blocked_clients:2"));

  proxy.down = true;
  proxy.silence();
  await vi.advanceTimersByTimeAsync(20_000);
  await until(() => !redis.ready());
  const committed = redis.store.commit([], append("one"));
  proxy.down = false;
  await committed;
  await redis.store.write(mailbox.send("job", {}));
  await until(async () => (await server.client.publish(keys.notifications, "")) && heard.has("job"));
  expect(await wordsIn(redis.store)).toEqual(["one"]);
});

test("a start waits for a Redis that is late, but not for a wrong password, and a command does not wait", async () => {
  const server = await scratchRedis();
  await server.kill();
  await expect(open(server.socket)).rejects.toThrow("Cannot use Redis: connect ECONNREFUSED");
  await expect(open(server.socket, 300)).rejects.toThrow("Cannot use Redis: connect ECONNREFUSED");
  const opening = open(server.socket, 120_000);
  await server.start();
  expect((await opening).warnings).toEqual([expect.stringContaining("ECONNREFUSED")]);

  await server.client.ping();
  await server.client.config("SET", "requirepass", "secret");
  await expect(open(server.socket, 120_000)).rejects.toThrow("NOAUTH");
  await server.client.config("SET", "requirepass", "");
});

test("a change that is sent again applies once, however late, and leaves no receipts behind", async () => {
  const server = await scratchRedis();
  const proxy = await redisProxy(server.socket);
  const { store } = await open(proxy.socket);
  const monitor = await server.client.monitor();
  const seen = once(monitor, "monitor");
  proxy.cutAfter = () => (proxy.down = true);
  const sent = [store.commit([], append("one")), store.commit([log.hasLength(1)], append("guarded"))];
  const [, [_eval, _script, ...args]] = await seen;
  monitor.disconnect();

  // A day passes.
  await until(() => server.client.exists(keys.log("log")));
  for (const key of await server.client.keys(keys.receipt("*")))
    await server.client.expire(key, (await server.client.ttl(key)) - 86_400);
  proxy.cutAfter = () => false;
  proxy.down = false;
  expect(await Promise.all(sent)).toEqual([{ ok: true }, { ok: true }]);
  for (const entry of ["two", "three"]) await store.commit([], append(entry));
  // The network delivers a copy of the first that it had held up.
  await expect(withScripts(server.client).commit(args)).rejects.toThrow("answered before");
  expect(await wordsIn(store)).toEqual(["one", "guarded", "two", "three"]);
  expect(await server.client.hgetall(args[1])).toEqual({ floor: "4", 4: "0" });
});

test.for([
  ["full", ["CONFIG SET maxmemory 1", "CONFIG SET maxmemory 0"]],
  ["short of replicas", ["CONFIG SET min-replicas-to-write 1", "CONFIG SET min-replicas-to-write 0"]],
])("a write's result is kept while Redis is %s for longer than a lease", async ([, [refuse, relent]]) => {
  const team = await startTeam({ bots: 2, config: { takeover_after: "1s" } });
  const run = (command) => team.redis.client.call(...(command.split(" ") as [string]));
  const answer = gate();
  team.bank.handlers.refund = () => run(refuse).then(() => answer.open());
  const card = await team.refundCard();
  await team.slack.click({ user: ALICE, message: card, label: "Approve" });
  await answer.opened;
  await until(() => team.logs.some(({ message }) => message === "the sweep failed"));
  await sleep(1000);
  await run(relent);

  await team.said(card, /refund ok|Outcome unknown/);
  await team.settled();
  expect(textOf(team.current(card))).toContain("Done");
  expect(team.bank.calls("refund")).toHaveLength(1);
});

test("a Redis that is full can be opened and trimmed, refuses new work, and delays what is only noted", async () => {
  const server = await scratchRedis();
  await (await open(server.socket)).store.write(appendToAudit({ at: "", type: "test" }));
  await server.client.config("SET", "maxmemory", "1");
  const redis = await open(server.socket);
  const { audit, store } = redis;
  await expect(store.commit([log.hasLength(0)], append("new"))).rejects.toThrow("OOM");
  await startWorker(redis);
  const noted = store.commit([], append("noted"));
  const { head } = await audit.bounds();
  await audit.trim(head);
  expect([await audit.bounds(), await server.client.xlen(keys.audit)]).toEqual([
    { head, checkpoint: head },
    0,
  ]);
  await server.client.config("SET", "maxmemory", "0");
  await noted;
  await until(() => server.client.publish(keys.notifications, ""));
  expect(await wordsIn(store)).toEqual(["noted"]);
});

test("a use of a rate limit that is made again takes no more room", async () => {
  const { store } = await open((await scratchRedis()).socket);
  const allowed = [];
  for (const member of ["a", "a", "b", "c", "a", "b"]) {
    const { guards, changes } = use("tool", { max: 2, per: 60_000 }, member);
    allowed.push((await store.commit(guards, changes)).ok);
  }
  expect(allowed).toEqual([true, true, true, false, true, true]);
});

test("a request whose worker is lost during the model call does not count against its own limit", async () => {
  const team = await startTeam({
    bots: 0,
    script: [say(gate().opened), say("Here it is.")],
    config: { takeover_after: "400ms", limits: { person: { max: 1, per: "1h" } } },
  });
  const proxy = await redisProxy(team.redis.socket);
  await team.addBot({ REDIS_URL: proxy.socket });
  const question = await team.ask("how are things?");
  await until(() => team.model.requests.length === 1);
  proxy.down = true;
  proxy.cut();
  await team.addBot();
  await team.said(question, /Here it is/);
  proxy.down = false;
  await until(() => team.logs.some(({ message }) => message === "another worker took over"));
  await team.answerTo("help");
  expect(team.slack.ephemerals(DAN).map(textOf)).toEqual([expect.stringContaining("1 in 1 hour")]);
});
