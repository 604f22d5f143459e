/**
 * The untyped store under the declarations. Only `storage/` and the Redis adapter may import this file.
 */

/** Milliseconds, the config's `retention`, or no limit. */
export type Lifetime = number | "retention" | "forever";

/** A record has a key of its own, or is one `field` of a collection. */
export interface Address {
  key: string;
  field?: string;
}

/** A condition that a commit checks before it changes anything. */
export type Check =
  /** `undefined`: the record is absent. */
  | ({ is: "record"; value: string | undefined } & Address)
  | { is: "holder"; mailbox: string; token: string }
  | { is: "items"; mailbox: string; count: number }
  | { is: "entries"; log: string; count: number }
  /** The member `besides` is not counted. */
  | { is: "fewer"; index: string; since: number; than: number; besides: string };

/** Times are epoch milliseconds. */
export type Operation =
  | ({ do: "put"; value: string; ttl: Lifetime } & Address)
  | ({ do: "delete" } & Address)
  | { do: "append"; log: string; entry: string }
  | { do: "expire"; of: "record" | "log"; key: string; ttl: Lifetime }
  | { do: "index"; index: string; member: string; score: number; ttl: Lifetime }
  | { do: "unindex"; index: string; member: string }
  | { do: "trim"; index: string; below: number }
  /** `after` delays the wake-up, so that messages which follow soon share it. */
  | { do: "send"; mailbox: string; item: string; after?: number }
  | { do: "take"; mailbox: string; item: string }
  | { do: "wake"; mailbox: string; at: number }
  /** The holder has made progress, so earlier failures no longer count. */
  | { do: "reset-attempts"; mailbox: string }
  /** Takes back the attempt that claiming counted, because the holder has not tried anything. */
  | { do: "undo-attempt"; mailbox: string }
  | { do: "release"; mailbox: string; wakeAt?: number; failed?: boolean }
  /** The commit resolves only once a replica has it too, where there is one. */
  | { do: "replicate" }
  | { do: "audit"; record: string };

declare const declared: unique symbol;

/** The brand keeps code outside this layer from writing guards and changes by hand. */
export type Guard = Check & { readonly [declared]: true };
export type Change = Operation & { readonly [declared]: true };

export const guard = (check: Check): Guard => check as Guard;
export const change = (operation: Operation): Change => operation as Change;

/** The members of an index with a score of `since` or more, highest first unless `lowestFirst` is set. */
export interface Range {
  since?: number;
  limit?: number;
  lowestFirst?: boolean;
}

/** What to read in the same step as a claim, which saves its holder a trip for each. */
export interface Preload {
  log?: { key: string; from: number };
  /** The keys of records that are in no collection. */
  records?: readonly string[];
}

/** What a `Preload` found. A record that is absent has its key here, with no text. */
export interface Preloaded {
  log?: { key: string; from: number; texts: string[] };
  records: ReadonlyMap<string, string | undefined>;
}

export interface Claim {
  items: string[];
  preloaded: Preloaded;
  /** 1, unless earlier holders died or failed with no progress since. */
  attempt: number;
}

/** Values are opaque text. Calls take effect in the order in which they are made. */
export interface Backend {
  /**
   * Makes all of the changes or none, once. Returns the first guard that does not hold. While the store refuses
   * changes, a commit that is fenced or has no guard waits, so later calls may overtake it. Any other fails.
   */
  commit(guards: readonly Guard[], changes: readonly Change[], retention: number): Promise<Guard | undefined>;
  get(addresses: readonly Address[]): Promise<(string | undefined)[]>;
  /** Each field of a collection once, in no order. */
  scan(collection: string): AsyncIterable<[field: string, value: string]>;
  readLog(log: string, from: number): Promise<string[]>;
  members(index: string, options?: Range): Promise<string[]>;
  size(index: string): Promise<number>;

  /** Takes a mailbox for `leaseMs`, or renews the lease of `token`. If another worker has it, that one is notified. */
  claim(
    mailbox: string,
    token: string,
    leaseMs: number,
    renew: boolean,
    preload?: Preload,
  ): Promise<Claim | undefined>;
  onNotify(listener: (mailbox: string) => void): Promise<void>;
  /** Mailboxes whose time has come or whose holder has died. Each is offered again after `retryMs`. */
  due(retryMs: number): Promise<string[]>;
}

/** Hands mailboxes to workers. It may repeat or lose one: the backend knows what is due. */
export interface Queue {
  add(mailbox: string): Promise<void>;
  work(handle: (mailbox: string) => Promise<void>): void;
  /** Takes no more, and waits for the handlers that are running. */
  drain(): Promise<void>;
}
