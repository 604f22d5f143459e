import type { Redis } from "ioredis";
import { CHAIN_START, type AuditLog, type ChainHead } from "../../core/audit.ts";
import { keys } from "./keys.ts";

const PAGE = 1000;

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

    async trim(checkpoint) {
      await redis
        .multi()
        .hset(keys.auditCheckpoint, checkpoint)
        .xtrim(keys.audit, "MINID", checkpoint.seq + 1)
        .exec();
    },
  };
}
