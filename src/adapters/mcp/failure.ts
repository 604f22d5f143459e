import {
  InsufficientScopeError,
  ProtocolError,
  ProtocolErrorCode,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
} from "@modelcontextprotocol/client";
import { messageOf, Problem } from "../../core/errors.ts";
import { STREAM_CUT } from "./http-transport.ts";
import { TOO_LARGE } from "./message-buffer.ts";

/**
 * `unsent`: the server provably never ran it, and a new connection may. `answered` and `unauthorised`: it refused.
 * After the others, nobody can tell whether it ran.
 */
export type Failure = "unsent" | "answered" | "unauthorised" | "broke" | "timeout" | "garbled" | "lost";

const NEVER_CONNECTED = ["ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN", "UND_ERR_CONNECT_TIMEOUT"];

/** A handler that threw halfway, a result that was not read, and a proxy that lost its server (-32000) or gave up on it (-32001). */
const SERVER_ERRORS: number[] = [ProtocolErrorCode.InternalError, TOO_LARGE, -32_000, -32_001];

const BY_STATUS: Record<number, Failure> = {
  // Servers answer 404 for a session that they no longer have.
  404: "unsent",
  401: "unauthorised",
  403: "answered",
  413: "answered",
  429: "answered",
};

export function classify(error: unknown): Failure {
  if (!(error instanceof Error)) return "lost";
  if (error instanceof Problem) return error.code === "too_large" ? "broke" : "answered";
  if (error instanceof ProtocolError) {
    if (error.code === STREAM_CUT) return "lost";
    return SERVER_ERRORS.includes(error.code) ? "broke" : "answered";
  }
  if (error instanceof InsufficientScopeError) return "unauthorised";
  if (error instanceof SdkHttpError) return byStatus(error.data.status, error.message);
  if (error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout) return "timeout";
  if (error instanceof SdkError && error.code === SdkErrorCode.InvalidResult) return "garbled";
  // The SSE transport gives the status only in its message.
  const status = /^Error POSTing to endpoint \(HTTP (\d+)\)/.exec(error.message)?.[1];
  if (status) return byStatus(Number(status), error.message);
  // A proxy that refuses a tunnel has passed nothing on.
  if (error instanceof TypeError && /Proxy response \(\d+\)/.test(messageOf(error))) return "unsent";
  const code = (error.cause as NodeJS.ErrnoException | undefined)?.code ?? "";
  return error.message === "Not connected" || NEVER_CONNECTED.includes(code) ? "unsent" : "lost";
}

/** Many servers answer 400 for a lost session too. Any other 400 may have come after the tool ran. */
function byStatus(status: number, message: string): Failure {
  if (status === 400 && /session|not initiali[sz]ed/i.test(message)) return "unsent";
  return BY_STATUS[status] ?? "lost";
}
