import { setTimeout as sleep } from "node:timers/promises";
import { StreamableHTTPClientTransport, type JSONRPCMessage } from "@modelcontextprotocol/client";

/** The code of an error that we make up, and no server sends. */
export const STREAM_CUT = -39_001;

/** Fails a request as soon as its stream ends for good with no answer. The SDK would wait out the time-out. */
export class HttpTransport extends StreamableHTTPClientTransport {
  override send(
    message: JSONRPCMessage,
    options?: Parameters<StreamableHTTPClientTransport["send"]>[1],
  ): Promise<void> {
    if (!("method" in message && "id" in message) || options?.onRequestStreamEnd)
      return super.send(message, options);
    const error = { code: STREAM_CUT, message: "the reply was cut off" };
    // The client ignores this if the request has had its answer.
    const onRequestStreamEnd = (): void => this.onmessage?.({ jsonrpc: "2.0", id: message.id, error });
    return super.send(message, { ...options, onRequestStreamEnd });
  }

  /** Ends the session too, or the server would keep it for as long as it runs. */
  override async close(): Promise<void> {
    if (this.sessionId)
      await Promise.race([this.terminateSession().catch(() => {}), sleep(500, undefined, { ref: false })]);
    await super.close();
  }
}
