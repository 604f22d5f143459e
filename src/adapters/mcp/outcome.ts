import {
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  UnauthorizedError,
  type CallToolResult,
  type ContentBlock,
} from "@modelcontextprotocol/client";
import type { Json } from "../../core/json.ts";
import type { Outcome } from "../../core/tools.ts";

export function outcomeOf(result: CallToolResult): Outcome {
  const data = result.structuredContent as Json | undefined;
  const text = result.content.map(describe).join("\n") || (data === undefined ? "" : JSON.stringify(data));
  if (!result.isError) return { status: "done", text, data };
  return { status: result._meta?.["countersign/outcome"] === "unknown" ? "unknown" : "failed", text };
}

function describe(block: ContentBlock): string {
  switch (block.type) {
    case "text":
      return block.text;
    case "resource":
      return "text" in block.resource ? block.resource.text : `[file ${block.resource.uri}]`;
    case "resource_link":
      return `[resource ${block.name}: ${block.uri}]`;
    default:
      return `[${block.type}, ${block.mimeType}]`;
  }
}

/** `unsent`: the server provably never ran it. `answered`: it said no. `lost`: nobody can tell. */
export type Failure = "unsent" | "answered" | "timeout" | "lost";

const NEVER_CONNECTED = ["ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN", "UND_ERR_CONNECT_TIMEOUT"];

export function classify(error: unknown): Failure {
  if (error instanceof ProtocolError) return "answered";
  if (error instanceof UnauthorizedError) return "unsent";
  // Servers answer 404 for a session that they no longer have, and many answer 400.
  if (error instanceof SdkHttpError)
    return [400, 401, 403, 404].includes(error.data.status) ? "unsent" : "lost";
  if (error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout) return "timeout";
  if (!(error instanceof Error)) return "lost";
  const code = (error.cause as NodeJS.ErrnoException | undefined)?.code ?? "";
  return error.message === "Not connected" || NEVER_CONNECTED.includes(code) ? "unsent" : "lost";
}
