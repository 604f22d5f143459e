import { onTestFinished } from "vitest";
import { connectRedis } from "../../src/adapters/redis/connect.ts";
import { createLogger } from "../../src/app/logger.ts";
import { Secrets } from "../../src/core/secrets.ts";
import { scratchRedis } from "./scratch.ts";

/** An empty store for one test. */
export async function openStorage() {
  const redis = await connectRedis((await scratchRedis()).socket, createLogger("silent", new Secrets()));
  onTestFinished(() => redis.close());
  return redis.store;
}
