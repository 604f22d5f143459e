import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../core/errors.ts";
import { newId } from "../core/ids.ts";
import type { Logger } from "../core/logger.ts";
import { change, guard, type Backend, type Change, type Claim, type Queue } from "./backend.ts";
import { Lease, LeaseLost } from "./lease.ts";
import type { Consumer } from "./mailbox.ts";
import type { Store } from "./store.ts";

const LONGEST_BACKOFF_MS = 60_000;
const LONGEST_SWEEP_MS = 500;

/** With this many mailboxes open, a process leaves new ones to whichever takes them from the queue. */
const MOST_OPEN = 200;

/**
 * A crash counts against every mailbox that the process held. So from this attempt on, a process tries those that
 * `mayCrash` one at a time, and only the one that causes the crashes goes on to be set aside.
 */
const ALONE_FROM_ATTEMPT = 4;

/** While a new config rolls out, another process may have the consumer. By default these take about three minutes. */
const MOST_ATTEMPTS_WITHOUT_CONSUMER = 8;

/** Refuses every message, which sets them aside. */
const NO_CONSUMER: Consumer = {
  name: "",
  codec: {
    encode: String,
    decode() {
      throw new Error("the config no longer has the feature that it is for");
    },
  },
  handle: async () => undefined,
};

interface DispatcherOptions {
  store: Store;
  backend: Backend;
  queue: Queue;
  logger: Logger;
  /** How long a dead worker's mailboxes wait before another takes them. */
  leaseMs: number;
}

/**
 * Gives each mailbox one worker at a time. Threads, cards and outgoing posts are all mailboxes, so one
 * mechanism orders their work, fences it, times it and recovers it after a crash.
 */
export class Dispatcher {
  readonly #options: DispatcherOptions;
  readonly #leases = new Map<string, Lease<never>>();
  readonly #later = new Map<string, { at: number; timer: NodeJS.Timeout }>();
  readonly #opening = new Set<Promise<void>>();
  readonly #closing = new AbortController();
  #consumers: readonly Consumer[] = [];

