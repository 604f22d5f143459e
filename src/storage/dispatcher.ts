import { EventEmitter } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../core/errors.ts";
import { newId } from "../core/ids.ts";
import type { Logger } from "../core/logger.ts";
import type { Change, Guard, Queue, Store } from "./backend.ts";
import { Lease, LeaseLost } from "./lease.ts";
import { parseMailbox, type MailboxKind } from "../engine/mailboxes.ts";

/** Works through a mailbox, and returns when it next needs waking with no new letter, if ever. */
export type Handler<Message> = (lease: Lease<Message>) => Promise<number | undefined>;

const LONGEST_BACKOFF_MS = 60_000;
const LONGEST_SWEEP_MS = 500;

/** With this many mailboxes open, a process leaves new threads to whichever takes them from the queue. */
const ROOM = 200;

/**
 * A crash counts against every thread that the process held. So from this attempt on, a process tries such
 * threads one at a time, and only the one that causes the crashes goes on to be set aside.
 */
const ALONE_FROM_ATTEMPT = 4;

const isSuspect = (mailbox: string, { attempt }: { attempt: number }): boolean =>
  attempt >= ALONE_FROM_ATTEMPT && parseMailbox(mailbox).kind === "thread";

/**
 * Gives each mailbox one worker at a time. Threads, cards and outgoing posts are all mailboxes, so one
 * mechanism orders their work, fences it, times it and recovers it after a crash.
 */
export class Dispatcher {
  /** What this process has committed, for whoever watches. */
  readonly commits = new EventEmitter<{ commit: [readonly Change[]] }>().setMaxListeners(0);

  readonly #store: Store;
  readonly #queue: Queue;
  readonly #logger: Logger;
  readonly #lease: number;
  readonly #holds = new Map<string, Lease<never>>();
  readonly #later = new Map<string, { at: number; timer: NodeJS.Timeout }>();
  readonly #opening = new Set<Promise<void>>();
  readonly #closing = new AbortController();
  #handlers: Record<MailboxKind, Handler<never>> | undefined;

  constructor({
    store,
    queue,
    logger,
    lease,
  }: {
    store: Store;
    queue: Queue;
    logger: Logger;
    lease: number;
  }) {
    this.#store = store;
    this.#queue = queue;
    this.#logger = logger;
    this.#lease = lease;
  }

