import pRetry from "p-retry";
import { messageOf } from "../../core/errors.ts";
import { mapText, type JsonObject } from "../../core/json.ts";
import type { CallContext, Tool, ToolReply } from "../../core/tools.ts";
import { clip, duration } from "../../core/words.ts";
import type { Connection } from "./connect.ts";
import { failed } from "./result.ts";
import { sendCall } from "./send-call.ts";
import { plainError } from "./error-text.ts";
import { classify } from "./failure.ts";
import { SignInRequired, type ManagedConnection } from "./managed-connection.ts";
import { isPerUser } from "./spec.ts";
import type { Toolset } from "./toolset.ts";

const RETRIES = 2;

/** The connection broke, and it is safe to send the call again on a new one. */
class Retryable extends Error {}

export interface ToolCall {
  toolset: Toolset;
  tool: Tool;
  args: JsonObject;
  context: CallContext;
}

/**
 * Calls a tool. A read is tried again after a broken connection; a write only if it provably never arrived.
 * Throws `SignInRequired` if a person must sign in first, and nothing else.
 */
export async function callTool(call: ToolCall, managed: ManagedConnection): Promise<ToolReply> {
  if (!managed.authenticator) return withRetries(call, managed);
  const { maskTokens } = managed.authenticator;
  const reply = await withRetries({ ...call, context: masking(call.context, maskTokens) }, managed);
  if (reply.status === "paused") return { ...reply, question: mapText(reply.question, maskTokens) };
  return { ...reply, text: maskTokens(reply.text), data: mapText(reply.data, maskTokens) };
}

/** A server's questions and progress notes are shown to people, so they are masked too. */
function masking(context: CallContext, maskTokens: (text: string) => string): CallContext {
  const { ask, onProgress } = context;
  return {
    ...context,
    ask: ask && ((question) => ask(mapText(question, maskTokens))),
    onProgress: (note) => onProgress?.(maskTokens(note)),
  };
}

function withRetries(call: ToolCall, managed: ManagedConnection): Promise<ToolReply> {
  const shouldRetry = ({ error }: { error: Error }): boolean => error instanceof Retryable;
  return pRetry(() => attempt(call, managed), { retries: RETRIES, minTimeout: 0, shouldRetry }).catch(
    (error: unknown) => (error instanceof Retryable ? failed(error.message) : Promise.reject(error)),
  );
}

async function attempt(call: ToolCall, managed: ManagedConnection): Promise<ToolReply> {
  const { toolset, tool, context } = call;
  const { name, timeout, remote } = toolset.spec;
  const connection = managed.get();
  let open: Connection;
  try {
    open = await connection;
  } catch (error) {
    if (error instanceof SignInRequired) throw error;
    return failed(`The toolset \`${name}\` is down, so nothing was sent: ${messageOf(error)}`);
  }

  let rounds = 0;
  try {
    // The card may have waited for long, and a remote server need not announce its changes.
    if (remote && context.approvers.length > 0 && !context.resumed) await managed.list(open);
    const entry = toolset.entryOf(tool);
    if (!entry) return failed(`\`${tool.name}\` has changed on its server, so nothing was sent. Ask again.`);
    return await sendCall(call, entry, open, () => rounds++);
  } catch (error) {
    if (error instanceof SignInRequired) throw error;
    let failure = classify(error);
    // An earlier round has already run, and a new attempt would run it again.
    if (rounds > 1 && !tool.readOnly && (failure === "unsent" || failure === "unauthorised"))
      failure = "lost";
    const why = clip(plainError(managed.maskTokens(messageOf(error))), 2000);
    if (failure === "unauthorised" && isPerUser(toolset.spec)) throw new SignInRequired();
    if (failure === "answered") return failed(why);
    if (failure === "unauthorised")
      return failed(`\`${name}\` refused the bot's credentials. Check its \`auth\`. ${why}`);
    const status = tool.readOnly || rounds === 0 || failure === "unsent" ? "failed" : "unknown";
    if (context.signal.aborted) return { status, text: "It was cancelled before it answered." };
    if (failure === "broke") return { status, text: why };
    if (failure === "timeout")
      return { status, text: `\`${name}\` gave no answer in ${duration(timeout)} (its \`timeout\`).` };
    if (failure === "garbled")
      return { status, text: `\`${name}\` gave an answer that is not valid MCP: ${why}` };
    managed.drop(connection, why);
    const text = `The connection to \`${name}\` failed: ${why}.`;
    if (status === "unknown") return { status, text };
    throw new Retryable(text);
  }
}
