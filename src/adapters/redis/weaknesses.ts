import type { RedisConnection } from "./connect.ts";

const NEARLY_FULL = 0.8;

/** Settings that the bot can run with, but that put its data at risk. Each names its fix. */
export async function weaknessesOf(redis: RedisConnection): Promise<string[]> {
  const { info, topology } = redis;
  const [fsync, replicasNeeded] = await Promise.all([
    redis.setting("appendfsync"),
    redis.setting("min-replicas-to-write"),
  ]);
  const replicas = Number(info.connected_slaves);
  const used = Number(info.used_memory) / (Number(info.maxmemory) || Infinity);
  return [
    info.aof_enabled !== "1"
      ? "its append-only file is off, so a restart can lose approvals. Set `appendonly yes` and `appendfsync always`."
      : fsync &&
        fsync !== "always" &&
        `appendfsync is ${fsync}, so a power cut can lose the record that a write began. Set \`appendfsync always\`.`,
    info.aof_last_write_status === "err" &&
      "it cannot write its append-only file. Free some space on its disk.",
    used > NEARLY_FULL &&
      `${Math.round(used * 100)}% of its memory is used, and when it is full nothing can be stored. Raise \`maxmemory\`, shorten \`retention\`, or run \`countersign audit archive\`.`,
    topology !== "single" && replicas === 0 && "its primary has no replica to fail over to. Add one.",
    replicas > 0 &&
      replicasNeeded === "0" &&
      "a primary that is cut off from its replicas goes on taking changes, which a failover then loses. With two replicas or more, set `min-replicas-to-write 1`.",
  ].filter((weakness) => typeof weakness === "string");
}
