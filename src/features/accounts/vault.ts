import { setTimeout as sleep } from "node:timers/promises";
import { digest, newId } from "../../core/ids.ts";
import type { Change, Store } from "../../storage/index.ts";
import { reviseRecord } from "../revise-record.ts";
import type { Flow, Token } from "./flow.ts";
import { accountKey, indexing, listingKey, removal, toolsetsOf } from "./keys.ts";
import type { Seal } from "./seal.ts";

/** Longer than a request for a token may take, so that only a process that has died loses the lock. */
const LOCK_MS = 15_000;
const LOOK_AGAIN_MS = 25;

/** Erases every token that a person has connected, and returns the toolsets that had one. It needs no key. */
export async function forgetTokens(store: Store, user: string): Promise<string[]> {
  const toolsets = await store.members(toolsetsOf(user));
  const accounts = await store.getMany(toolsets.map((toolset) => accountKey(user, toolset)));
  await store.commit(
    [],
    toolsets.flatMap((toolset) => removal(user, toolset)),
  );
  return toolsets.filter((_, nth) => accounts[nth] !== undefined);
}

interface Options<Tokens extends Token, Ticket> {
  store: Store;
  seal: Seal;
  flow: Flow<Tokens, Ticket>;
  toolset: string;
  /** Tokens are bound to this address. If the config changes it, people connect again. */
  server: string;
}

type Account<Tokens> = { id: string; tokens: Tokens };

/** People's tokens for one toolset. */
export class Vault<Tokens extends Token, Ticket> {
  readonly toolset: string;
  readonly server: string;
  readonly flow: Flow<Tokens, Ticket>;
  readonly #store: Store;
  readonly #seal: Seal;

  constructor({ store, seal, flow, toolset, server }: Options<Tokens, Ticket>) {
    this.toolset = toolset;
    this.server = server;
    this.flow = flow;
    this.#store = store;
    this.#seal = seal;
  }

  async tokensOf(user: string): Promise<Tokens | undefined> {
    return (await this.#read(user)).account?.tokens;
  }

  /** A token to use now. It is renewed first if it is about to expire, or is the one that was `refused`. */
  async find(user: string, refused?: string): Promise<{ id: string; token: string } | undefined> {
    let stale = refused;
    for (let first = true; ; first = false) {
      const { account, sealed } = await this.#read(user);
      if (!account) return undefined;
      const { token, renewAt = Infinity } = account.tokens;
      if (first && renewAt <= Date.now()) stale = token;
      if (token !== stale) return { id: account.id, token };
      if (await this.#refresh(user, account, sealed)) stale = undefined;
      else await sleep(LOOK_AGAIN_MS);
    }
  }

  /** The changes that connect an account, in place of any other and of the tools that it was offered. */
  connecting(user: string, tokens: Tokens): Change[] {
    return [
      ...this.#writing(user, { id: newId(), tokens }),
      { do: "delete", key: listingKey(user, this.toolset) },
    ];
  }

  /** Erases a person's tokens, and then asks their authority to end them too. */
  async disconnect(user: string): Promise<"absent" | "erased" | "revoked"> {
    const tokens = await this.tokensOf(user);
    await this.#store.commit([], removal(user, this.toolset));
    if (!tokens) return "absent";
    return (await this.flow.revoke(tokens).catch(() => false)) ? "revoked" : "erased";
  }

  async listing(user: string): Promise<string | undefined> {
    const key = listingKey(user, this.toolset);
    return this.#seal.open(`${key} ${this.server}`, await this.#store.get(key)) as string | undefined;
  }

  /** Does nothing unless `id` is still the person's sign-in. */
  async keepListing(user: string, id: string, listing: string): Promise<void> {
    const key = listingKey(user, this.toolset);
    const put: Change = { do: "put", key, value: this.#seal.close(`${key} ${this.server}`, listing) };
    for (;;) {
      const { account, sealed } = await this.#read(user);
      const unchanged = { is: "record", key: accountKey(user, this.toolset), value: sealed } as const;
      if (account?.id !== id || !(await this.#store.commit([unchanged], [put]))) return;
    }
  }

  offered(): Promise<string | undefined> {
    return this.#store.get(this.#offeredKey);
  }

  reviseOffered(change: (before: string | undefined) => string): Promise<void> {
    return reviseRecord(this.#store, this.#offeredKey, undefined, change);
  }

  get #offeredKey(): string {
    return `offered:${this.toolset}:${digest(this.server).slice(0, 16)}`;
  }

  /** A refresh token may work only once, so one process at a time uses it. Returns false if another is at it. */
  async #refresh(user: string, { id, tokens }: Account<Tokens>, sealed?: string): Promise<boolean> {
    const key = accountKey(user, this.toolset);
    const [lock, holder] = [`lock:${key}`, newId()];
    const unchanged = { is: "record", key, value: sealed } as const;
    const taken = await this.#store.commit(
      [unchanged, { is: "record", key: lock, value: undefined }],
      [{ do: "put", key: lock, value: holder, ttl: LOCK_MS }],
    );
    if (taken) return false;
    try {
      const next = await this.flow.refresh(tokens);
      // Someone who disconnected meanwhile stays disconnected. A lapsed account keeps its listing, so that its
      // waiting calls can still be judged, and then ask for a new sign-in.
      await this.#store.commit(
        [unchanged],
        next ? this.#writing(user, { id, tokens: next }) : [{ do: "delete", key }],
      );
      return true;
    } finally {
      await this.#store.commit([{ is: "record", key: lock, value: holder }], [{ do: "delete", key: lock }]);
    }
  }

  async #read(user: string): Promise<{ account?: Account<Tokens>; sealed?: string }> {
    const key = accountKey(user, this.toolset);
    const sealed = await this.#store.get(key);
    return {
      sealed,
      account: this.#seal.open(`${key} ${this.server}`, sealed) as Account<Tokens> | undefined,
    };
  }

  #writing(user: string, account: Account<Tokens>): Change[] {
    const key = accountKey(user, this.toolset);
    return [
      { do: "put", key, value: this.#seal.close(`${key} ${this.server}`, account) },
      indexing(user, this.toolset),
    ];
  }
}
