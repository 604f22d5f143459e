import { setTimeout as sleep } from "node:timers/promises";
import {
  WebAPIPlatformError,
  WebAPIRateLimitedError,
  WebClient,
  type ChatPostMessageResponse,
  type FilesCompleteUploadExternalResponse,
  type WebAPICallResult,
} from "@slack/web-api";
import type { Logger } from "../../core/logger.ts";
import type { Place } from "../../core/request.ts";
import { download } from "./download.ts";
import { PostQueue, type Priority } from "./post-queue.ts";
import { RateLimits } from "./rate-limits.ts";
import { slackLogger } from "./slack-logger.ts";

const TIMEOUT_MS = 15_000;

/** How long a look-up that somebody is waiting for will wait out a rate limit. */
const MAX_WAIT_MS = 30_000;

/** Temporary failures that Slack reports with HTTP 200. The call may or may not have taken effect. */
const TRANSIENT_ERRORS = [
  "internal_error",
  "fatal_error",
  "service_unavailable",
  "request_timeout",
  "ratelimited",
  "rate_limited",
  "update_failed",
  "external_channel_migrating",
  "team_added_to_org",
  "org_login_required",
];

/** For a call that waits out a rate limit however long it takes. */
export const NO_DEADLINE = new AbortController().signal;

type Args = Record<string, unknown>;
type Uploaded = WebAPICallResult & { files?: FilesCompleteUploadExternalResponse[] };

/** The reason for which Slack refused a call outright, if it did. Any other failure may have taken effect. */
export function refusalOf(error: unknown): string | undefined {
  const reason = error instanceof WebAPIPlatformError ? error.data.error : undefined;
  return reason !== undefined && !TRANSIENT_ERRORS.includes(reason) ? reason : undefined;
}

/** Whether Slack refused a call for one of these reasons. */
export function refusedWith(error: unknown, ...reasons: string[]): boolean {
  return reasons.includes(refusalOf(error) ?? "");
}

/** Slack's Web API, with each method's rate limit kept apart from the others. It never repeats a call that may have worked. */
export class SlackApi {
  readonly rateLimits = new RateLimits();
  readonly #posts: PostQueue;
  readonly #client: WebClient;
  readonly #token: string;

  constructor(token: string, slackApiUrl: string | undefined, logger: Logger, { pacePosts = true } = {}) {
    this.#posts = new PostQueue(this.rateLimits, pacePosts);
    this.#token = token;
    this.#client = new WebClient(token, {
      slackApiUrl,
      logger: slackLogger(logger),
      timeout: TIMEOUT_MS,
      retryConfig: { retries: 0 },
      rejectRateLimitedCalls: true,
    });
  }

  /** For required calls: retries after each 429. If `args` is a function, it runs before each try, and skips the call by returning undefined. */
  async call<Result extends WebAPICallResult>(
    method: string,
    args: Args | (() => Promise<Args | undefined>),
    signal?: AbortSignal,
  ): Promise<Result> {
    for (;;) {
      const now = typeof args === "function" ? await args() : args;
      if (!now) return { ok: true } as Result;
      const wait = this.rateLimits.wait(method, now.channel);
      if (wait > 0) await sleep(wait, undefined, { signal: (signal ??= AbortSignal.timeout(MAX_WAIT_MS)) });
      else {
        try {
          return await this.once<Result>(method, now);
        } catch (error) {
          if (!(error instanceof WebAPIRateLimitedError)) throw error;
        }
      }
    }
  }

  /** Posts a message, taking turns with the channel's others near its limit. `confirm` runs before each try. */
  async post(
    args: Args & { channel: string },
    { priority, signal, confirm }: { priority: Priority; signal: AbortSignal; confirm?: () => Promise<void> },
  ): Promise<ChatPostMessageResponse> {
    const { channel } = args;
    for (;;) {
      const done = this.#posts.mustWait(channel, priority)
        ? await this.#posts.turn(channel, priority, signal)
        : undefined;
      try {
        await confirm?.();
        if (done || !this.#posts.mustWait(channel, priority))
          return await this.once("chat.postMessage", args);
      } catch (error) {
        if (!(error instanceof WebAPIRateLimitedError)) throw error;
      } finally {
        done?.();
      }
    }
  }

  /** For optional calls: skipped when the rate limit is nearly used up. Returns undefined if it was skipped or failed. */
  async callIfSpare<Result extends WebAPICallResult>(
    method: string,
    args: Args,
  ): Promise<Result | undefined> {
    if (!this.rateLimits.hasSpare(method, args.channel)) return undefined;
    return this.once<Result>(method, args).catch(() => undefined);
  }

  async once<Result extends WebAPICallResult>(method: string, args: Args): Promise<Result> {
    this.rateLimits.spend(method, args.channel);
    try {
      return (await this.#client.apiCall(method, args)) as Result;
    } catch (error) {
      if (error instanceof WebAPIRateLimitedError)
        this.rateLimits.block(method, args.channel, error.retryAfter * 1000);
      throw error;
    }
  }

  download(url: string, bytes: number, signal: AbortSignal): Promise<Buffer> {
    return download({ apiUrl: this.#client.slackApiUrl, token: this.#token }, { url, bytes }, signal);
  }

  /** Shares a file in a place, and returns its id. */
  async upload(
    { channel, thread }: Place,
    file: { filename: string; title: string; file: Buffer },
    signal: AbortSignal,
  ): Promise<string> {
    const args = { channel_id: channel, thread_ts: thread, ...file };
    const { files } = await this.call<Uploaded>("files.uploadV2", args, signal);
    return files?.[0]?.files?.[0]?.id ?? "";
  }

  /** The items under `key`, from every page of a list. */
  async list<Item>(method: string, key: string, args: Args, signal?: AbortSignal): Promise<Item[]> {
    const items: Item[] = [];
    let cursor: string | undefined;
    do {
      const page = await this.call<WebAPICallResult & Args>(method, { limit: 500, ...args, cursor }, signal);
      items.push(...((page[key] ?? []) as Item[]));
      cursor = page.response_metadata?.next_cursor;
    } while (cursor);
    return items;
  }
}
