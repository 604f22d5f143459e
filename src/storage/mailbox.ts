import { change, guard, type Change, type Guard, type Preload } from "./backend.ts";
import { jsonCodec, type Codec, type Format } from "./codec.ts";
import type { Lease } from "./lease.ts";

/** Works through a mailbox, and returns when it next needs waking with no new message, if ever. */
type Handler<Message> = (lease: Lease<Message>) => Promise<number | undefined>;

interface Routing {
  /** The start of each such mailbox's key. */
  name: string;
  /**
   * Which process works it. `queue`, the default: whichever takes its BullMQ job. `local`: the one that notices it.
   * `sender`: the one that sent to it, while that has room, which saves a trip through the queue.
   */
  worker?: "queue" | "local" | "sender";
  /** Its work may be what crashes a process, so after repeated failures a process tries one such mailbox at a time. */
  mayCrash?: boolean;
}

/** A kind of mailbox, with the handler that works each one. */
export interface Consumer extends Routing {
  codec: Codec<unknown>;
  handle: Handler<never>;
  /** What the handler will read first. It finds that in `lease.preloaded`. */
  preload?: (id: string) => Preload;
}

/** Messages are kept until their handler takes them. */
export interface MailboxKind<Message> {
  /** `after` delays the wake-up by some milliseconds, so that messages which follow soon share it. */
  send(id: string, message: Message, after?: number): Change;
  wake(id: string, at: number): Change;
  isEmpty(id: string): Guard;
  consumer(handle: Handler<Message>, preload?: Consumer["preload"]): Consumer;
}

/** Declares a kind of mailbox, and its messages. */
export function defineMailbox<Message extends object>(
  declaration: Format<Message> & Routing,
): MailboxKind<Message> {
  const { name, worker, mayCrash } = declaration;
  const codec = jsonCodec(declaration);
  const keyOf = (id: string): string => `${name}:${id}`;
  return {
    send: (id, message, after) =>
      change({ do: "send", mailbox: keyOf(id), item: codec.encode(message), after }),
    wake: (id, at) => change({ do: "wake", mailbox: keyOf(id), at }),
    isEmpty: (id) => guard({ is: "items", mailbox: keyOf(id), count: 0 }),
    consumer: (handle, preload) => ({ name, worker, mayCrash, codec, handle, preload }),
  };
}
