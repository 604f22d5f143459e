import { setTimeout as sleep } from "node:timers/promises";
import { SocketModeReceiver } from "@slack/bolt";
import { WebClient } from "@slack/web-api";
import pRetry from "p-retry";
import { getGlobalDispatcher, type Dispatcher } from "undici";
import { messageOf, Problem } from "../../../core/errors.ts";
import type { Logger } from "../../../core/logger.ts";
import { refusalOf } from "../api.ts";
import { slackLogger } from "../slack-logger.ts";

const START_MS = 15_000;
const REQUEST_MS = 10_000;
const BACKOFF = { retries: Infinity, minTimeout: 500, maxTimeout: 30_000, randomize: true };

/** The Socket Mode connection. It reconnects for as long as Slack accepts the token. */
export class Socket {
  readonly receiver: SocketModeReceiver;
  readonly #web: WebClient;
  readonly #logger: Logger;
  readonly #stopped = new AbortController();
  #isOpen = false;
  #lastFailure: unknown = "Slack did not answer";

  constructor(appToken: string, slackApiUrl: string | undefined, logger: Logger) {
    const common = { slackApiUrl, retryConfig: { retries: 0 } };
    const options = { logger: slackLogger(logger) };
    this.#logger = logger;
    this.#web = new WebClient(appToken, {
      ...common,
      ...options,
      timeout: REQUEST_MS,
      rejectRateLimitedCalls: true,
    });
    this.receiver = new SocketModeReceiver({
      ...options,
      appToken,
      // Without one, the SDK connects past any proxy.
      dispatcher: {
        dispatch: (request: Dispatcher.DispatchOptions, handler: Dispatcher.DispatchHandler) =>
          getGlobalDispatcher().dispatch({ ...request, headersTimeout: REQUEST_MS }, handler),
      },
      installerOptions: { clientOptions: { ...common, fetch: () => this.#requestAddress() } },
    });
    const { client } = this.receiver;
    client.on("connected", () => (this.#isOpen = true));
    // It may be the old socket that closes, after a refresh.
    client.on("close", () => (this.#isOpen &&= client.websocket?.isActive() === true));
    client.on("error", (error) => (this.#lastFailure = error));
  }

  get isOpen(): boolean {
    return this.#isOpen;
  }

  async open(): Promise<void> {
    const late = sleep(START_MS, undefined, { ref: false });
    await Promise.race([this.receiver.client.start(), late]).catch(() => {});
    if (this.#isOpen) return;
    await this.close();
    const fix = refusalOf(this.#lastFailure)
      ? "Set SLACK_APP_TOKEN to an xapp- token with connections:write."
      : "Check that the network, and any proxy in HTTPS_PROXY, lets WebSockets through to *.slack.com.";
    throw new Problem(
      "slack_socket",
      `Slack's Socket Mode did not open: ${messageOf(this.#lastFailure)}. ${fix}`,
    );
  }

  async close(): Promise<void> {
    this.#stopped.abort();
    await this.receiver.client.disconnect();
  }

  /**
   * Stands in for the SDK's one request, `apps.connections.open`. Left to itself, the SDK retries a token that lacks its
   * scope for ever, and waits longer each time with no cap. So it gets only an address, or a failure that is final.
   */
  async #requestAddress(): Promise<Response> {
    const { signal } = this.#stopped;
    try {
      const opened = await pRetry(() => this.#web.apps.connections.open(), {
        ...BACKOFF,
        signal,
        shouldRetry: ({ error }) => refusalOf(error) === undefined,
        onFailedAttempt: ({ error }) => {
          this.#lastFailure = error;
          this.#logger.warn({ cause: messageOf(error) }, "could not open a socket to Slack");
        },
      });
      return Response.json(opened);
    } catch (error) {
      // After `close`, the SDK ends quietly on any answer, but would report a failure as a crash.
      if (signal.aborted) return Response.json({ ok: true, url: "closed" });
      // The SDK would retry one of its own errors.
      throw new Error(messageOf(error));
    }
  }
}
