import type { Redis } from "ioredis";
import type { Address, Backend } from "../../storage/backend.ts";
import { encodeCommit } from "./encode-commit.ts";
import { keys } from "./keys.ts";
import { isRefusal, type Outages } from "./outages.ts";
import { Receipts } from "./receipts.ts";
import type { Replication } from "./replication.ts";
import { withScripts } from "./scripts.ts";
import { toText } from "./text.ts";

const textIfAny = (bytes?: Buffer | null): string | undefined => (bytes ? toText(bytes) : undefined);

export function redisBackend(
  client: Redis,
  connectAgain: () => Redis,
  replication: Replication,
  outages: Outages,
): Backend {
  const redis = withScripts(client);
  const receipts = new Receipts();
  const { attempt, persist } = outages;
  /** Sends all that is asked in one tick together, so that Redis syncs its file once for the lot. */
  function gather(): void {
    const { stream } = redis;
    if (stream.writableCorked > 0) return;
    stream.cork();
    process.nextTick(() => stream.uncork());
  }
  return {
    commit: (guards, changes, retention) =>
      receipts.with(async (receipt) => {
        const fence = guards.find((guard) => guard.is === "holder");
        // A fenced or unguarded commit may hold a write's result, so it waits out a refusal. Any other may fail.
        const send = fence || guards.length === 0 ? persist : attempt;
        const [replicated, failed] = await send(() => {
          gather();
          return Promise.all([
            changes.some((change) => change.do === "replicate") &&
              replication.applies({ fresh: fence !== undefined }),
            redis.commit(encodeCommit(receipt, guards, changes, retention)),
          ]);
        });
        // A repeated message fails its guard, and is acknowledged on the strength of its first copy.
        if ((failed && fence) || !replicated || (await replication.secure(receipt)))
          return guards[failed - 1];
        // What its sender did before may be lost too, so the sender must start again from what is stored.
        if (!fence) throw new Error("A Redis failover lost the change.");
        return fence;
      }),

    async get(addresses) {
      if (addresses.length === 0) return [];
      const one = ({ key, field }: Address): Promise<Buffer | null> =>
        field === undefined
          ? redis.getBuffer(keys.record(key))
          : redis.hgetBuffer(keys.collection(key), field);
      const values = await persist(() =>
        addresses.some(({ field }) => field !== undefined)
          ? Promise.all(addresses.map(one))
          : redis.mgetBuffer(addresses.map(({ key }) => keys.record(key))),
      );
      return values.map(textIfAny);
    },

    async *scan(collection) {
      // HSCAN may return a field twice.
      const seen = new Set<string>();
      const pages: AsyncIterable<string[]> = redis.hscanStream(keys.collection(collection), { count: 500 });
      for await (const page of pages) {
        for (let at = 0; at < page.length; at += 2) {
          const [field = "", value = ""] = page.slice(at, at + 2);
          if (!seen.has(field)) yield [field, value];
          seen.add(field);
        }
      }
    },

    readLog: (log, from) => persist(() => redis.lrange(keys.log(log), from, -1)),

    members: (index, { since, limit = -1, lowestFirst } = {}) =>
      persist(() =>
        lowestFirst
          ? redis.zrangebyscore(keys.index(index), since ?? "-inf", "+inf", "LIMIT", 0, limit)
          : redis.zrevrangebyscore(keys.index(index), "+inf", since ?? "-inf", "LIMIT", 0, limit),
      ),

    size: (index) => redis.zcard(keys.index(index)),

    async claim(mailbox, token, leaseMs, renew, { log, records = [] } = {}) {
      const touched = [
        ...[keys.lease(mailbox), keys.items(mailbox), keys.due],
        ...(log ? [keys.log(log.key)] : []),
        ...records.map(keys.record),
      ];
      const claimed = await (renew ? persist : attempt)(() => {
        gather();
        // Nobody can renew during an outage, so a lease that has lapsed in one says nothing of its holder.
        const spare = outages.within(leaseMs / 2);
        return redis.claimBuffer(
          touched.length,
          touched,
          [mailbox, token, leaseMs, Number(renew), Date.now() + leaseMs, keys.notifications, Number(spare)],
          log?.from ?? "",
        );
      });
      if (!claimed) return undefined;
      const [attempts, items, texts, values] = claimed;
      const found = new Map(records.map((key, at) => [key, textIfAny(values[at])]));
      const preloaded = { log: log && { ...log, texts: texts.map(String) }, records: found };
      return { attempt: attempts, items: items.map(toText), preloaded };
    },

    async onNotify(listener) {
      const subscriber = connectAgain();
      subscriber.on("message", (_channel: string, mailbox: string) => listener(mailbox));
      const subscribe = (): Promise<unknown> => subscriber.subscribe(keys.notifications);
      // A full Redis 8 refuses to subscribe, and after a reconnection ioredis asks only once.
      subscriber.on("ready", () => void persist(subscribe).catch(() => {}));
      await subscribe().catch((error: unknown) => {
        if (!isRefusal(error)) throw error;
      });
    },

    due: (retryMs) => attempt(() => redis.due(keys.due, Date.now(), Date.now() + retryMs)),
  };
}
