import type { Click } from "../core/approval.ts";
import { newId } from "../core/ids.ts";
import type { Delivery } from "../core/outlet.ts";
import type { Place, Request, Requester } from "../core/request.ts";
import type { Change } from "../storage/backend.ts";
import type { Answer } from "../core/tools.ts";

export interface Stop {
  id: string;
  thread: string;
  by: Requester;
  at: number;
  /** Where to tell them if there is nothing that they can stop. */
  place: Place;
  /** Left out, all that was asked before `at` and that they may stop. */
  run?: string;
  /** What the thread is told, in place of who stopped it. */
  why?: string;
}

export type ThreadMessage =
  | { kind: "request"; request: Request }
  | { kind: "stop"; stop: Stop }
  | { kind: "settled"; approval: string }
  | { kind: "note"; run: string; text: string }
  | ({ kind: "answer" } & Answered);

export interface Answered {
  call: string;
  /** Left out, it answers whatever the call waits for. */
  question?: string;
  answer: Answer;
}

export interface OutboxMessage {
  id: string;
  since: number;
  delivery: Delivery;
}

export type MailboxKind = "thread" | "card" | "out" | "desk";

export function parseMailbox(mailbox: string): { kind: MailboxKind; id: string } {
  const colon = mailbox.indexOf(":");
  return { kind: mailbox.slice(0, colon) as MailboxKind, id: mailbox.slice(colon + 1) };
}

function send(kind: MailboxKind, id: string, message: object, after?: number): Change {
  return { do: "send", mailbox: `${kind}:${id}`, item: JSON.stringify(message), after };
}

export function toThread(thread: string, message: ThreadMessage): Change {
  return send("thread", thread, message);
}

export function toCard(card: string, click: Click): Change {
  return send("card", card, click);
}

export function toDesk(desk: string, key: string, message: object): Change {
  return send("desk", `${desk}:${key}`, message);
}

export function wakeCard(card: string, at: number): Change {
  return { do: "wake", mailbox: `card:${card}`, at };
}

/** Deliveries in one lane keep their order. Lanes never wait for each other. */
export function toOutbox(lane: string, delivery: Delivery, after?: number): Change {
  return send("out", lane, { id: newId(), since: Date.now(), delivery } satisfies OutboxMessage, after);
}

export function notice(user: string, place: Place, text: string): Change {
  return toOutbox(`notice:${user}`, { kind: "notice", user, place, text });
}
