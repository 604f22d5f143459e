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
  const reply = await withRetries(call, link);
  if (reply.status === "paused" || !link.access) return reply;
  return { ...reply, text: link.access.hide(reply.text), data: mapText(reply.data, link.access.hide) };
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

    let sent = false;
    try {
      // The card may have waited for long, and a remote server need not announce its changes.
      if (remote && context.approvers.length > 0 && !context.resumed) await link.list(open);
      const entry = toolset.entryOf(tool);
      if (!entry)
        return {
          status: "failed",
          text: `\`${tool.name}\` has changed on its server, so nothing was sent. Ask again.`,
        };
      sent = true;
      return await exchange(call, entry, open);
    } catch (error) {
      if (error instanceof Challenged) throw error;
      const failure = classify(error);
      const why = clip(messageOf(error), 2000);
      if (failure === "unauthorised" && remote?.credential === "per_user") throw new Challenged();
      if (failure === "answered") return { status: "failed", text: why };
      if (failure === "unauthorised")
        return {
          status: "failed",
          text: `\`${name}\` refused the bot's credentials. Check its \`auth\`. ${why}`,
        };
      const status = tool.readOnly || !sent || failure === "unsent" ? "failed" : "unknown";
      if (context.signal.aborted) return { status, text: "It was cancelled before it answered." };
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
