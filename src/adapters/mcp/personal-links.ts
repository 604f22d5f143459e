import { isDeepStrictEqual } from "node:util";
import { LRUCache } from "lru-cache";
import { Access } from "./auth/access.ts";
import { Link, type LinkOptions } from "./link.ts";
import type { Listing } from "./listing.ts";
import type { Accounts, Credential, Remote } from "./spec.ts";

const WARM = { max: 200, ttl: 600_000 };
const CATCH_UP_MS = 2000;

type Options = Pick<LinkOptions, "spec" | "services" | "logger">;

interface Listeners {
  /** All that anyone has been offered. */
  onMerged(listing: Listing): void;
  /** What one person has just been offered. */
  onOwn(user: string, listing: Listing): void;
}

/** A connection for each person, so that no session is shared, and the tools that each has been offered. */
export class PersonalLinks {
  readonly accounts: Accounts;
  readonly #remote: Remote;
  readonly #options: Options;
  readonly #listeners: Listeners;
  readonly #timer: NodeJS.Timeout;
  readonly #links = new LRUCache<string, Link>({
    ...WARM,
    updateAgeOnGet: true,
    ttlAutopurge: true,
    dispose: (link) => link.retire(),
  });
  #known: Listing | undefined;

  constructor(accounts: Accounts, remote: Remote, options: Options, listeners: Listeners) {
    this.accounts = accounts;
    this.#remote = remote;
    this.#options = options;
    this.#listeners = listeners;
    this.#timer = setInterval(() => void this.catchUp().catch(() => {}), CATCH_UP_MS).unref();
  }

  /** Nothing, if the person has yet to sign in. */
  async linkOf(user: string): Promise<Link | undefined> {
    const { id } = (await this.accounts.find(user)) ?? {};
    if (!id) return undefined;
    const link =
      this.#links.get(id) ??
      new Link({
        ...this.#options,
        personal: true,
        access: new Access(this.#remote, this.#credentialOf(user, id)),
        onListing: (listing) => this.#keep(user, id, listing),
      });
    this.#links.set(id, link);
    return link;
  }

  /** What a person's account is offered. Nothing, if they have none or its server will not say. */
  async listingOf(user: string): Promise<Listing | undefined> {
    const stored = await this.accounts.listing(user);
    if (stored !== undefined) return stored;
    // Connecting lists the tools. If it fails, the person's next call says why.
    const connection = await this.linkOf(user)
      .then((link) => link?.connection())
      .catch(() => undefined);
    return connection && this.accounts.listing(user);
  }

  async merge(listing: Listing): Promise<void> {
    await this.accounts.reviseOffered((before) => ({
      tools: union(before?.tools ?? [], listing.tools),
      prompts: union(before?.prompts ?? [], listing.prompts),
    }));
    await this.catchUp();
  }

  /** Learns what has been listed, here or on another process. */
  async catchUp(): Promise<void> {
    const stored = await this.accounts.offered();
    if (stored === undefined || isDeepStrictEqual(stored, this.#known)) return;
    this.#known = stored;
    this.#listeners.onMerged(stored);
  }

  async close(): Promise<void> {
    clearInterval(this.#timer);
    await Promise.all([...this.#links.values()].map((link) => link.close()));
    this.#links.clear();
  }

  async #keep(user: string, id: string, listing: Listing): Promise<void> {
    await this.merge(listing);
    await this.accounts.keepListing(user, id, listing);
    this.#listeners.onOwn(user, listing);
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
