import { setTimeout as sleep } from "node:timers/promises";
import { LEASE_MS, type Installation } from "./installation.ts";
import { seeded, type Random } from "./random.ts";

/** Does its harm, and resolves once the harm has been undone. */
type Fault = (installation: Installation, random: Random) => Promise<unknown>;

const SLACK_METHODS = ["chat.postMessage", "chat.update", "chat.startStream", "conversations.replies"];

const slackFails =
  (how: Parameters<Installation["slack"]["fail"]>[1]): Fault =>
  async ({ slack }, random) => {
    const lifts = SLACK_METHODS.map((method) => slack.fail(method, { ...how, times: random.between(1, 8) }));
    await sleep(500);
    for (const lift of lifts) lift();
  };

const modelFails =
  (code: number): Fault =>
  async ({ model }, random) => {
    let left = random.between(5, 30);
    model.fault = () => (left-- > 0 ? { error: { code } } : undefined);
    await sleep(500);
    model.fault = undefined;
  };

/** Lanes run side by side, so that faults overlap. Within one, they take turns in a shuffled order. */
const LANES: { rest: [low: number, high: number]; faults: Record<string, Fault> }[] = [
  {
    rest: [1000, 5000],
    faults: {
      async "kill -9"({ bots }, random) {
        const bot = random.pick(bots);
        await bot.kill();
        await bot.ready;
      },
      async "freeze past the lease"({ bots }, random) {
        const bot = random.pick(bots);
        bot.signal("SIGSTOP");
        await sleep(random.between(LEASE_MS * 1.2, LEASE_MS * 2));
        bot.signal("SIGCONT");
      },
    },
  },
  {
    rest: [1000, 5000],
    faults: {
      async "Redis restart"({ redis }, random) {
        await redis.kill();
        await sleep(random.between(0, LEASE_MS / 2));
        await redis.start();
      },
      async "dropped Redis connections"({ redis }) {
        for (const type of ["normal", "pubsub"]) await redis.client.call("CLIENT", "KILL", "TYPE", type);
      },
      async "full Redis"({ redis }, random) {
        await redis.client.config("SET", "maxmemory", "1");
        await sleep(random.between(LEASE_MS / 2, LEASE_MS * 2));
        await redis.client.config("SET", "maxmemory", "0");
      },
      async "dying tool server"({ bank }) {
        await bank.kill();
        await bank.ready;
      },
    },
  },
  {
    rest: [5000, 20_000],
    faults: { "silent Redis connections": ({ links }, random) => random.pick(links).silence() },
  },
  {
    rest: [200, 1500],
    faults: {
      "Slack 429": slackFails({ status: 429, retryAfter: 1 }),
      "Slack 500": slackFails({ status: 500 }),
      "Slack 500 after it acted": slackFails({ status: 500, applied: true }),
      "dropped Slack connections": async (installation, random) => {
        installation.slack.refresh();
        await slackFails({ drop: true, applied: true })(installation, random);
      },
      "model 429": modelFails(429),
      "model 500": modelFails(500),
    },
  },
];

/** Injects faults until `signal` fires, and resolves when all is whole again. */
export function injectFaults(
  installation: Installation,
  seed: string,
  signal: AbortSignal,
): { counts: Map<string, number>; ended: Promise<unknown> } {
  const counts = new Map(LANES.flatMap(({ faults }) => Object.keys(faults).map((name) => [name, 0])));
  const lanes = LANES.map(async ({ rest, faults }, lane) => {
    const random = seeded(seed, `lane ${lane}`);
    for (let left = Object.keys(faults); ;) {
      if (!(await sleep(random.between(...rest), true, { signal }).catch(() => false))) return;
      const name = random.pick(left);
      left = left.length > 1 ? left.filter((other) => other !== name) : Object.keys(faults);
      await faults[name]?.(installation, random);
      counts.set(name, (counts.get(name) ?? 0) + 1);
    }
  });
  return { counts, ended: Promise.all(lanes) };
}
