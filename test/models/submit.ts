import { onTestFinished } from "vitest";
import { connectRedis } from "../../src/adapters/redis/connect.ts";
import { Engine } from "../../src/engine/index.ts";
import { OPS } from "../support/team.ts";

/** Makes a quiet request for a program, as a door or a feature would, and returns its run once it has ended. */
export async function submit(team, request) {
  const logger = console as any;
  const redis = await connectRedis(team.redis.socket, logger);
  onTestFinished(() => redis.close());
  const engine = new Engine({
    store: redis.store,
    dispatcher: await redis.openDispatcher(2000),
    logger,
  } as any);
  const id = crypto.randomUUID();
  await engine.submit({ id, thread: id, at: Date.now(), place: { channel: OPS }, quiet: true, ...request });
  await team.settled();
  return [...(await engine.thread(id)).runs.values()][0];
}
