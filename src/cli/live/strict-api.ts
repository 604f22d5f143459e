import { EventEmitter, once } from "node:events";
import { WebAPIRateLimitedError, type WebAPICallResult } from "@slack/web-api";
import { SlackApi } from "../../doors/slack/api.ts";

/**
 * Turns the bot's fallbacks off. The bot answers a refusal with something simpler, which would hide it. Here the
 * first failure is kept, and every later call fails with it and is not sent.
 */
export class StrictApi extends SlackApi {
  /** The timestamps of the messages that it made. */
  readonly posted: string[] = [];
  readonly #accepted = new Set<string>();
  readonly #calls = new EventEmitter();
  #failure: unknown;

  override async once<Result extends WebAPICallResult>(
    method: string,
    args: Record<string, unknown>,
  ): Promise<Result> {
    this.throwIfFailed();
    try {
      const result = await super.once<Result & { ts?: string }>(method, args);
      if (result.ts && ["chat.postMessage", "chat.startStream"].includes(method)) this.posted.push(result.ts);
      this.#accepted.add(method);
      return result;
    } catch (error) {
      if (!(error instanceof WebAPIRateLimitedError)) this.#failure ??= error;
      throw error;
    } finally {
      this.#calls.emit("ended");
    }
  }

  throwIfFailed(): void {
    if (this.#failure) throw this.#failure;
  }

  /** Waits until Slack has accepted a call that the bot makes by itself. */
  async accepted(method: string, signal: AbortSignal): Promise<void> {
    while (!this.#accepted.has(method)) {
      this.throwIfFailed();
      await once(this.#calls, "ended", { signal });
    }
  }
}
