import { z } from "zod";
import { Click } from "../core/approval.ts";
import { newId } from "../core/ids.ts";
import { Delivery } from "../core/outlet.ts";
import { Attached, Place, Remark, Request, Requester } from "../core/request.ts";
import { Answer } from "../core/tools.ts";
import { defineMailbox, type Change } from "../storage/index.ts";

const Stop = z.object({
  id: z.string(),
  thread: z.string(),
  by: Requester,
  at: z.number(),
  /** Where to tell them if there is nothing that they can stop. */
  place: Place,
  /** Left out, all that was asked before `at` and that they may stop. */
  run: z.string().optional(),
  /** What the thread is told, in place of who stopped it. */
  why: z.string().optional(),
});
export type Stop = z.infer<typeof Stop>;

const Answered = z.object({
  call: z.string(),
  /** Left out, it answers whatever the call waits for. */
  question: z.string().optional(),
  answer: Answer,
});
export type Answered = z.infer<typeof Answered>;

/** A change to a message that a thread may have read. Only what has changed is set. */
const Revision = z.object({
  id: z.string(),
  thread: z.string(),
  /** The id that the message has as a request or a remark. */
  message: z.string(),
  at: z.number(),
  deleted: z.boolean().optional(),
  text: z.string().optional(),
  quoted: z.array(Remark).optional(),
  attached: z.array(Attached).optional(),
});
export type Revision = z.infer<typeof Revision>;

const ThreadMessage = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("request"), request: Request }),
  z.object({ kind: z.literal("stop"), stop: Stop }),
  z.object({ kind: z.literal("revision"), revision: Revision }),
  z.object({ kind: z.literal("settled"), approval: z.string() }),
  z.object({ kind: z.literal("note"), run: z.string(), text: z.string() }),
  Answered.extend({ kind: z.literal("answer") }),
]);
export type ThreadMessage = z.infer<typeof ThreadMessage>;

const OutboxMessage = z.object({ id: z.string(), since: z.number(), delivery: Delivery });
export type OutboxMessage = z.infer<typeof OutboxMessage>;

export const threadMailbox = defineMailbox({
  name: "thread",
  schema: ThreadMessage,
  version: 1,
  worker: "sender",
  mayCrash: true,
});

/** A click always travels as a BullMQ job, so any process can finish it. */
export const cardMailbox = defineMailbox({ name: "card", schema: Click, version: 1, worker: "queue" });

export const outbox = defineMailbox({ name: "out", schema: OutboxMessage, version: 1, worker: "local" });

/** Deliveries in one lane keep their order. Lanes never wait for each other. */
export function toOutbox(lane: string, delivery: Delivery, after?: number): Change {
  return outbox.send(lane, { id: newId(), since: Date.now(), delivery }, after);
}

export function notice(user: string, place: Place, text: string): Change {
  return toOutbox(`notice:${user}`, { kind: "notice", user, place, text });
}

/** Tells the thread of a request something in the bot's own words. */
export function reply(
  { thread, place, requester }: Pick<Request, "thread" | "place" | "requester">,
  text: string,
): Change {
  return toOutbox(thread, { kind: "reply", place, requester, text });
}
