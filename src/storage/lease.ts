import type { Change, Claim, Guard, Store } from "./backend.ts";
import { parseMailbox } from "../engine/mailboxes.ts";

/** Another worker has the mailbox now. Whatever this one had not committed is void. */
export class LeaseLost extends Error {}

export interface HoldOptions {
  mailbox: string;
  token: string;
  claim: Claim;
  /** When the claim was sent. */
  claimedAt: number;
  commit: Store["commit"];
  leaseMs: number;
  renew: () => Promise<Claim | undefined>;
}

/**
 * One worker's turn at one mailbox. Every commit is fenced by its token. Changes can be staged, to ride
 * with the next commit; if none comes, the letters behind them are still in the mailbox.
 */
export class Lease<Message> {
  readonly id: string;
  readonly token: string;
  /** Over 1 if the last holder died or failed part-way. */
  attempt: number;
  /** Something may have arrived since the letters were read. */
  notified = false;
  /** What is staged must not wait long. */
  urgent = false;
  onNotify: (() => void) | undefined;

  /** What must be done, unfenced, if the lease is lost. */
  readonly compensations: Change[] = [];

  readonly #options: HoldOptions;
  readonly #ending = new AbortController();
  #messages: { message: Message; item: string }[] = [];
  #staged: Change[] = [];
  /** When the lease was last asked for and granted. */
  #renewedAt: number;
  #beating = false;

  constructor(options: HoldOptions) {
    this.#options = options;
    this.id = parseMailbox(options.mailbox).id;
    this.token = options.token;
    this.attempt = options.claim.attempt;
    this.#renewedAt = options.claimedAt;
    this.#read(options.claim);
  }

  /** Fires when the holder should wrap up: the process is shutting down, or the lease is lost. */
  get ending(): AbortSignal {
    return this.#ending.signal;
  }

  get messages(): Message[] {
    return this.#messages.map(({ message }) => message);
  }

  get staged(): readonly Change[] {
    return this.#staged;
  }

  /** Holds while the mailbox has nothing that this worker has not read. */
  get nothingNew(): Guard {
    const count = this.#messages.length + this.#taken().length;
    return { is: "items", mailbox: this.#options.mailbox, count };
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

  /** Stages the removal of a letter. */
  take(message: Message): void {
    const changes = this.taking(message);
    this.stage(...changes);
    this.#forget(changes);
  }

  /** The change that removes a letter, for a commit that may fail. */
  taking(message: Message): Change[] {
    const entry = this.#messages.find((each) => each.message === message);
    return entry ? [{ do: "take", mailbox: this.#options.mailbox, item: entry.item }] : [];
  }

  /** Commits what is staged along with `changes`, or, if a guard fails, neither. */
  async commit(guards: Guard[] = [], changes: Change[] = []): Promise<Guard | undefined> {
    const { mailbox } = this.#options;
    const fence: Guard = { is: "holder", mailbox, token: this.token };
    const staged = this.#staged.length;
    const failed = await this.#options.commit([fence, ...guards], [...this.#staged, ...changes]);
    if (failed === fence) throw new LeaseLost();
    if (failed?.is === "items") this.notified = true;
    if (failed) return failed;
    this.#staged.splice(0, staged);
    this.#forget(changes);
    return undefined;
  }

  /** Stages the fact that work has moved on, so that earlier failures stop counting against it. */
  advance(): void {
    if (this.attempt > 1) this.stage({ do: "advance", mailbox: this.#options.mailbox });
    this.attempt = 1;
  }

  async flush(): Promise<void> {
    if (this.#staged.length > 0) await this.commit();
  }

  /** Flushes if anything that is staged is urgent, or waited for elsewhere. */
  async flushUrgent(): Promise<void> {
    if (this.urgent || this.#staged.some((change) => change.do === "send")) await this.flush();
    this.urgent = false;
  }

  /** Reads the mailbox again. */
  async refresh(): Promise<void> {
    this.notified = false;
    const claim = await this.#renew();
    if (!claim) throw new LeaseLost();
    this.#read(claim);
  }

  /** Throws unless the lease is still good. The reply to a commit can arrive long after Redis made it. */
  async confirm(): Promise<void> {
    while (Date.now() - this.#renewedAt > this.#options.leaseMs * 0.75) {
      if (!(await this.#renew())) throw new LeaseLost();
    }
  }

  /** Renews the lease, and makes up for any poke that was missed. Beats do not pile up during an outage. */
  async heartbeat(): Promise<void> {
    if (this.#beating) return;
    this.#beating = true;
    const claim = await this.#renew().finally(() => (this.#beating = false));
    if (!claim) this.end();
    else if (claim.items.length > this.#messages.length + this.#taken().length) this.notify();
  }

  async #renew(): Promise<Claim | undefined> {
    const sentAt = Date.now();
    const claim = await this.#options.renew();
    if (claim) this.#renewedAt = sentAt;
    return claim;
  }

  #forget(changes: Change[]): void {
    for (const change of changes) {
      if (change.do === "take")
        this.#messages.splice(
          this.#messages.findIndex(({ item }) => item === change.item),
          1,
        );
    }
  }

  #taken(): string[] {
    return this.#staged.flatMap((change) => (change.do === "take" ? [change.item] : []));
  }

  #read({ items }: Claim): void {
    for (const item of this.#taken()) items.splice(items.indexOf(item), 1);
    this.#messages = items.map((item) => ({ item, message: JSON.parse(item) as Message }));
  }
}