  /** Until it is started, it only hands the mailboxes that this process sends to over to the queue. */
  constructor(options: DispatcherOptions) {
    this.#options = options;
    // The backend keeps our calls in order, so the wake-ups can share the commit's trip. One too many is harmless.
    options.store.events.on("sent", (changes) => this.#wakeReceivers(changes));
  }

  async start(consumers: readonly Consumer[]): Promise<void> {
    const { backend, queue } = this.#options;
    this.#consumers = consumers;
    await backend.onNotify((mailbox) => this.#leases.get(mailbox)?.notify());
    queue.work((mailbox) => this.#open(mailbox));
    void this.#sweep();
  }

  /** Hands every mailbox over, once its handler has reached a safe point. */
  async close(): Promise<void> {
    this.#closing.abort();
    const drained = this.#options.queue.drain();
    for (const lease of this.#leases.values()) lease.end();
    for (const [mailbox, { timer }] of this.#later) {
      clearTimeout(timer);
      this.#wake(mailbox);
    }
    await drained;
    while (this.#opening.size > 0) await Promise.all(this.#opening);
  }

  #consumerOf(mailbox: string): Consumer | undefined {
    return this.#consumers.find(({ name }) => mailbox.startsWith(`${name}:`));
  }

  #wakeReceivers(changes: readonly Change[]): void {
    const sends = new Map(changes.flatMap((each) => (each.do === "send" ? [[each.mailbox, each]] : [])));
    for (const { mailbox, item, after } of sends.values()) {
      if (after && !this.#closing.signal.aborted) this.#wakeAfter(mailbox, after);
      else this.#wake(mailbox, item);
    }
  }

  /** `sent` is the message, if this process sent it. */
  #wake(mailbox: string, sent?: string): void {
    const lease = this.#leases.get(mailbox);
    if (lease) return lease.notify();
    const worker = this.#consumerOf(mailbox)?.worker;
    const hasRoom = !this.#closing.signal.aborted && this.#opening.size < MOST_OPEN;
    const stays = worker === "local" || (worker === "sender" && sent !== undefined && hasRoom);
    void (stays ? this.#open(mailbox, sent) : this.#enqueue(mailbox));
  }

  /** The soonest wake-up serves every message. If this process is gone by then, the sweep makes up for it. */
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
    await this.#options.queue
      .add(mailbox)
      .catch((error: unknown) => this.#warn(error, mailbox, "left a wake-up to the sweep"));
  }

  async #sweep(): Promise<void> {
    const { backend, leaseMs } = this.#options;
    const { signal } = this.#closing;
    while (!signal.aborted) {
      try {
        for (const mailbox of await backend.due(leaseMs / 2)) this.#wake(mailbox);
      } catch (error) {
        if (!signal.aborted) this.#warn(error, "", "the sweep failed");
      }
      await sleep(Math.min(leaseMs / 20, LONGEST_SWEEP_MS), undefined, { signal }).catch(() => {});
    }
  }

  #open(mailbox: string, sent?: string): Promise<void> {
    const opening = this.#claimAndWork(mailbox, sent)
      .catch((error: unknown) => this.#warn(error, mailbox, "left a mailbox to the sweep"))
      .finally(() => this.#opening.delete(opening));
    this.#opening.add(opening);
    return opening;
  }

  #isSuspect(mailbox: string, { attempt }: { attempt: number }): boolean {
    return attempt >= ALONE_FROM_ATTEMPT && this.#consumerOf(mailbox)?.mayCrash === true;
  }

  /** The changes that give a mailbox back untouched, if this process should not work it now. */
  #postponing(mailbox: string, claim: Claim): Change[] | undefined {
    if (!this.#consumerOf(mailbox) && claim.attempt <= MOST_ATTEMPTS_WITHOUT_CONSUMER)
      return [this.#retryLater(mailbox, claim)];
    if (!this.#isSuspect(mailbox, claim) || ![...this.#leases].some((held) => this.#isSuspect(...held)))
      return undefined;
    const wakeAt = Date.now() + this.#options.leaseMs / 10;
    return [
      change({ do: "undo-attempt", mailbox }),
      change({ do: "release", mailbox, wakeAt, failed: true }),
    ];
  }

  #retryLater(mailbox: string, { attempt }: { attempt: number }): Change {
    const backoff = Math.min((this.#options.leaseMs / 20) * 2 ** attempt, LONGEST_BACKOFF_MS);
    return change({ do: "release", mailbox, wakeAt: Date.now() + backoff, failed: true });
  }

  async #claimAndWork(mailbox: string, sent?: string): Promise<void> {
    // Our own lease can lapse while Redis is down. Taking it from ourselves would lose a write's result.
    if (this.#leases.has(mailbox)) return this.#wake(mailbox);
    const { store, backend, logger, leaseMs } = this.#options;
    const token = newId();
    const consumer = this.#consumerOf(mailbox) ?? NO_CONSUMER;
    const id = mailbox.slice(consumer.name.length + 1);
    const claimedAt = Date.now();
    const claim = await backend.claim(mailbox, token, leaseMs, false, consumer.preload?.(id, sent));
    if (!claim) return;
    const postponing = this.#postponing(mailbox, claim);
    if (postponing) {
      await store.commit([guard({ is: "holder", mailbox, token })], postponing);
      return;
    }

    const lease = new Lease({
      ...{ mailbox, id, token, claim, claimedAt, leaseMs, store, logger, codec: consumer.codec },
      renew: () => backend.claim(mailbox, token, leaseMs, true),
    }) as Lease<never>;
    const heartbeat = setInterval(() => void lease.heartbeat().catch(() => {}), leaseMs / 4);
    this.#leases.set(mailbox, lease);
    if (this.#closing.signal.aborted) lease.end();
    try {
      await this.#work(mailbox, lease, consumer);
    } catch (error) {
      if (!(error instanceof LeaseLost)) throw error;
      logger.warn({ mailbox }, "another worker took over");
      await store.write(...lease.compensations);
    } finally {
      clearInterval(heartbeat);
      if (this.#leases.get(mailbox) === lease) this.#leases.delete(mailbox);
    }
    if (lease.ending.aborted) await this.#enqueue(mailbox);
    else if (lease.notified) this.#wake(mailbox);
  }

  async #work(mailbox: string, lease: Lease<never>, { handle }: Consumer): Promise<void> {
    try {
      for (;;) {
        const wakeAt = await handle(lease);
        if (lease.ending.aborted) {
          const failed = lease.attempt > 1;
          await lease.commit([], [change({ do: "release", mailbox, wakeAt: Date.now(), failed })]);
          return;
        }
        lease.notified = false;
        if ((await lease.commit([lease.nothingNew], [change({ do: "release", mailbox, wakeAt })])).ok) return;
        await lease.flush();
        await lease.refresh();
      }
    } catch (error) {
      if (error instanceof LeaseLost) throw error;
      if (!lease.ending.aborted) this.#warn(error, mailbox, "will try again");
      lease.notified = false;
      await lease.commit([], [this.#retryLater(mailbox, lease)]);
    }
  }

  #warn(error: unknown, mailbox: string, message: string): void {
    this.#options.logger.warn({ mailbox, cause: messageOf(error) }, message);
  }
}
