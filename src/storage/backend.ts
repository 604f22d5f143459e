/** A condition that a commit checks before it changes anything. */
export type Guard =
  /** `undefined`: the record is absent. */
  | { is: "record"; key: string; value: string | undefined }
  | { is: "holder"; mailbox: string; token: string }
  | { is: "items"; mailbox: string; count: number }
  | { is: "entries"; log: string; count: number }
  /** The member `besides` is not counted. */
  | { is: "fewer"; index: string; since: number; than: number; besides: string };

/** Times are epoch milliseconds, and `ttl` is in milliseconds. Without a `ttl`, data stays for ever. */
export type Change =
  | { do: "put"; key: string; value: string; ttl?: number }
  | { do: "delete"; key: string }
  | { do: "append"; log: string; entry: string }
  | { do: "keep"; log: string; ttl?: number }
  | { do: "index"; index: string; member: string; score: number; ttl?: number }
  | { do: "unindex"; index: string; member: string }
  | { do: "trim"; index: string; below: number }
  /** `after` puts the wake-up off for a moment, so that letters which follow soon share it. */
  | { do: "send"; mailbox: string; item: string; after?: number }
  | { do: "take"; mailbox: string; item: string }
  | { do: "wake"; mailbox: string; at: number }
  /** Clears the count of attempts: the holder has moved on. */
  | { do: "advance"; mailbox: string }
  /** Takes back the attempt that claiming counted: the holder has not tried anything. */
  | { do: "excuse"; mailbox: string }
  | { do: "release"; mailbox: string; wakeAt?: number; failed?: boolean }
  /** The commit resolves only once a replica has it too, where there is one. */
  | { do: "replicate" }
  | { do: "audit"; record: string };

export interface Claim {
  items: string[];
  /** 1, unless earlier holders died or failed with no progress since. */
  attempt: number;
}

/** All shared state: records, logs, sorted indexes, mailboxes and the audit chain. Values are opaque text. Calls take effect in the order in which they are made. */
export interface Store {
  /**
   * Makes all of the changes or none, once. Returns the first guard that does not hold. While the store refuses
   * changes, a holder's commit or one with no guards waits, so that later calls may overtake it. Any other fails.
   */
  commit(guards: readonly Guard[], changes: readonly Change[]): Promise<Guard | undefined>;
  get(key: string): Promise<string | undefined>;
  getMany(keys: readonly string[]): Promise<(string | undefined)[]>;
  readLog(log: string, from: number): Promise<string[]>;
  /** Members with a score of `since` or more, highest first. */
  members(index: string, options?: { since?: number; limit?: number }): Promise<string[]>;

  /** Takes a mailbox for `leaseMs`, or renews the lease of `token`. If another has it, they are poked. */
  claim(mailbox: string, token: string, leaseMs: number, renew: boolean): Promise<Claim | undefined>;
  onPoke(listener: (mailbox: string) => void): Promise<void>;
  /** Mailboxes whose time has come or whose holder has died. Each is offered again after `retryMs`. */
  due(retryMs: number): Promise<string[]>;
}

/** Hands mailboxes to workers. It may repeat or lose one: the store knows what is due. */
export interface Queue {
  add(mailbox: string): Promise<void>;
  work(handle: (mailbox: string) => Promise<void>): void;
  /** Takes no more, and waits for the handlers that are running. */
  drain(): Promise<void>;
}
