import { setTimeout as sleep } from "node:timers/promises";
import {
  StreamableHTTPClientTransport,
  type JSONRPCMessage,
  type StreamableHTTPClientTransportOptions,
} from "@modelcontextprotocol/client";

/** The code of an error that we make up, and no server sends. */
export const STREAM_CUT = -39_001;

/** How long a server gets to accept a message that needs no answer. */
const ACCEPT_MS = 30_000;

/**
 * Fails a request as soon as its stream ends for good with no answer, where the SDK would wait out the time-out.
 * Aborts a request that is cancelled, which the SDK does only from protocol 2026-07-28 on.
 */
export class HttpTransport extends StreamableHTTPClientTransport {
  readonly #unanswered = new Map<unknown, AbortController>();

  constructor(url: URL, options: StreamableHTTPClientTransportOptions) {
    super(url, options);
    // The client calls this before its own handler.
    this.onmessage = (message) => {
      if (!("method" in message)) this.#unanswered.delete(message.id);
    };
  }

  override async send(
    message: JSONRPCMessage,
    options?: Parameters<StreamableHTTPClientTransport["send"]>[1],
  ): Promise<void> {
    if (!("method" in message && "id" in message)) {
      if ("method" in message && message.method === "notifications/cancelled")
        this.#abortRequest(message.params?.requestId);
      return super.send(message, { ...options, requestSignal: AbortSignal.timeout(ACCEPT_MS) });
    }
    const { id } = message;
    if (!options?.requestSignal) this.#unanswered.set(id, new AbortController());
    const error = { code: STREAM_CUT, message: "the reply was cut off" };
    try {
      await super.send(message, {
        ...options,
        requestSignal: options?.requestSignal ?? this.#unanswered.get(id)?.signal,
        // The client ignores this if the request has had its answer.
        onRequestStreamEnd:
          options?.onRequestStreamEnd ?? (() => this.onmessage?.({ jsonrpc: "2.0", id, error })),
      });
    } catch (failure) {
      this.#abortRequest(id);
      throw failure;
    }
  }

  /** Ends the session too, or the server would keep it for as long as it runs. */
  override async close(): Promise<void> {
    if (this.sessionId)
      await Promise.race([this.terminateSession().catch(() => {}), sleep(500, undefined, { ref: false })]);
    await super.close();
  }

  #abortRequest(id: unknown): void {
    this.#unanswered.get(id)?.abort();
    this.#unanswered.delete(id);
  }
}
