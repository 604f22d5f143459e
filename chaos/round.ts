import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { connectRedis } from "../src/adapters/redis/connect.ts";
import { createLogger } from "../src/app/logger.ts";
import { Secrets } from "../src/core/secrets.ts";
import type { Conversation, Write } from "./check.ts";
import { injectFaults } from "./faults.ts";
import type { Installation } from "./installation.ts";
import { People } from "./people.ts";

const MOST_AT_ONCE = 200;

/** A bot that gets nowhere for this long has failed, and the checker says how. */
const STUCK_MS = 90_000;

export interface Evidence {
  ledger: Write[];
  transcript: Conversation[];
  faults: Map<string, number>;
  /** Whether the round reached its size, and the work then came to an end. */
  finished: boolean;
}

/** Keeps people at work under faults until there have been `approvals` cards and every kind of fault. */
export async function playRound(
  installation: Installation,
  { seed, approvals }: { seed: string; approvals: number },
): Promise<Evidence> {
  const { slack, bots, redis } = installation;
  const ready = Promise.all(bots.map((bot) => bot.ready));
  if (!(await Promise.race([ready, sleep(STUCK_MS, undefined, { ref: false })])))
    throw new Error("The bots did not start.");
  const stuck = new AbortController();
  const people = new People(slack, seed, stuck.signal);
  const calm = new AbortController();
  const { counts, ended } = injectFaults(installation, seed, calm.signal);

  let [seen, movedAt] = [0, Date.now()];
  const watch = setInterval(() => {
    if (people.cards > seen) [seen, movedAt] = [people.cards, Date.now()];
    if (Date.now() - movedAt > STUCK_MS) stuck.abort();
    console.error(`${seen} of ${approvals} approvals`);
  }, 10_000);
  const enough = (): boolean => people.cards >= approvals && ![...counts.values()].includes(0);
  const working = Array.from({ length: Math.min(MOST_AT_ONCE, Math.ceil(approvals / 4)) }, async () => {
    while (!enough() && !stuck.signal.aborted) await people.refundOne();
    calm.abort();
  });
  await Promise.all([...working, ended]).finally(() => clearInterval(watch));

  // This only tells when to stop waiting. The verdict owes nothing to it.
  const watcher = await connectRedis(redis.socket, createLogger("silent", new Secrets()));
  const deadline = Date.now() + STUCK_MS;
  let quiet = 0;
  for (; quiet < 10 && Date.now() < deadline; await sleep(100))
    quiet = slack.unacked() === 0 && (await watcher.idle()) ? quiet + 1 : 0;
  await watcher.close();

  const lines = readFileSync(installation.ledger, "utf8").split("\n").filter(Boolean);
  return {
    ledger: lines.map((line) => JSON.parse(line) as Write),
    transcript: people.transcript(),
    faults: counts,
    finished: enough() && quiet === 10,
  };
}
