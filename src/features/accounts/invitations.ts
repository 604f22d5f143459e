import { randomBytes } from "node:crypto";
import { digest } from "../../core/ids.ts";
import type { Json } from "../../core/json.ts";
import type { Store } from "../../storage/index.ts";
import type { Answer, CallContext } from "../../core/tools.ts";
import type { Engine } from "../../engine/index.ts";
import { Confirmations } from "./confirmations.ts";
import type { Challenge, Token } from "./flow.ts";
import type { Seal } from "./seal.ts";
import type { Vault } from "./vault.ts";

const VALID_FOR_MS = 15 * 60_000;

interface Invitation<Ticket> {
  user: string;
  toolset: string;
  server: string;
  /** The call that waits for it. */
  thread: string;
  call: string;
  /** The authority's page. */
  url: string;
  ticket: Ticket;
}

interface Options<Tokens extends Token, Ticket> {
  store: Store;
  engine: Engine;
  seal: Seal;
  vaults: Map<string, Vault<Tokens, Ticket>>;
  /** Whether the state of a paused call is that of one waiting for a sign-in. */
  isSigningIn: (state: Json | undefined) => boolean;
  closeQuestion: (id: string, note: string) => Promise<void>;
}

/** OAuth's state passes through the authority and its logs. It is made from a link's key, and cannot stand in for it. */
export const stateOf = (linkKey: string): string => digest(["state", linkKey]);

/** Only a digest of the state is stored, so a copy of the store holds no link that works. */
const keyOf = (state: string): string => `invitation:${digest(state)}`;
const waitersOf = (user: string, toolset: string): string => `invited:${user}:${toolset}`;

/** Links to sign in. Each is for one person, and works once. Confirming it wakes all of their calls that wait for the account. */
export class Invitations<Tokens extends Token, Ticket> {
  readonly #options: Options<Tokens, Ticket>;
  readonly #confirmations: Confirmations<Tokens, Ticket>;

  constructor(options: Options<Tokens, Ticket>) {
    this.#options = options;
    this.#confirmations = new Confirmations(options.store, options.seal);
  }

  async create(
    vault: Vault<Tokens, Ticket>,
    { id: call, thread, requester: { id: user } }: CallContext,
    challenge: Challenge,
  ): Promise<{ linkKey: string; until: number }> {
    const { store, seal } = this.#options;
    const { toolset, server } = vault;
    const linkKey = randomBytes(32).toString("base64url");
    const state = stateOf(linkKey);
    const begun = await vault.flow.begin(state, challenge, await vault.tokensOf(user));
    const invitation: Invitation<Ticket> = { user, toolset, server, thread, call, ...begun };
    const [key, index, until] = [keyOf(state), waitersOf(user, toolset), Date.now() + VALID_FOR_MS];
    await store.commit(
      [],
      [
        { do: "put", key, value: seal.close(key, invitation), ttl: VALID_FOR_MS },
        { do: "trim", index, below: Date.now() },
        { do: "index", index, member: JSON.stringify([thread, call, key]), score: until, ttl: VALID_FOR_MS },
      ],
    );
    return { linkKey, until };
  }

  async find(state: string): Promise<(Invitation<Ticket> & { sealed?: string }) | undefined> {
    const sealed = await this.#options.store.get(keyOf(state));
    const invitation = this.#options.seal.open(keyOf(state), sealed) as Invitation<Ticket> | undefined;
    return invitation && { ...invitation, sealed };
  }

  /** Takes the authority's reply. Returns the code to type in Slack, or nothing if the link is spent or its call has ended. */
  async accept(
    state: string,
    reply: URLSearchParams,
  ): Promise<{ toolset: string; user: string; account?: string; code: string } | undefined> {
    const { store, vaults } = this.#options;
    const invitation = await this.find(state);
    const vault = vaults.get(invitation?.toolset ?? "");
    if (!invitation || vault?.server !== invitation.server) return undefined;
    const { user, toolset, thread, call, ticket, sealed } = invitation;
    if (!(await this.#questionOf(thread, call))) return undefined;
    const key = keyOf(state);
    if (await store.commit([{ is: "record", key, value: sealed }], [{ do: "delete", key }])) return undefined;

    try {
      const tokens = await vault.flow.finish(ticket, reply);
      const code = await this.#confirmations.lease(vault, user, tokens);
      await this.#answer(thread, call, "accept", "Signed in.");
      return { toolset, user, account: tokens.account, code };
    } catch (error) {
      await this.#answerAll(vault, user, "decline", "Not connected.");
      throw error;
    }
  }

  /** Connects the account that a person has signed in to, if the code is right. Returns the sign-in if it still waits. */
  async confirm(
    vault: Vault<Tokens, Ticket>,
    user: string,
    code: string,
  ): Promise<{ account?: string; until: number } | undefined> {
    const result = await this.#confirmations.confirm(vault, user, code);
    if (result === "connected") await this.#answerAll(vault, user, "accept", "Connected.");
    return typeof result === "string" ? undefined : result;
  }

  discard(vault: Vault<Tokens, Ticket>, user: string): Promise<void> {
    return this.#confirmations.discard(vault, user);
  }

  async #answerAll(
    { toolset }: Vault<Tokens, Ticket>,
    user: string,
    action: Answer["action"],
    note: string,
  ): Promise<void> {
    const { store } = this.#options;
    for (const member of await store.members(waitersOf(user, toolset), { since: Date.now() })) {
      const [thread, call, key] = JSON.parse(member) as [string, string, string];
      // A link that was left over could start to put another account in this one's place.
      await store.commit([], [{ do: "delete", key }]);
      await this.#answer(thread, call, action, note);
    }
  }

  async #answer(thread: string, call: string, action: Answer["action"], note: string): Promise<void> {
    const question = await this.#questionOf(thread, call);
    if (!question) return;
    await this.#options.engine.answer(`sign-in:${question}`, thread, { call, question, answer: { action } });
    await this.#options.closeQuestion(question, note);
  }

  /** Nothing, if the call has ended, or waits for something that a sign-in does not answer. */
  async #questionOf(thread: string, call: string): Promise<string | undefined> {
    const { engine, isSigningIn } = this.#options;
    const { state, pause } = (await engine.thread(thread)).calls.get(call) ?? {};
    return state === "paused" && isSigningIn(pause?.state) ? pause?.questionId : undefined;
  }
}
