import { randomBytes } from "node:crypto";
import { z } from "zod";
import { Ticket } from "../../adapters/mcp/auth/sign-in.ts";
import { isSigningIn } from "../../adapters/mcp/call-as-requester.ts";
import type { Challenge, Unconfirmed } from "../../adapters/mcp/spec.ts";
import { digest } from "../../core/ids.ts";
import { tryParseJson } from "../../core/json.ts";
import { defineIndex, defineText, type Guard } from "../../storage/index.ts";
import type { Answer, CallContext } from "../../core/tools.ts";
import type { Uses } from "../dependencies.ts";
import { confirmCode, storePending } from "./confirmations.ts";
import type { Cipher } from "./cipher.ts";
import type { Vault } from "./vault.ts";

const VALID_FOR_MS = 15 * 60_000;

const Invitation = z.object({
  user: z.string(),
  toolset: z.string(),
  server: z.string(),
  /** The authority's page. */
  url: z.string(),
  ticket: Ticket,
});
type Invitation = z.infer<typeof Invitation>;

/** An encrypted `Invitation`, under the key that `keyOf` gives. */
const invitationRecord = defineText({ key: (key: string) => key, ttl: VALID_FOR_MS });

/** The calls that wait for a person's sign-in, by when their links expire. Each member is a `Waiter` as JSON. */
const waitersOf = defineIndex({
  key: (user: string, toolset: string) => `invited:${user}:${toolset}`,
  ttl: VALID_FOR_MS,
});

/** A thread, a call and the key of its invitation. */
const Waiter = z.tuple([z.string(), z.string(), z.string()]);

interface Options extends Uses<"store" | "engine"> {
  cipher: Cipher;
  vaults: Map<string, Vault>;
  closeQuestion: (id: string, note: string) => Promise<void>;
}

/** OAuth's state passes through the authority and its logs. So it is a digest of the link's key, which cannot be used as the key. */
export const stateOf = (linkKey: string): string => digest(["state", linkKey]);

/** Only a digest of the state is stored, so a copy of the store holds no link that works. */
const keyOf = (state: string): string => `invitation:${digest(state)}`;

/** Links to sign in. Each is for one person, and works once. Confirming it wakes all of their calls that wait for the account. */
export class Invitations {
  readonly #options: Options;

  constructor(options: Options) {
    this.#options = options;
  }

  async create(
    vault: Vault,
    { id: call, thread, requester: { id: user } }: CallContext,
    challenge: Challenge,
  ): Promise<{ linkKey: string; until: number }> {
    const { store, cipher } = this.#options;
    const { toolset, server } = vault;
    const linkKey = randomBytes(32).toString("base64url");
    const state = stateOf(linkKey);
    const begun = await vault.flow.begin(state, challenge, await vault.tokensOf(user));
    const invitation: Invitation = { user, toolset, server, ...begun };
    const [key, index, until] = [keyOf(state), waitersOf(user, toolset), Date.now() + VALID_FOR_MS];
    await store.write(
      invitationRecord(key).put(cipher.encrypt(key, invitation)),
      index.removeBelow(Date.now()),
      index.add(JSON.stringify([thread, call, key]), until),
    );
    return { linkKey, until };
  }

  async find(state: string): Promise<(Invitation & { unchanged: Guard }) | undefined> {
    const { store, cipher } = this.#options;
    const key = keyOf(state);
    const { value, unchanged } = await cipher.read(store, invitationRecord(key), key, Invitation);
    return value && { ...value, unchanged };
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
    const { user, toolset, ticket, unchanged } = invitation;
    const [thread, call] =
      (await this.#waiters(user, toolset)).find(([, , key]) => key === keyOf(state)) ?? [];
    if (!thread || !call || !(await this.#questionOf(thread, call))) return undefined;
    if (!(await store.commit([unchanged], [invitationRecord(keyOf(state)).delete()])).ok) return undefined;

    try {
      const tokens = await vault.flow.finish(ticket, reply);
      const code = await storePending(vault, user, tokens);
      await this.#answer(thread, call, "accept", "Signed in.");
      return { toolset, user, account: tokens.account, code };
    } catch (error) {
      await this.#answerAll(vault, user, "decline", "Not connected.");
      throw error;
    }
  }

  /** Connects the account that a person has signed in to, if the code is right. Returns the sign-in if it still waits. */
  async confirm(vault: Vault, user: string, code: string): Promise<Unconfirmed | undefined> {
    const result = await confirmCode(vault, user, code);
    if (result === "connected") await this.#answerAll(vault, user, "accept", "Connected.");
    return typeof result === "string" ? undefined : result;
  }

  async #waiters(user: string, toolset: string): Promise<z.infer<typeof Waiter>[]> {
    const members = await this.#options.store.members(waitersOf(user, toolset), { since: Date.now() });
    return members
      .map((member) => Waiter.safeParse(tryParseJson(member)).data)
      .filter((each) => each !== undefined);
  }

  async #answerAll({ toolset }: Vault, user: string, action: Answer["action"], note: string): Promise<void> {
    for (const [thread, call, key] of await this.#waiters(user, toolset)) {
      // Other links are deleted, because one could be used to replace this account with another.
      await this.#options.store.write(invitationRecord(key).delete());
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
    const { state, pause } = (await this.#options.engine.thread(thread)).calls.get(call) ?? {};
    return state === "paused" && isSigningIn(pause?.state) ? pause.questionId : undefined;
  }
}
