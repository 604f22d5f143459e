import { setTimeout as sleep } from "node:timers/promises";
import { digest, newId } from "../../core/ids.ts";
import type { Change, Store } from "../../core/store.ts";
import { reviseRecord } from "../revise-record.ts";
import type { Flow, Token } from "./flow.ts";
import type { Seal } from "./seal.ts";

/** Longer than a request for a token may take, so that only a process that has died loses the lock. */
const LOCK_MS = 15_000;
const LOOK_AGAIN_MS = 25;

const indexOf = (user: string): string => `accounts:${user}`;
const keyOf = (user: string, toolset: string): string => `account:${user}:${toolset}`;

function removal(user: string, toolset: string): Change[] {
  return [
    { do: "delete", key: keyOf(user, toolset) },
    { do: "unindex", index: indexOf(user), member: toolset },
  ];
}

/** Erases every token that a person has connected, and returns for how many toolsets. It needs no key. */
export async function forgetTokens(store: Store, user: string): Promise<number> {
  const toolsets = await store.members(indexOf(user));
  await store.commit(
    [],
    toolsets.flatMap((toolset) => removal(user, toolset)),
  );
  return toolsets.length;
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

  async save(user: string, tokens: Tokens): Promise<void> {
    await this.#store.commit([], this.#writing(user, { id: newId(), tokens }));
  }

  /** Erases a person's tokens, and then asks their authority to end them too. */
  async disconnect(user: string): Promise<"absent" | "erased" | "revoked"> {
    const tokens = await this.tokensOf(user);
    await this.#store.commit([], removal(user, this.toolset));
    if (!tokens) return "absent";
    return (await this.flow.revoke(tokens).catch(() => false)) ? "revoked" : "erased";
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
    const key = keyOf(user, this.toolset);
    const [lock, holder] = [`lock:${key}`, newId()];
    const unchanged = { is: "record", key, value: sealed } as const;
    const taken = await this.#store.commit(
      [unchanged, { is: "record", key: lock, value: undefined }],
      [{ do: "put", key: lock, value: holder, ttl: LOCK_MS }],
    );
    if (taken) return false;
    try {
      const next = await this.flow.refresh(tokens);
      // Someone who disconnected meanwhile stays disconnected.
      await this.#store.commit(
        [unchanged],
        next ? this.#writing(user, { id, tokens: next }) : removal(user, this.toolset),
      );
      return true;
    } finally {
      await this.#store.commit([{ is: "record", key: lock, value: holder }], [{ do: "delete", key: lock }]);
    }
  }

  async #read(user: string): Promise<{ account?: Account<Tokens>; sealed?: string }> {
    const key = keyOf(user, this.toolset);
    const sealed = await this.#store.get(key);
    return {
      sealed,
      account: this.#seal.open(`${key} ${this.server}`, sealed) as Account<Tokens> | undefined,
    };
  }

  #writing(user: string, account: Account<Tokens>): Change[] {
    const key = keyOf(user, this.toolset);
    return [
      { do: "put", key, value: this.#seal.close(`${key} ${this.server}`, account) },
      { do: "index", index: indexOf(user), member: this.toolset, score: Date.now() },
    ];
  }
}
