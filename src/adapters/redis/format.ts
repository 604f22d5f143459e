import type { Redis } from "ioredis";
import { Problem } from "../../core/errors.ts";
import { keys, PREFIX } from "./keys.ts";

/**
 * The version of the stored data as a whole. Each record upgrades itself when it is read, so raise this only when
 * workers of the last release must not run beside new ones.
 */
const FORMAT = 2;

/** The channel that the workers of each earlier format subscribe to. */
const EARLIER_CHANNELS = [`${PREFIX}:pokes`];

/** Only reads, so that `doctor` and `audit archive` can open a Redis that is full. */
export async function checkFormat(redis: Redis): Promise<void> {
  const format = (await redis.get(keys.format)) ?? "1";
  if (Number(format) >= 1 && Number(format) <= FORMAT) return;
  throw Number(format) > FORMAT
    ? new Problem(
        "newer_format",
        `This Redis holds data in format ${format}, from a newer Countersign. Upgrade this one.`,
      )
    : new Problem(
        "unknown_format",
        `This Redis holds data in format ${format}, which no release of Countersign wrote. Check REDIS_URL.`,
      );
}

/** Marks the data as this format's, after which an earlier release refuses to start. Returns false while one still has a worker. */
export async function takeOverFormat(redis: Redis): Promise<boolean> {
  if (Number(await redis.get(keys.format)) >= FORMAT) return true;
  // PUBLISH answers with the number of subscribers, and workers ignore a mailbox with no name.
  const workers = await Promise.all(EARLIER_CHANNELS.map((channel) => redis.publish(channel, "")));
  if (workers.some((count) => count > 0)) return false;
  await redis.set(keys.format, FORMAT);
  return true;
}
