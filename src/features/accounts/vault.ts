import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { Tokens, type SignIn } from "../../adapters/mcp/auth/sign-in.ts";
import { Listing } from "../../adapters/mcp/listing.ts";
import { digest, newId } from "../../core/ids.ts";
import { tryParseJson } from "../../core/json.ts";
import type { Change, Guard, RecordRef, Snapshot, Store } from "../../storage/index.ts";
import type { Cipher } from "./cipher.ts";
import { accountRecord, listingRecord, offeredRecord, refreshLock, removal, toolsetsOf } from "./records.ts";

const POLL_MS = 25;

/** Erases every token that a person has connected, and returns the toolsets that had one. It needs no key. */
export async function forgetTokens(store: Store, user: string): Promise<string[]> {
  const toolsets = await store.members(toolsetsOf(user));
  const accounts = await store.getMany(toolsets.map((toolset) => accountRecord(user, toolset)));
  await store.write(...toolsets.flatMap((toolset) => removal(user, toolset)));
  return toolsets.filter((_, nth) => accounts[nth] !== undefined);
}

interface Options {
  store: Store;
  cipher: Cipher;
  flow: SignIn;
  toolset: string;
  /** Tokens are bound to this address. If the config changes it, people connect again. */
  server: string;
}

const Account = z.object({ id: z.string(), tokens: Tokens });
type Account = z.infer<typeof Account>;

/** A listing is encrypted as JSON text. */
const ListingText = z
  .string()
  .transform((text): unknown => tryParseJson(text))
  .pipe(Listing);

/** People's tokens for one toolset, and what its server has listed for each of them. */
export class Vault {
  readonly toolset: string;
  readonly server: string;
  readonly flow: SignIn;
  readonly store: Store;
  readonly #cipher: Cipher;

  constructor({ store, cipher, flow, toolset, server }: Options) {
    this.toolset = toolset;
    this.server = server;
    this.flow = flow;
    this.store = store;
    this.#cipher = cipher;
  }

  async tokensOf(user: string): Promise<Tokens | undefined> {
    return (await this.#read(user)).value?.tokens;
  }

  /** A token to use now. It is renewed first if it is about to expire, or is the one that was `refused`. */
  async find(user: string, refused?: string): Promise<{ id: string; token: string } | undefined> {
    let stale = refused;
    for (let first = true; ; first = false) {
      const { value: account, unchanged } = await this.#read(user);
      if (!account) return undefined;
      const { token, renewAt = Infinity } = account.tokens;
      if (first && renewAt <= Date.now()) stale = token;
      if (token !== stale) return { id: account.id, token };
      if (await this.#refresh(user, account, unchanged)) stale = undefined;
      else await sleep(POLL_MS);
    }
  }

  /** The changes that connect an account, in place of any other and of the tools that it was offered. */
  connecting(user: string, tokens: Tokens): Change[] {
    return [...this.#writing(user, { id: newId(), tokens }), listingRecord(user, this.toolset).delete()];
  }

  /** Erases a person's tokens, and then asks their authority to end them too. */
  async disconnect(user: string): Promise<"absent" | "erased" | "revoked"> {
    const tokens = await this.tokensOf(user);
    await this.store.write(...removal(user, this.toolset));
    if (!tokens) return "absent";
    return (await this.flow.revoke(tokens).catch(() => false)) ? "revoked" : "erased";
  }

  async listing(user: string): Promise<Listing | undefined> {
    return (await this.readEncrypted(listingRecord(user, this.toolset), ListingText)).value;
  }

  /** Does nothing unless `id` is still the person's sign-in. */
  keepListing(user: string, id: string, listing: Listing): Promise<void> {
    return this.store.transact(async (transaction) => {
      const { value: account, unchanged } = await this.#read(user);
      if (account?.id !== id) return;
      transaction.require(unchanged);
      transaction.write(this.putEncrypted(listingRecord(user, this.toolset), JSON.stringify(listing)));
    });
  }

  offered(): Promise<Listing | undefined> {
    return this.store.get(offeredRecord(this.toolset, this.server));
  }

  reviseOffered(change: (before: Listing | undefined) => Listing): Promise<void> {
    const record = offeredRecord(this.toolset, this.server);
    return this.store.transact(async ({ get, write }) => {
      const before = await get(record);
      const after = change(before);
      if (!before || digest(after) !== digest(before)) write(record.put(after));
    });
  }

  /** The value is bound to the record's key and to the server, so it cannot be decrypted for any other. */
  putEncrypted(record: RecordRef<string>, value: unknown): Change {
    return record.put(this.#cipher.encrypt(`${record.address.key} ${this.server}`, value));
  }

  readEncrypted<T>(record: RecordRef<string>, schema: z.ZodType<T>): Promise<Snapshot<T>> {
    return this.#cipher.read(this.store, record, `${record.address.key} ${this.server}`, schema);
  }

  /** A refresh token may work only once, so one process at a time uses it. Returns false if another is using it. */
  async #refresh(user: string, { id, tokens }: Account, unchanged: Guard): Promise<boolean> {
    const [lock, holder] = [refreshLock(user, this.toolset), newId()];
    if (!(await this.store.commit([unchanged, lock.isAbsent()], [lock.put(holder)])).ok) return false;
    try {
      const next = await this.flow.refresh(tokens);
      // The guard keeps someone who disconnected meanwhile disconnected. An expired account keeps its listing, so
      // that its waiting calls can still be judged, and then ask for a new sign-in.
      await this.store.commit(
        [unchanged],
        next ? this.#writing(user, { id, tokens: next }) : [accountRecord(user, this.toolset).delete()],
      );
      return true;
    } finally {
      await this.store.commit([lock.is(holder)], [lock.delete()]);
    }
  }

  #read(user: string): Promise<Snapshot<Account>> {
    return this.readEncrypted(accountRecord(user, this.toolset), Account);
  }

  #writing(user: string, account: Account): Change[] {
    return [
      this.putEncrypted(accountRecord(user, this.toolset), account),
      toolsetsOf(user).add(this.toolset, Date.now()),
    ];
  }
}
