import { expect, onTestFinished, test, vi } from "vitest";
import { ProgressMessage } from "../../src/doors/slack/replies/progress-message.ts";
import { call, lastHeard, say } from "../support/gemini-stand-in.ts";
import { latePost } from "../support/late-post.ts";
import { redisProxy } from "../support/redis-proxy.ts";
import { gate } from "../support/scratch.ts";
import { ALICE, isCard, startTeam, textOf, until } from "../support/team.ts";

/** Reads, asks to refund, then reports. It goes by what it hears, so that it can be asked twice. */
function script(request) {
  const heard = lastHeard(request);
  if (heard.endsWith("refund a1")) return call("bank.balance", { account: "a1" });
  if (heard.includes("balance ok")) return call("bank.refund", { account: "a1", amount: 5 });
  return say(heard.includes("refund ok") ? "Refunded." : "I cannot tell.");
}

async function approveRefund(team, afterwards = async () => {}) {
  const question = await team.ask("refund a1");
  const card = await team.card(question);
  // A click that gets no ack shows the person an error, and they click again.
  await until(async () => (await team.slack.click({ user: ALICE, message: card, label: "Approve" })).acked);
  await team.said(question, /Refunded|cannot tell/);
  await team.settled();
  await afterwards();
  return {
    card: textOf(team.current(card)),
    said: team
      .replies(question)
      .filter((reply) => !isCard(reply))
      .map(textOf),
    cards: team.replies(question).filter(isCard).length,
  };
}

const options = { script, bots: 0, config: { takeover_after: "400ms" }, slack: { ackTimeoutMs: 200 } };

/** A run of this script makes fewer commits than this; the last test checks that. */
const COMMITS = 22;

test.for(Array.from({ length: COMMITS }, (_, index) => index + 1))(
  "a worker that is lost after commit %i is replaced, and changes nothing when it wakes",
  async (step) => {
    const team = await startTeam(options);
    const proxy = await redisProxy(team.redis.socket);
    const lost = await team.addBot({ REDIS_URL: proxy.socket });
    let replacing;
    proxy.cutAfter = (commit) => {
      if (commit !== step) return false;
      replacing = team.addBot();
      return (proxy.down = true);
    };

    let calls;
    const outcome = await approveRefund(team, async () => {
      proxy.cutAfter = () => false;
      calls = team.bank.calls("refund").length;
      await replacing;
      proxy.down = false;
      await until(() => lost.idle());
      await lost.stop();
      if (replacing) await team.settled();
    });
    if (outcome.card.includes("Outcome unknown"))
      expect(outcome.said).toEqual([
        expect.stringContaining("Outcome unknown"),
        expect.stringMatching(/^I cannot tell/),
      ]);
    else
      expect([outcome.card, outcome.said, calls]).toEqual([
        expect.stringContaining("Done"),
        [expect.stringMatching(/^Refunded/)],
        1,
      ]);
    expect(outcome.cards).toBe(1);
    expect(calls).toBeLessThanOrEqual(1);
    expect(team.bank.calls("refund")).toHaveLength(calls);
  },
);

test("a connection that drops after every commit, so that each is sent twice, changes nothing", async () => {
  const team = await startTeam({ ...options, config: { takeover_after: "10s" }, slack: {} });
  const proxy = await redisProxy(team.redis.socket);
  await team.addBot({ REDIS_URL: proxy.socket });
  proxy.cutAfter = (commit) => commit % 2 === 1;
  expect(await approveRefund(team)).toEqual({
    card: expect.stringContaining("Done"),
    said: [expect.stringMatching(/^Refunded/)],
    cards: 1,
  });
  expect(team.bank.calls("refund")).toHaveLength(1);
  expect((await team.audit()).map(({ type }) => type)).toEqual([
    "request",
    "model",
    "call",
    "result",
    "ask",
    "vote",
    "approved",
    "call",
    "result",
  ]);
  // A click that lands while the connection is down is refused. None may be told that it came twice.
  const told = team.slack.ephemerals(ALICE).map(textOf);
  expect(told.filter((text) => !text.includes("cannot reach Redis"))).toEqual([]);
});

test("a worker that was frozen cannot start the call that its model then asks for", async () => {
  const late = gate<object>();
  const team = await startTeam({
    ...options,
    script: [say(late.opened), say("Nothing to do.")],
    config: { ...options.config, rules: [{ tools: ["bank.refund"], decision: "allow" }] },
  });
  const proxy = await redisProxy(team.redis.socket);
  const frozen = await team.addBot({ REDIS_URL: proxy.socket });
  const question = await team.ask("refund a1");
  await until(() => team.model.requests.length === 1);
  proxy.down = true;
  proxy.cut();
  late.open(call("bank.refund", { account: "a1", amount: 5 }).parts[0]);
  await team.addBot();
  await team.said(question, /Nothing to do/);

  proxy.down = false;
  await until(() => team.logs.some(({ message }) => message === "another worker took over"));
  await frozen.stop();
  await team.settled();
  expect(team.bank.ledger).toEqual([]);
  expect(team.replies(question).map(textOf)).toEqual(["Nothing to do."]);
});

test("a worker shows no progress while its lease may have lapsed", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const once = vi.fn(async () => ({ ts: "2.0" }));
  const door = {
    api: { once, rateLimits: { hasSpare: () => true } },
    secrets: { maskSecretsAndTokens: (text) => text },
    workspace: { self: { teamId: "T1" } },
  };
  const request = { place: { channel: "C1", thread: "1.0" }, requester: { kind: "person", id: ALICE } };
  let isHeld = false;
  const progress = new ProgressMessage(door, request, { run: "r", worker: "w", holdsLease: () => isHeld });
  await vi.advanceTimersByTimeAsync(10_000);
  expect(once).not.toHaveBeenCalled();

  isHeld = true;
  await vi.advanceTimersByTimeAsync(10_000);
  expect(await progress.end()).toEqual({ ts: "2.0", streaming: true });
});

test("the cuts above cover every commit of a run", async () => {
  const team = await startTeam(options);
  const proxy = await redisProxy(team.redis.socket);
  await team.addBot({ REDIS_URL: proxy.socket });
  await approveRefund(team);
  expect(proxy.commits).toBeLessThanOrEqual(COMMITS);
});

test.for([200, 500])(
  "a post that reaches Slack only after its worker was replaced is taken back, when Slack answers %i",
  async (status) => {
    const team = await startTeam(options);
    const { proxy, arrive, env } = await latePost(team, status);
    const frozen = await team.addBot(env);
    const question = await team.ask("help");
    await until(() => proxy.down);
    await team.addBot();
    const answer = await team.said(question, /I am/);

    arrive();
    await until(() => team.replies(question).length === 2);
    proxy.down = false;
    await until(() => team.replies(question).length === 1);
    await frozen.stop();
    expect(team.replies(question)[0].ts).toBe(answer.ts);
  },
);
