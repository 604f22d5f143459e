import { loadConfig } from "../app/config/load.ts";
import { userId } from "../app/config/values.ts";
import { createLogger } from "../app/logger.ts";
import { dataDirectory, openRedis } from "../app/redis.ts";
import { Problem } from "../core/errors.ts";
import { forgetTokens } from "../workflows/accounts/index.ts";
import { Memories } from "../workflows/memory/index.ts";
import type { ConfigOption } from "./lifetime.ts";

/** Erases all that a person has had remembered, for themselves or for a channel, and their connected accounts. */
export async function forget(given: string, options: ConfigOption & { dev?: boolean }): Promise<void> {
  const { data: user } = userId.safeParse(given.trim().replace(/^<?@|>$/g, ""));
  if (!user)
    throw new Problem(
      "bad_user",
      "Give a Slack user id such as U0ALICE (in Slack: profile, ⋮, Copy member ID).",
    );
  const { env, directory, secrets } = loadConfig(options.config);
  const redis = await openRedis(
    options.dev ? { ...env, REDIS_URL: undefined } : env,
    dataDirectory(directory, options.dev ? "playground" : ""),
    createLogger("silent", secrets),
  );
  try {
    const memories = new Memories(redis.store);
    const written = await memories.by(user);
    await memories.remove(written);
    const accounts = await forgetTokens(redis.store, user);
    console.log(`Erased for ${user}: memories ${written.length}, connected accounts ${accounts.length}.`);
  } finally {
    await redis.close();
  }
}
