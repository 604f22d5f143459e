import { messageOf } from "../../core/errors.ts";
import type { Logger } from "../../core/logger.ts";
import { clip } from "../../core/words.ts";
import type { Access } from "./auth/access.ts";
import { connect, withWhatItSaid, type Connection } from "./connect.ts";
import { listingOf, type Listing } from "./listing.ts";
import type { Services, ToolsetSpec } from "./spec.ts";

const LONGEST_BACKOFF_MS = 30_000;

/** A server that keeps no session has no way to say that its tools have changed. */
const RELIST_MS = 300_000;

/** The server wants a token that the link does not have. */
export class Challenged extends Error {}

export interface LinkOptions {
  spec: ToolsetSpec;
  services: Services;
  logger: Logger;
  access?: Access;
  /** It is one person's, and reconnects only when they next call. */
  personal?: boolean;
  /** Throws if the toolset cannot be used with what is listed. */
  onListing(listing: Listing): Promise<void> | void;
}

/** A warm connection to one server as one identity, which heals itself. */
export class Link {
  problem: string | undefined;
  readonly access: Access | undefined;

  readonly #options: LinkOptions;
  readonly #closing = new AbortController();
  readonly #relisting: NodeJS.Timeout | undefined;
  /** Given up on, but still finishing calls. */
  readonly #dropped = new Set<Promise<Connection>>();
  #connection: Promise<Connection> | undefined;
  #failures = 0;
  #retry: NodeJS.Timeout | undefined;
  #listings = { asked: 0, applied: 0 };
  #relistQueued = false;

  constructor(options: LinkOptions) {
    this.#options = options;
    this.access = options.access;
    if (options.access && !options.personal) this.#relisting = setInterval(this.#relist, RELIST_MS).unref();
  }

  /** The present connection, or a new one. */
  connection(): Promise<Connection> {
    if (this.#connection) return this.#connection;
    clearTimeout(this.#retry);
    const earlier = this.access?.challenge;
    const opening: Promise<Connection> = this.#open().then(
      (connection) => {
        connection.client.onclose = () =>
          this.drop(opening, `The connection closed. ${connection.said()}`.trim());
        return connection;
      },
      (error: unknown) => {
        const challenged = this.access?.challenge !== earlier;
        if (challenged && this.#options.spec.remote?.credential === "per_user") {
          this.#connection = this.problem = undefined;
          throw new Challenged();
        }
        const why = this.hide(
          `${clip(messageOf(error), 5000)}${challenged ? "\nCheck the toolset's `auth`." : ""}`,
        );
        this.drop(opening, why);
        throw new Error(why);
      },
    );
    return (this.#connection = opening);
  }

  /** Gives up on a connection, and starts to make another. Calls that are under way on it may still finish. */
  drop(connection: Promise<Connection>, why: string): void {
    if (this.#connection !== connection || this.#closing.signal.aborted) return;
    const { spec, logger, personal } = this.#options;
    this.retire();
    if (personal) return;
    if (!this.problem) logger.warn({ toolset: spec.name, cause: this.hide(why) }, "a toolset is down");
    this.problem = this.hide(why);
    const backoff = Math.min(100 * 2 ** this.#failures++, LONGEST_BACKOFF_MS);
    this.#retry = setTimeout(() => void this.connection().catch(() => {}), backoff).unref();
  }

  /** Closes the present connection once its calls have ended. */
  retire(): void {
    const connection = this.#connection;
    if (!connection) return;
    this.#connection = undefined;
    this.#dropped.add(connection);
    void connection
      .then(({ calls }) => calls.ended())
      .then(() => close(connection))
      .catch(() => {})
      .finally(() => this.#dropped.delete(connection));
  }

  hide(text: string): string {
    return this.access ? this.access.hide(text) : text;
  }

  async list({ client }: Connection): Promise<void> {
    const turn = ++this.#listings.asked;
    const listing = await listingOf(client, this.#options.spec);
    if (turn < this.#listings.applied) return;
    this.#listings.applied = turn;
    await this.#options.onListing(listing);
  }

  async close(): Promise<void> {
    this.#closing.abort();
    clearTimeout(this.#retry);
    clearInterval(this.#relisting);
    await Promise.all([this.#connection, ...this.#dropped].map(close));
  }

  async #open(): Promise<Connection> {
    const { spec, services, logger } = this.#options;
    const { signal } = this.#closing;
    signal.throwIfAborted();
    const fetch = this.access?.fetch;
    const connection = await connect({ spec, services, fetch, signal, onListChanged: this.#relist });
    try {
      await this.list(connection);
    } catch (error) {
      await connection.client.close();
      throw withWhatItSaid(error, connection.said());
    }
    if (this.problem) logger.info({ toolset: spec.name }, "a toolset is back");
    this.problem = undefined;
    // A server that dies as soon as it has started must not be restarted at full speed.
    const failures = this.#failures;
    setTimeout(() => (this.#failures = this.#failures === failures ? 0 : this.#failures), 10_000).unref();
    return connection;
  }

  /** Notices that come in a burst share one listing. */
  readonly #relist = (): void => {
    if (this.#relistQueued) return;
    this.#relistQueued = true;
    setTimeout(() => {
      this.#relistQueued = false;
      const connection = this.#connection;
      connection
        ?.then((open) => this.list(open))
        .catch((error: unknown) => this.drop(connection, messageOf(error)));
    }, 20).unref();
  };
}

async function close(connection: Promise<Connection> | undefined): Promise<void> {
  await connection?.then(({ client }) => client.close()).catch(() => {});
}
