import { randomInt } from "node:crypto";
import type { Store } from "../../storage/index.ts";
import type { Token } from "./flow.ts";
import { indexing, unconfirmedKey } from "./keys.ts";
import type { Seal } from "./seal.ts";
import type { Vault } from "./vault.ts";

const VALID_FOR_MS = 10 * 60_000;

/** The record outlasts its code, so that the call which waited for it can still revoke the tokens. */
const KEPT_FOR_MS = 2 * VALID_FOR_MS;

/** No two of these look alike. Eight of them are too many to guess through a Slack form. */
const ALPHABET = "ACDEFGHJKMNPQRTUVWXY34679";

type Held<Tokens> = { tokens: Tokens; code: string; until: number };

/**
 * A sign-in connects nothing until the link's owner types, in Slack, a code that only the browser was shown. So a link
 * that reaches someone else can neither give the owner that person's account nor plant an account on the owner.
 */
export class Confirmations<Tokens extends Token, Ticket> {
  readonly #store: Store;
  readonly #seal: Seal;

  constructor(store: Store, seal: Seal) {
    this.#store = store;
    this.#seal = seal;
  }

  /** Keeps new tokens out of use, and returns the code that confirms them. */
  async lease({ toolset, server }: Vault<Tokens, Ticket>, user: string, tokens: Tokens): Promise<string> {
    const half = (): string => Array.from({ length: 4 }, () => ALPHABET[randomInt(ALPHABET.length)]).join("");
    const held: Held<Tokens> = { tokens, code: `${half()}-${half()}`, until: Date.now() + VALID_FOR_MS };
    const key = unconfirmedKey(user, toolset);
    const value = this.#seal.close(`${key} ${server}`, held);
    await this.#store.commit([], [{ do: "put", key, value, ttl: KEPT_FOR_MS }, indexing(user, toolset)]);
    return held.code;
  }

  /** Connects the held account if the code is right. If it is not, returns what still waits. */
  async confirm(
    vault: Vault<Tokens, Ticket>,
    user: string,
    typed: string,
  ): Promise<"absent" | "connected" | { account?: string; until: number }> {
    const { key, sealed, held } = await this.#read(vault, user);
    if (!held || held.until <= Date.now()) return "absent";
    const bare = (code: string): string => code.toUpperCase().replace(/[^A-Z0-9]/g, "");
    if (bare(typed) !== bare(held.code)) return { account: held.tokens.account, until: held.until };
    const failed = await this.#store.commit(
      [{ is: "record", key, value: sealed }],
      [{ do: "delete", key }, ...vault.connecting(user, held.tokens)],
    );
    return failed ? "absent" : "connected";
  }

  /** Erases the held tokens, and asks their authority to end them. */
  async discard(vault: Vault<Tokens, Ticket>, user: string): Promise<void> {
    const { key, sealed, held } = await this.#read(vault, user);
    if (!held || (await this.#store.commit([{ is: "record", key, value: sealed }], [{ do: "delete", key }])))
      return;
    await vault.flow.revoke(held.tokens).catch(() => false);
  }

  async #read(
    { toolset, server }: Vault<Tokens, Ticket>,
    user: string,
  ): Promise<{ key: string; sealed?: string; held?: Held<Tokens> }> {
    const key = unconfirmedKey(user, toolset);
    const sealed = await this.#store.get(key);
    return { key, sealed, held: this.#seal.open(`${key} ${server}`, sealed) as Held<Tokens> | undefined };
  }
}
