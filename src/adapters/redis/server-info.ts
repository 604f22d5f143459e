import type { Redis } from "ioredis";
import { messageOf, Problem } from "../../core/errors.ts";
import type { Topology } from "./address.ts";

/** The fields of `INFO`. */
export type Info = Record<string, string | undefined>;

const FIXED_SETTINGS =
  "If the service does not let you, as ElastiCache Serverless does not, use its node-based kind.";

export function parseInfo(text: string): Info {
  return Object.fromEntries(text.split("\r\n").map((line) => line.split(":", 2))) as Info;
}

/** Whether the server has a replica, or had one lately. Writes then need `WAIT`. */
export function isReplicated(info: Info): boolean {
  return Number(info.connected_slaves) > 0 || info.repl_backlog_active === "1";
}

/** Refuses a server on which the promises could not be kept. */
export async function checkServer(redis: Redis, topology: Topology): Promise<Info> {
  const info = parseInfo(await redis.info());
  const { redis_version: version = "", maxmemory_policy: eviction = "noeviction" } = info;
  const mode = info.redis_mode ?? info.server_mode;
  if (topology === "single" && (mode === "cluster" || mode === "sentinel")) {
    throw new Problem(
      "redis_mode",
      `This Redis runs in ${mode} mode. Write REDIS_URL as redis+${mode}://HOST:PORT,HOST:PORT${mode === "sentinel" ? "/NAME" : ""}.`,
    );
  }
  if (topology === "single" && info.role === "slave")
    throw new Problem("redis_replica", "This Redis is a replica. Point REDIS_URL at its primary.");
  if (version.localeCompare("6.2", "en", { numeric: true }) < 0) {
    throw new Problem(
      "redis_old",
      `Redis ${version} is too old. Use Redis 6.2 or newer, or Valkey. On Azure, whose Basic, Standard and Premium caches run 6.0, use Azure Managed Redis.`,
    );
  }
  if (eviction !== "noeviction") {
    throw new Problem(
      "redis_evicts",
      `This Redis may evict keys (maxmemory-policy is ${eviction}), which could lose an approval or repeat a write. Set maxmemory-policy to noeviction. ${FIXED_SETTINGS}`,
    );
  }
  if (isReplicated(info)) {
    await redis.wait(0, 1).catch((error: unknown) => {
      throw new Problem(
        "redis_no_wait",
        `This Redis is replicated but refuses WAIT (${messageOf(error)}), so a failover could repeat a write. Allow that command. ${FIXED_SETTINGS}`,
      );
    });
  }
  return info;
}
