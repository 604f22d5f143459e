import { Queue } from "bullmq";
import { Redis } from "ioredis";
import { expect, onTestFinished, test } from "vitest";
import { PREFIX } from "../../src/adapters/redis/keys.ts";
import { ALICE, startTeam, textOf, until } from "../support/team.ts";

test("a click travels as a BullMQ job, and another process finishes it", async () => {
  const team = await startTeam({ bots: 0 });
  const first = await team.addBot();
  const card = await team.refundCard();
  await team.settled();
  await first.stop();

  const connection = new Redis(team.redis.socket);
  const queue = new Queue("chores", { connection, prefix: PREFIX });
  onTestFinished(async () => {
    await queue.close();
    connection.disconnect();
  });

  const ingress = await team.addBot({}, "ingress");
  expect(await team.slack.click({ user: ALICE, message: card, label: "Approve" })).toEqual({ acked: true });
  const job = await until(async () =>
    (await queue.getWaiting()).find(({ data }) => data.startsWith("card:")),
  );
  await ingress.stop();
  expect(team.bank.calls("refund")).toEqual([]);

  // The sweep would find the click too. Without this entry, only the job can bring it to a worker.
  expect(await connection.zrem(`${PREFIX}:due`, job.data)).toBe(1);
  await team.spawnBot();
  await until(() => textOf(team.current(card)).includes("Done"));
  expect(team.bank.calls("refund")).toHaveLength(1);
  await until(async () => (await queue.getJobState(job.id ?? "")) === "unknown");
});
