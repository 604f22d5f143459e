import { messageOf } from "../core/errors.ts";
import type { Logger } from "../core/logger.ts";
import { change, guard, type Change, type Claim, type Guard, type Preloaded } from "./backend.ts";
import type { Codec } from "./codec.ts";
import { SET_ASIDE, settingAside } from "./set-aside.ts";
import type { CommitResult, Store } from "./store.ts";

/** Another worker has the mailbox now. Whatever this one had not committed is void. */
export class LeaseLost extends Error {}

interface LeaseOptions<Message> {
  /** The mailbox's key, and its id among those of its kind. */
  mailbox: string;
  id: string;
  token: string;
  claim: Claim;
  /** When the claim was sent. */
  claimedAt: number;
  leaseMs: number;
  renew: () => Promise<Claim | undefined>;
  codec: Pick<Codec<Message>, "decode">;
  store: Store;
  logger: Logger;
}

/**
 * One worker's turn at one mailbox. Every commit carries its fencing token. Changes can be staged, to go with the
 * next commit; if none comes, the messages that caused them are still in the mailbox.
 */
export class Lease<Message> {
  readonly id: string;
  readonly token: string;
  /** Over 1 if the last holder died or failed part-way. */
  attempt: number;
  /** Something may have arrived since the messages were read. */
  notified = false;
  /** Makes `flushUrgent` commit what is staged. */
  urgent = false;
  onNotify: (() => void) | undefined;
  /** What was read along with the messages. It is dropped once they are read again, or the holder commits. */
  preloaded: Preloaded | undefined;

  /** Committed without the fence if the lease is lost, to undo what this worker did outside the store. */
  readonly compensations: Change[] = [];

  readonly #options: LeaseOptions<Message>;
  readonly #ending = new AbortController();
  #messages: { message: Message; item: string }[] = [];
  #staged: Change[] = [];
  /** When the lease was last asked for and granted. */
  #renewedAt: number;
  #beating = false;

  constructor(options: LeaseOptions<Message>) {
    this.#options = options;
    this.id = options.id;
    this.token = options.token;
    this.attempt = options.claim.attempt;
    this.#renewedAt = options.claimedAt;
    this.preloaded = options.claim.preloaded;
    this.#read(options.claim);
  }

  /** Fires when the holder should wrap up: the process is shutting down, or the lease is lost. */
  get ending(): AbortSignal {
    return this.#ending.signal;
  }

  /** False once the lease may have lapsed, as after a freeze, until it is renewed. */
  get isFresh(): boolean {
    return Date.now() - this.#renewedAt <= this.#options.leaseMs * 0.75;
  }

  get messages(): Message[] {
    return this.#messages.map(({ message }) => message);
  }

  get staged(): readonly Change[] {
    return this.#staged;
  }

  /** Holds while the mailbox has nothing that this worker has not read. */
  get nothingNew(): Guard {
    return guard({ is: "items", mailbox: this.#options.mailbox, count: this.#knownItems });
  }

  notify(): void {
    this.notified = true;
    this.onNotify?.();
  }

  end(): void {
    this.#ending.abort();
    this.onNotify?.();
  }

  stage(...changes: Change[]): void {
    this.#staged.push(...changes);
  }

  /** Stages the removal of a message. */
  take(message: Message): void {
    const changes = this.taking(message);
    this.stage(...changes);
    this.#forget(changes);
  }

  /** The change that removes a message, for a commit that may fail. */
  taking(message: Message): Change[] {
    const entry = this.#messages.find((each) => each.message === message);
    return entry ? [change({ do: "take", mailbox: this.#options.mailbox, item: entry.item })] : [];
  }

  /** Commits what is staged along with `changes`, or, if a guard fails, neither. */
  async commit(guards: Guard[] = [], changes: Change[] = []): Promise<CommitResult> {
    const { mailbox, store } = this.#options;
    const fence = guard({ is: "holder", mailbox, token: this.token });
    const staged = this.#staged.length;
    this.preloaded = undefined;
    const result = await store.commit([fence, ...guards], [...this.#staged, ...changes]);
    if (result.failed === fence) throw new LeaseLost();
    if (result.failed?.is === "items") this.notified = true;
    if (result.ok) {
      this.#staged.splice(0, staged);
      this.#forget(changes);
    }
    return result;
  }

  /** Stages the fact that work has moved on, so that earlier failures stop counting against it. */
  resetAttempts(): void {
    if (this.attempt > 1) this.stage(change({ do: "reset-attempts", mailbox: this.#options.mailbox }));
    this.attempt = 1;
  }

  async flush(): Promise<void> {
    if (this.#staged.length > 0) await this.commit();
  }

  /** Flushes if anything that is staged is urgent, or waited for elsewhere. */
  async flushUrgent(): Promise<void> {
    if (this.urgent || this.#staged.some((each) => each.do === "send")) await this.flush();
    this.urgent = false;
  }

  /** Reads the mailbox again. */
  async refresh(): Promise<void> {
    this.notified = false;
    this.preloaded = undefined;
    const claim = await this.#renew();
    if (!claim) throw new LeaseLost();
    this.#read(claim);
  }

  /** Throws unless the lease is still good. The reply to a commit can arrive long after Redis made it. */
  async confirm(): Promise<void> {
    while (!this.isFresh) {
      if (!(await this.#renew())) throw new LeaseLost();
    }
  }

  /** Renews the lease, and makes up for any notification that was missed. Beats do not pile up during an outage. */
  async heartbeat(): Promise<void> {
    if (this.#beating) return;
    this.#beating = true;
    const claim = await this.#renew().finally(() => (this.#beating = false));
    if (!claim) this.end();
    else if (claim.items.length > this.#knownItems) this.notify();
  }

  async #renew(): Promise<Claim | undefined> {
    const sentAt = Date.now();
    const claim = await this.#options.renew();
    if (claim) this.#renewedAt = sentAt;
    return claim;
  }

  #forget(changes: Change[]): void {
    for (const taken of itemsTakenBy(changes)) {
      const at = this.#messages.findIndex(({ item }) => item === taken);
      this.#messages.splice(at, 1);
    }
  }

  /** How many items the stored mailbox has, as far as this worker knows. */
  get #knownItems(): number {
    return this.#messages.length + itemsTakenBy(this.#staged).length;
  }

  /** A message that cannot be read is moved out of the mailbox, so that it blocks nothing. */
  #read({ items }: Claim): void {
    const { mailbox, codec, logger } = this.#options;
    for (const item of itemsTakenBy(this.#staged)) items.splice(items.indexOf(item), 1);
    this.#messages = items.flatMap((item) => {
      try {
        return [{ item, message: codec.decode(item) }];
      } catch (error) {
        const [where, why] = [`mail:${mailbox}`, messageOf(error)];
        logger.error({ where, why }, SET_ASIDE);
        this.stage(
          change({ do: "take", mailbox, item }),
          ...settingAside({ where, why, text: item, at: Date.now() }),
        );
        return [];
      }
    });
  }
}

function itemsTakenBy(changes: readonly Change[]): string[] {
  return changes.flatMap((each) => (each.do === "take" ? [each.item] : []));
}
