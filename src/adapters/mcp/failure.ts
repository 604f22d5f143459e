import {
  InsufficientScopeError,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
} from "@modelcontextprotocol/client";
import { Problem } from "../../core/errors.ts";
import { STREAM_CUT } from "./http-transport.ts";

/**
 * `unsent`: the server provably never ran it, and a new connection may. `answered` and `unauthorised`: it said no.
 * After the others, nobody can tell whether it ran.
 */
export type Failure = "unsent" | "answered" | "unauthorised" | "timeout" | "garbled" | "lost";

const NEVER_CONNECTED = ["ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN", "UND_ERR_CONNECT_TIMEOUT"];

const BY_STATUS: Record<number, Failure> = {
  // Servers answer 404 for a session that they no longer have, and many answer 400.
  400: "unsent",
  404: "unsent",
  401: "unauthorised",
  403: "answered",
  413: "answered",
  429: "answered",
};

export function classify(error: unknown): Failure {
  if (!(error instanceof Error)) return "lost";
  if (error instanceof Problem) return "answered";
  if (error instanceof ProtocolError) return error.code === STREAM_CUT ? "lost" : "answered";
  if (error instanceof InsufficientScopeError) return "unauthorised";
  if (error instanceof SdkHttpError) return BY_STATUS[error.data.status] ?? "lost";
  if (error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout) return "timeout";
  if (error instanceof SdkError && error.code === SdkErrorCode.InvalidResult) return "garbled";
  // The SSE transport gives the status only in words.
  const status = /^Error POSTing to endpoint \(HTTP (\d+)\)/.exec(error.message)?.[1];
  if (status) return BY_STATUS[Number(status)] ?? "lost";
  const code = (error.cause as NodeJS.ErrnoException | undefined)?.code ?? "";
  return error.message === "Not connected" || NEVER_CONNECTED.includes(code) ? "unsent" : "lost";
}
