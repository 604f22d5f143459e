import { randomBytes } from "node:crypto";
import { digest } from "../../core/ids.ts";
import type { Json } from "../../core/json.ts";
import type { Store } from "../../core/store.ts";
import type { Answer, CallContext } from "../../core/tools.ts";
import type { Engine } from "../../engine/index.ts";
import type { Challenge, Token } from "./flow.ts";
import type { Seal } from "./seal.ts";
import type { Vault } from "./vault.ts";

const VALID_FOR_MS = 15 * 60_000;

interface Invitation<Ticket> {
  user: string;
  toolset: string;
  server: string;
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

/** Links to sign in. Each is for one person, works once, and wakes all of their calls that wait for the account. */
export class Invitations<Tokens extends Token, Ticket> {
  readonly #options: Options<Tokens, Ticket>;

  constructor(options: Options<Tokens, Ticket>) {
    this.#options = options;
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
    const invitation: Invitation<Ticket> = { user, toolset, server, ...begun };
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

  /** Takes the authority's reply. Returns the toolset that is now connected, or nothing if the link is spent. */
  async accept(state: string, reply: URLSearchParams): Promise<string | undefined> {
    const { store, vaults } = this.#options;
    const invitation = await this.find(state);
    const vault = vaults.get(invitation?.toolset ?? "");
    if (!invitation || vault?.server !== invitation.server) return undefined;
    const key = keyOf(state);
    if (await store.commit([{ is: "record", key, value: invitation.sealed }], [{ do: "delete", key }]))
      return undefined;

    let action: Answer["action"] = "decline";
    try {
      await vault.save(invitation.user, await vault.flow.finish(invitation.ticket, reply));
      action = "accept";
      return vault.toolset;
    } finally {
      await this.#wake(invitation, key, { action });
    }
  }

  async #wake({ user, toolset }: Invitation<Ticket>, id: string, answer: Answer): Promise<void> {
    const { store, engine, isSigningIn, closeQuestion } = this.#options;
    for (const member of await store.members(waitersOf(user, toolset), { since: Date.now() })) {
      const [thread, call, key] = JSON.parse(member) as [string, string, string];
      // By now it may be waiting for something else, which a sign-in does not answer.
      const { pause } = (await engine.thread(thread)).calls.get(call) ?? {};
      const question = pause?.questionId;
      if (!question || !isSigningIn(pause.state)) continue;
      // A link that was left over could put another account in this one's place.
      await store.commit([], [{ do: "delete", key }]);
      await engine.answer(`${id}:${call}`, thread, { call, question, answer });
      await closeQuestion(question, answer.action === "accept" ? "Connected." : "Not connected.");
    }
  }
}
