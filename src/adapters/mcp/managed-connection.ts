import { messageOf } from "../../core/errors.ts";
import type { Logger } from "../../core/logger.ts";
import { clip } from "../../core/words.ts";
import type { Authenticator } from "./auth/authenticator.ts";
import { connect, withStderr, type Connection } from "./connect.ts";
import { listingOf, type Listing } from "./listing.ts";
import { isPerUser, type Services, type ToolsetSpec } from "./spec.ts";

const LONGEST_BACKOFF_MS = 30_000;

/** A server that keeps no session has no way to say that its tools have changed. */
const RELIST_MS = 300_000;

/** The server wants a token that this connection does not have. */
export class SignInRequired extends Error {}

export interface ManagedConnectionOptions {
  spec: ToolsetSpec;
  services: Services;
  logger: Logger;
  authenticator?: Authenticator;
  /** It uses one person's account, and reconnects only when they next call. */
  personal?: boolean;
  /** Throws if the toolset cannot be used with what is listed. */
  onListing(listing: Listing): Promise<void> | void;
}

/** Keeps a connection open to one server as one identity, and reconnects when it breaks. */
export class ManagedConnection {
  problem: string | undefined;
  readonly authenticator: Authenticator | undefined;

  readonly #options: ManagedConnectionOptions;
  readonly #closing = new AbortController();
  readonly #relisting: NodeJS.Timeout | undefined;
  /** Replaced, but still finishing calls. */
  readonly #dropped = new Set<Promise<Connection>>();
  #connection: Promise<Connection> | undefined;
  #failures = 0;
  #retry: NodeJS.Timeout | undefined;
  #listings = { asked: 0, applied: 0 };
  #relistQueued = false;

  constructor(options: ManagedConnectionOptions) {
    this.#options = options;
    this.authenticator = options.authenticator;
    if (options.authenticator && !options.personal)
      this.#relisting = setInterval(this.#relist, RELIST_MS).unref();
  }

  /** The present connection, or a new one. */
  get(): Promise<Connection> {
    if (this.#connection) return this.#connection;
    clearTimeout(this.#retry);
    const earlier = this.authenticator?.challenge;
    const opening: Promise<Connection> = this.#open().then(
      (connection) => {
        connection.client.onclose = () =>
          this.drop(opening, `The connection closed. ${connection.stderr()}`.trim());
        return connection;
      },
      (error: unknown) => {
        const challenged = this.authenticator?.challenge !== earlier;
        if (challenged && isPerUser(this.#options.spec)) {
          this.#connection = this.problem = undefined;
          throw new SignInRequired();
        }
        const why = this.maskTokens(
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
    this.closeWhenIdle();
    if (personal) return;
    if (!this.problem) logger.warn({ toolset: spec.name, cause: this.maskTokens(why) }, "a toolset is down");
    this.problem = this.maskTokens(why);
    const backoff = Math.min(100 * 2 ** this.#failures++, LONGEST_BACKOFF_MS);
    this.#retry = setTimeout(() => void this.get().catch(() => {}), backoff).unref();
  }

  /** Closes the present connection once its calls have ended. */
  closeWhenIdle(): void {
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

  maskTokens(text: string): string {
    return this.authenticator?.maskTokens(text) ?? text;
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
    const fetch = this.authenticator?.fetch;
    const connection = await connect({ spec, services, fetch, signal, onListChanged: this.#relist });
    try {
      await this.list(connection);
    } catch (error) {
      await connection.client.close();
      throw withStderr(error, connection.stderr());
    }
    if (this.problem) logger.info({ toolset: spec.name }, "a toolset is back");
    this.problem = undefined;
    // A server that dies as soon as it has started must not be restarted at full speed.
    const failures = this.#failures;
    setTimeout(() => (this.#failures = this.#failures === failures ? 0 : this.#failures), 10_000).unref();
    return connection;
  }

  /** Notifications that come in a burst share one listing. */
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
