import type { Redis } from "ioredis";
import { CHAIN_START, type AuditLog, type ChainHead } from "../../core/audit.ts";
import { keys } from "./keys.ts";

const PAGE = 1000;

/** A full Redis refuses a transaction that stores anything, but runs a script whose first write deletes. The checkpoint never moves back. */
const TRIM = `
if tonumber(redis.call('HGET', KEYS[2], 'seq') or 0) >= tonumber(ARGV[1]) then return end
redis.call('XTRIM', KEYS[1], 'MINID', ARGV[3])
redis.call('HSET', KEYS[2], 'seq', ARGV[1], 'link', ARGV[2])`;

export function redisAuditLog(redis: Redis): AuditLog {
  async function readHead(key: string): Promise<ChainHead> {
    const [seq, link] = await redis.hmget(key, "seq", "link");
    return seq && link ? { seq: Number(seq), link } : CHAIN_START;
  }

  return {
    bounds: async () => ({
      checkpoint: await readHead(keys.auditCheckpoint),
      head: await readHead(keys.auditHead),
    }),

    async *read(after, last) {
      for (let from = `${after + 1}`; after < last;) {
        const page = await redis.xrange(keys.audit, from, last, "COUNT", PAGE);
        yield page.map(([id, [, link = "", , record = ""]]) => ({ seq: Number.parseInt(id), link, record }));
        if (page.length < PAGE) return;
        from = `(${page.at(-1)?.[0]}`;
      }
    },

    async trim({ seq, link }) {
      await redis.eval(TRIM, 2, keys.audit, keys.auditCheckpoint, seq, link, seq + 1);
    },
  };
}
