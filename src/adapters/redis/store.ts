import type { Redis } from "ioredis";
import { newId } from "../../core/ids.ts";
import type { Store } from "../../core/store.ts";
import { encodeCommit } from "./encode-commit.ts";
import { keys } from "./keys.ts";
import type { Replication } from "./replication.ts";
import { withScripts } from "./scripts.ts";

export function redisStore(client: Redis, connectAgain: () => Redis, replication: Replication): Store {
  const redis = withScripts(client);
  /** Sends all that is asked in one tick together, so that Redis syncs its file once for the lot. */
  function gather(): void {
    const { stream } = redis;
    if (stream.writableCorked > 0) return;
    stream.cork();
    process.nextTick(() => stream.uncork());
  }
  return {
    async commit(guards, changes) {
      gather();
      const receipt = keys.receipt(newId());
      const [replicated, failed] = await Promise.all([
        changes.some((change) => change.do === "replicate") && replication.applies(),
        redis.commit(encodeCommit(receipt, guards, changes)),
      ]);
      if (failed || !replicated || (await replication.secure(receipt))) return guards[failed - 1];
      // What its sender did before may be lost too, so the sender must start again from what is stored.
      const fence = guards.find((guard) => guard.is === "holder");
      if (!fence) throw new Error("A Redis failover lost the change.");
      return fence;
    },

    get: async (key) => (await redis.get(keys.record(key))) ?? undefined,

    async getMany(names) {
      if (names.length === 0) return [];
      return (await redis.mget(names.map(keys.record))).map((value) => value ?? undefined);
    },

    readLog: (log, from) => redis.lrange(keys.log(log), from, -1),

    members: (index, { since, limit = -1 } = {}) =>
      redis.zrevrangebyscore(keys.index(index), "+inf", since ?? "-inf", "LIMIT", 0, limit),

    async claim(mailbox, token, leaseMs, renew) {
      gather();
      const claimed = await redis.claim(
        [keys.lease(mailbox), keys.items(mailbox), keys.due],
        [mailbox, token, leaseMs, Number(renew), Date.now() + leaseMs, keys.pokes],
      );
      return claimed ? { attempt: claimed[0], items: claimed[1] } : undefined;
    },

    async onPoke(listener) {
      const subscriber = connectAgain();
      subscriber.on("message", (_channel: string, mailbox: string) => listener(mailbox));
      await subscriber.subscribe(keys.pokes);
    },

    due: (retryMs) => redis.due(keys.due, Date.now(), Date.now() + retryMs),
  };
}
