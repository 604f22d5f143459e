import { isDeepStrictEqual } from "node:util";
import { LRUCache } from "lru-cache";
import { getOrInsert } from "../../core/maps.ts";
import { Authenticator } from "./auth/authenticator.ts";
import { ManagedConnection, type ManagedConnectionOptions } from "./managed-connection.ts";
import type { Listing } from "./listing.ts";
import type { Accounts, Credential, Remote } from "./spec.ts";

const RELOAD_MS = 2000;

interface Options extends Pick<ManagedConnectionOptions, "spec" | "services" | "logger"> {
  accounts: Accounts;
  remote: Remote;
  /** The union of the listings of all accounts. */
  onMerged(listing: Listing): void;
  /** The new listing of one person's account. */
  onPersonal(user: string, listing: Listing): void;
}

/** A connection for each person, so that no session is shared, and the tools that each has been offered. */
export class PersonalConnections {
  readonly accounts: Accounts;
  readonly #options: Options;
  readonly #timer: NodeJS.Timeout;
  readonly #connections = new LRUCache<string, ManagedConnection>({
    max: 200,
    ttl: 600_000,
    updateAgeOnGet: true,
    ttlAutopurge: true,
    dispose: (managed) => managed.closeWhenIdle(),
  });
  #known: Listing | undefined;

  constructor(options: Options) {
    this.accounts = options.accounts;
    this.#options = options;
    this.#timer = setInterval(() => void this.reload().catch(() => {}), RELOAD_MS).unref();
  }

  /** Undefined if the person has yet to sign in. */
  async connectionOf(user: string): Promise<ManagedConnection | undefined> {
    const { id } = (await this.accounts.find(user)) ?? {};
    if (!id) return undefined;
    return getOrInsert(this.#connections, id, () => {
      const authenticator = new Authenticator(this.#options.remote, this.#credentialOf(user, id));
      const onListing = (listing: Listing): Promise<void> => this.#keep(user, id, listing);
      return new ManagedConnection({ ...this.#options, personal: true, authenticator, onListing });
    });
  }

  /** Undefined if the person has no account, or its server cannot be reached. */
  async listingOf(user: string): Promise<Listing | undefined> {
    const stored = await this.accounts.listing(user);
    if (stored !== undefined) return stored;
    // Connecting lists the tools. If it fails, the person's next call says why.
    const connection = await this.connectionOf(user)
      .then((managed) => managed?.get())
      .catch(() => undefined);
    return connection && this.accounts.listing(user);
  }

  async merge(listing: Listing): Promise<void> {
    await this.accounts.reviseOffered((before) => ({
      tools: union(before?.tools ?? [], listing.tools),
      prompts: union(before?.prompts ?? [], listing.prompts),
    }));
    await this.reload();
  }

  /** Loads the merged listing, which another process may have changed. */
  async reload(): Promise<void> {
    const stored = await this.accounts.offered();
    if (stored === undefined || isDeepStrictEqual(stored, this.#known)) return;
    this.#known = stored;
    this.#options.onMerged(stored);
  }

  async close(): Promise<void> {
    clearInterval(this.#timer);
    await Promise.all([...this.#connections.values()].map((managed) => managed.close()));
    this.#connections.clear();
  }

  async #keep(user: string, id: string, listing: Listing): Promise<void> {
    await this.merge(listing);
    await this.accounts.keepListing(user, id, listing);
    this.#options.onPersonal(user, listing);
  }

  /** The token is looked up for each request, so that a disconnection holds at once on every process. */
  #credentialOf(user: string, id: string): Credential {
    return {
      header: "authorization",
      value: async () => {
        const account = await this.accounts.find(user);
        if (account?.id !== id) throw new Error("The account has been disconnected.");
        return `Bearer ${account.token}`;
      },
      renew: (refused) => this.accounts.find(user, refused.slice("Bearer ".length)),
    };
  }
}

function union<T extends { name: string }>(before: T[], now: T[]): T[] {
  return [...new Map([...before, ...now].map((item) => [item.name, item])).values()];
}
