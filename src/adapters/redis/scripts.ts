import type { Redis } from "ioredis";
import { atMostOnce } from "./receipts.ts";

/**
 * Checks guards, then runs commands. After the receipt, ARGV is a series of instructions, each
 * `kind, operand, count, command, index into KEYS, …count arguments`. Guards come first, since an early
 * return undoes nothing.
 */
const COMMIT = atMostOnce(`
local at, number = 3, 0
while at <= #ARGV do
  local kind, operand, last = ARGV[at], ARGV[at + 1], at + 4 + tonumber(ARGV[at + 2])
  local command, key = ARGV[at + 3], KEYS[tonumber(ARGV[at + 4])]
  number = number + 1
  if kind == 'link' then
    local headKey = KEYS[tonumber(ARGV[at + 5])]
    local head = redis.call('HMGET', headKey, 'seq', 'link')
    local seq = string.format('%d', (tonumber(head[1]) or 0) + 1)
    local link = redis.sha1hex((head[2] or '') .. operand)
    redis.call(command, key, seq .. '-0', 'link', link, 'record', ARGV[last])
    redis.call('HSET', headKey, 'seq', seq, 'link', link)
  elseif kind == 'fewer' then
    local since, own = ARGV[at + 5], tonumber(redis.call('ZSCORE', key, ARGV[last]))
    local count = redis.call(command, key, since, '+inf')
    if own and own >= tonumber(since) then count = count - 1 end
    if count >= tonumber(operand) then return number end
  else
    local reply = redis.call(command, key, unpack(ARGV, at + 5, last))
    if type(reply) == 'table' then reply = reply[1] end
    if kind == 'equal' and tostring(reply or '') ~= operand then return number end
  end
  at = last + 1
end
return 0`);

/**
 * Leases run on Redis's clock, so that processes need not agree on the time. `spare` leaves a lapsed one to its holder.
 * Any further KEYS are read: a log from the position `from`, if that is given, and then records. MGET takes a key of
 * another type as absent, where GET would fail.
 */
const CLAIM = `
local lease, items, due = KEYS[1], KEYS[2], KEYS[3]
local mailbox, token, ms, renew, wakeAt, notifications, spare, from = unpack(ARGV)
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local held = redis.call('HMGET', lease, 'token', 'until', 'attempt')
local attempt = tonumber(held[3]) or 0
if held[1] ~= token then
  if renew == '1' then return false end
  if held[1] and (spare == '1' or tonumber(held[2]) > now) then
    redis.call('PUBLISH', notifications, mailbox)
    redis.call('ZADD', due, wakeAt - ms + math.max(held[2] - now, 0), mailbox)
    return false
  end
  attempt = attempt + 1
end
redis.call('HSET', lease, 'token', token, 'until', string.format('%d', now + ms), 'attempt', attempt)
redis.call('ZADD', due, wakeAt, mailbox)
local entries, records = {}, {}
for at = 4, #KEYS do
  if at == 4 and from ~= '' then entries = redis.call('LRANGE', KEYS[at], from, -1)
  else records[#records + 1] = redis.call('MGET', KEYS[at])[1] end
end
return { attempt, redis.call('LRANGE', items, 0, -1), entries, records }`;

const DUE = `
local mailboxes = redis.call('ZRANGE', KEYS[1], '-inf', ARGV[1], 'BYSCORE', 'LIMIT', 0, 1000)
for _, mailbox in ipairs(mailboxes) do redis.call('ZADD', KEYS[1], ARGV[2], mailbox) end
return mailboxes`;

export type Word = string | number | Buffer;
type Script<Reply> = (...args: (Word | Word[])[]) => Promise<Reply>;

export interface Scripts {
  commit: Script<number>;
  /** The script `claim`, with its replies as bytes. */
  claimBuffer: Script<
    [attempt: number, items: Buffer[], entries: Buffer[], records: (Buffer | null)[]] | null
  >;
  due: Script<string[]>;
}

export function withScripts(redis: Redis): Redis & Scripts {
  redis.defineCommand("commit", { lua: COMMIT });
  redis.defineCommand("claim", { lua: CLAIM });
  redis.defineCommand("due", { lua: DUE, numberOfKeys: 1 });
  return redis as Redis & Scripts;
}
