import { change, guard, type Change, type Guard, type Preload } from "./backend.ts";
import { jsonCodec, type Codec, type Format } from "./codec.ts";
import type { Lease } from "./lease.ts";

/** Works through a mailbox, and returns when it next needs waking with no new message, if ever. */
type Handler<Message> = (lease: Lease<Message>) => Promise<number | undefined>;

/** What a handler will read first, and finds in `lease.preloaded`. `sent` is a message that this process has just sent it. */
type Preloader<Message> = (id: string, sent?: Message) => Preload;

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
  preload?: Preloader<string>;
}

/** Messages are kept until their handler takes them. */
export interface MailboxKind<Message> {
  /** `after` delays the wake-up by some milliseconds, so that messages which follow soon share it. */
  send(id: string, message: Message, after?: number): Change;
  wake(id: string, at: number): Change;
  isEmpty(id: string): Guard;
  consumer(handle: Handler<Message>, preload?: Preloader<Message>): Consumer;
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
    consumer: (handle, preload) => ({
      ...{ name, worker, mayCrash, codec, handle },
      preload: preload && ((id, sent) => preload(id, sent === undefined ? undefined : codec.decode(sent))),
    }),
  };
}
