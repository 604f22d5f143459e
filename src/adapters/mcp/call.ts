import { messageOf } from "../../core/errors.ts";
import { mapText, type JsonObject } from "../../core/json.ts";
import type { CallContext, Tool, ToolReply } from "../../core/tools.ts";
import { clip, duration } from "../../core/words.ts";
import type { Connection } from "./connect.ts";
import { exchange } from "./exchange.ts";
import { classify } from "./failure.ts";
import { Challenged, type Link } from "./link.ts";
import type { Toolset } from "./toolset.ts";

const ATTEMPTS = 3;

export interface ToolCall {
  toolset: Toolset;
  tool: Tool;
  args: JsonObject;
  context: CallContext;
}

/**
 * Calls a tool. A read is tried again after a broken connection; a write only if it provably never arrived.
 * Throws `Challenged` if a person must sign in first, and nothing else.
 */
export async function callTool(call: ToolCall, link: Link): Promise<ToolReply> {
  if (!link.access) return withRetries(call, link);
  const { hide } = link.access;
  const reply = await withRetries({ ...call, context: masking(call.context, hide) }, link);
  if (reply.status === "paused") return { ...reply, question: mapText(reply.question, hide) };
  return { ...reply, text: hide(reply.text), data: mapText(reply.data, hide) };
}

/** What a server says during a call is shown to people too. */
function masking(context: CallContext, hide: (text: string) => string): CallContext {
  const { ask, onProgress } = context;
  return {
    ...context,
    ask: ask && ((question) => ask(mapText(question, hide))),
    onProgress: (note) => onProgress?.(hide(note)),
  };
}

async function withRetries(call: ToolCall, link: Link): Promise<ToolReply> {
  const { toolset, tool, context } = call;
  const { name, timeout, remote } = toolset.spec;
  for (let attempt = 1; ; attempt++) {
    const connection = link.connection();
    let open: Connection;
    try {
      open = await connection;
    } catch (error) {
      if (error instanceof Challenged) throw error;
      const text = `The toolset \`${name}\` is down, so nothing was sent: ${messageOf(error)}`;
      return { status: "failed", text };
    }

    let rounds = 0;
    try {
      // The card may have waited for long, and a remote server need not announce its changes.
      if (remote && context.approvers.length > 0 && !context.resumed) await link.list(open);
      const entry = toolset.entryOf(tool);
      if (!entry)
        return {
          status: "failed",
          text: `\`${tool.name}\` has changed on its server, so nothing was sent. Ask again.`,
        };
      return await exchange(call, entry, open, () => rounds++);
    } catch (error) {
      if (error instanceof Challenged) throw error;
      let failure = classify(error);
      // Whatever became of this round, the one before it has run, and a new attempt would begin with that.
      if (rounds > 1 && !tool.readOnly && (failure === "unsent" || failure === "unauthorised"))
        failure = "lost";
      const why = clip(link.hide(messageOf(error)), 2000);
      if (failure === "unauthorised" && remote?.credential === "per_user") throw new Challenged();
      if (failure === "answered") return { status: "failed", text: why };
      if (failure === "unauthorised")
        return {
          status: "failed",
          text: `\`${name}\` refused the bot's credentials. Check its \`auth\`. ${why}`,
        };
      const status = tool.readOnly || rounds === 0 || failure === "unsent" ? "failed" : "unknown";
      if (context.signal.aborted) return { status, text: "It was cancelled before it answered." };
      if (failure === "broke") return { status, text: why };
      if (failure === "timeout")
        return { status, text: `\`${name}\` gave no answer in ${duration(timeout)} (its \`timeout\`).` };
      if (failure === "garbled")
        return { status, text: `\`${name}\` gave an answer that is not valid MCP: ${why}` };
      link.drop(connection, why);
      if (status === "unknown" || attempt === ATTEMPTS)
        return { status, text: `The connection to \`${name}\` failed: ${why}.` };
    }
  }
}
