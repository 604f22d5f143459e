import { recordDigest } from "../../core/audit.ts";
import type { Address, Check, Lifetime, Operation } from "../../storage/backend.ts";
import { keys } from "./keys.ts";
import type { Receipt } from "./receipts.ts";
import type { Word } from "./scripts.ts";
import { asStored } from "./text.ts";

type Command = [name: string, key: string, ...args: Word[]];

/** The sender wakes a mailbox itself. The sweep steps in only if that has not worked by now. */
const WAKE_GRACE_MS = 2000;

/** The arguments of the commit script. Each guard is one instruction, so that a number names the one that failed. */
export function encodeCommit(
  receipt: Receipt,
  guards: readonly Check[],
  changes: readonly Operation[],
  retention: number,
): Word[] {
  const slots = new Map([[receipt.key, 1]]);
  const slot = (key: string): number => slots.get(key) ?? slots.set(key, slots.size + 1).size;
  const words: Word[] = [receipt.number, receipt.floor];
  const add = (kind: string, operand: Word, [name, key, ...args]: Command): void => {
    words.push(kind, operand, args.length, name, slot(key), ...args);
  };

  for (const guard of guards) add(...checkOf(guard));
  for (const change of changes) {
    if (change.do === "audit") {
      add("link", recordDigest(change.record), ["XADD", keys.audit, slot(keys.auditHead), change.record]);
    } else for (const command of commandsOf(change, retention)) add("run", "", command);
  }
  return [slots.size, ...slots.keys(), ...words];
}

function checkOf(guard: Check): [kind: "equal" | "fewer", operand: Word, Command] {
  switch (guard.is) {
    case "record":
      return ["equal", asStored(guard.value ?? ""), onRecord("MGET", guard)];
    case "holder":
      return ["equal", guard.token, ["HGET", keys.lease(guard.mailbox), "token"]];
    case "items":
      return ["equal", guard.count, ["LLEN", keys.items(guard.mailbox)]];
    case "entries":
      return ["equal", guard.count, ["LLEN", keys.log(guard.log)]];
    case "fewer":
      return ["fewer", guard.than, ["ZCOUNT", keys.index(guard.index), guard.since, guard.besides]];
  }
}

function commandsOf(change: Exclude<Operation, { do: "audit" }>, retention: number): Command[] {
  const ms = (ttl: Exclude<Lifetime, "forever">): number => Math.ceil(ttl === "retention" ? retention : ttl);
  switch (change.do) {
    case "put": {
      const expiry = change.ttl === "forever" ? [] : ["PX", Math.max(ms(change.ttl), 1)];
      return [onRecord("SET", change, change.value, ...expiry)];
    }
    case "delete":
      return [onRecord("DEL", change)];
    case "append":
      return [["RPUSH", keys.log(change.log), change.entry]];
    case "expire": {
      const key = keys[change.of](change.key);
      return [change.ttl === "forever" ? ["PERSIST", key] : ["PEXPIRE", key, ms(change.ttl)]];
    }
    case "index": {
      const add: Command = ["ZADD", keys.index(change.index), change.score, change.member];
      return change.ttl === "forever" ? [add] : [add, ["PEXPIRE", add[1], ms(change.ttl)]];
    }
    case "unindex":
      return [["ZREM", keys.index(change.index), change.member]];
    case "trim":
      return [["ZREMRANGEBYSCORE", keys.index(change.index), "-inf", `(${change.below}`]];
    case "send":
      return [
        ["RPUSH", keys.items(change.mailbox), change.item],
        ["ZADD", keys.due, "LT", Date.now() + WAKE_GRACE_MS, change.mailbox],
      ];
    case "take":
      return [["LREM", keys.items(change.mailbox), 1, asStored(change.item)]];
    case "wake":
      return [["ZADD", keys.due, "LT", change.at, change.mailbox]];
    case "replicate":
      return [];
    case "reset-attempts":
      return [["HSET", keys.lease(change.mailbox), "attempt", 1]];
    case "undo-attempt":
      return [["HINCRBY", keys.lease(change.mailbox), "attempt", -1]];
    case "release": {
      const { mailbox, wakeAt, failed } = change;
      return [
        failed ? ["HDEL", keys.lease(mailbox), "token"] : ["DEL", keys.lease(mailbox)],
        wakeAt === undefined ? ["ZREM", keys.due, mailbox] : ["ZADD", keys.due, wakeAt, mailbox],
      ];
    }
  }
}

/** A collection is a hash, whose commands are those of a string with an H in front. */
function onRecord(name: "MGET" | "SET" | "DEL", { key, field }: Address, ...args: Word[]): Command {
  return field === undefined
    ? [name, keys.record(key), ...args]
    : [`H${name}`, keys.collection(key), field, ...args];
}