  /** Commits, and wakes every mailbox that was sent a letter. */
  readonly commit = async (
    guards: readonly Guard[],
    changes: readonly Change[],
  ): Promise<Guard | undefined> => {
    const committing = this.#store.commit(guards, changes);
    const delays = new Map(
      changes.flatMap((change) => (change.do === "send" ? [[change.mailbox, change.after]] : [])),
    );
    // The store keeps our calls in order, so the wake-ups can share the commit's trip. One too many is harmless.
    for (const [mailbox, after] of delays) {
      if (after && !this.#closing.signal.aborted) this.#wakeAfter(mailbox, after);
      else this.#wake(mailbox, { ours: true });
    }
    const failed = await committing;
    if (!failed) this.commits.emit("commit", changes);
    return failed;
  };

  async start<T, C, O>(handlers: {
    thread: Handler<T>;
    card: Handler<C>;
    out: Handler<O>;
    desk: Handler<never>;
  }): Promise<void> {
    this.#handlers = handlers as unknown as Record<MailboxKind, Handler<never>>;
    await this.#store.onNotify((mailbox) => this.#holds.get(mailbox)?.notify());
    this.#queue.work((mailbox) => this.#open(mailbox));
    void this.#sweep();
  }

  /** Hands every mailbox over, once its handler has reached a safe point. */
  async close(): Promise<void> {
    this.#closing.abort();
    const drained = this.#queue.drain();
    for (const lease of this.#holds.values()) lease.end();
    for (const [mailbox, { timer }] of this.#later) {
      clearTimeout(timer);
      this.#wake(mailbox);
    }
    await drained;
    while (this.#opening.size > 0) await Promise.all(this.#opening);
  }

  #wake(mailbox: string, { ours = false } = {}): void {
    const lease = this.#holds.get(mailbox);
    if (lease) return lease.notify();
    const { kind } = parseMailbox(mailbox);
    // Work stays with the process that caused it while that has room, which saves a trip through the queue.
    const stays =
      kind === "out" ||
      (kind === "thread" && ours && !this.#closing.signal.aborted && this.#opening.size < ROOM);
    void (this.#handlers && stays ? this.#open(mailbox) : this.#enqueue(mailbox));
  }

  /** The soonest wake-up serves every letter. If this process is gone by then, the sweep makes up for it. */
  #wakeAfter(mailbox: string, ms: number): void {
    const at = Date.now() + ms;
    const planned = this.#later.get(mailbox);
    if (planned && planned.at <= at) return;
    clearTimeout(planned?.timer);
    const timer = setTimeout(() => {
      this.#later.delete(mailbox);
      this.#wake(mailbox);
    }, ms).unref();
    this.#later.set(mailbox, { at, timer });
  }

  async #enqueue(mailbox: string): Promise<void> {
    await this.#queue
      .add(mailbox)
      .catch((error: unknown) => this.#warn(error, mailbox, "left a wake-up to the sweep"));
  }

  async #sweep(): Promise<void> {
    const { signal } = this.#closing;
    while (!signal.aborted) {
      try {
        for (const mailbox of await this.#store.due(this.#lease / 2)) this.#wake(mailbox);
      } catch (error) {
        if (!signal.aborted) this.#warn(error, "", "the sweep failed");
      }
      await sleep(Math.min(this.#lease / 20, LONGEST_SWEEP_MS), undefined, { signal }).catch(() => {});
    }
  }

  #open(mailbox: string): Promise<void> {
    const opening = this.#claimAndWork(mailbox)
      .catch((error: unknown) => this.#warn(error, mailbox, "left a mailbox to the sweep"))
      .finally(() => this.#opening.delete(opening));
    this.#opening.add(opening);
    return opening;
  }

  async #claimAndWork(mailbox: string): Promise<void> {
    // Our own lease can lapse while Redis is down. Taking it from ourselves would lose a write's result.
    if (this.#holds.has(mailbox)) return this.#wake(mailbox);
    const token = newId();
    const claimedAt = Date.now();
    const claim = await this.#store.claim(mailbox, token, this.#lease, false);
    if (!claim) return;
    if (isSuspect(mailbox, claim) && [...this.#holds].some((held) => isSuspect(...held))) {
      const later: Change = { do: "release", mailbox, wakeAt: Date.now() + this.#lease / 10, failed: true };
      await this.commit([{ is: "holder", mailbox, token }], [{ do: "excuse", mailbox }, later]);
      return;
    }

    const renew = (): ReturnType<Store["claim"]> => this.#store.claim(mailbox, token, this.#lease, true);
    const lease = new Lease<never>({
      mailbox,
      token,
      claim,
      claimedAt,
      leaseMs: this.#lease,
      renew,
      commit: this.commit,
    });
    const heartbeat = setInterval(() => void lease.heartbeat().catch(() => {}), this.#lease / 4);
    this.#holds.set(mailbox, lease);
    if (this.#closing.signal.aborted) lease.end();
    try {
      await this.#work(mailbox, lease);
    } catch (error) {
      if (!(error instanceof LeaseLost)) throw error;
      this.#logger.warn({ mailbox }, "another worker took over");
      if (lease.compensations.length > 0) await this.commit([], lease.compensations);
    } finally {
      clearInterval(heartbeat);
      if (this.#holds.get(mailbox) === lease) this.#holds.delete(mailbox);
    }
    if (lease.ending.aborted) await this.#enqueue(mailbox);
    else if (lease.notified) this.#wake(mailbox);
  }

  async #work(mailbox: string, lease: Lease<never>): Promise<void> {
    const handle = this.#handlers?.[parseMailbox(mailbox).kind];
    try {
      for (;;) {
        const wakeAt = await handle?.(lease);
        if (lease.ending.aborted) {
          await lease.commit([], [{ do: "release", mailbox, wakeAt: Date.now(), failed: lease.attempt > 1 }]);
          return;
        }
        lease.notified = false;
        if (!(await lease.commit([lease.nothingNew], [{ do: "release", mailbox, wakeAt }]))) return;
        await lease.flush();
        await lease.refresh();
      }
    } catch (error) {
      if (error instanceof LeaseLost) throw error;
      if (!lease.ending.aborted) this.#warn(error, mailbox, "will try again");
      const backoff = Math.min((this.#lease / 20) * 2 ** lease.attempt, LONGEST_BACKOFF_MS);
      lease.notified = false;
      await lease.commit([], [{ do: "release", mailbox, wakeAt: Date.now() + backoff, failed: true }]);
    }
  }

  #warn(error: unknown, mailbox: string, message: string): void {
    this.#logger.warn({ mailbox, cause: messageOf(error) }, message);
  }
}
