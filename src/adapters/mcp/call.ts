import { messageOf } from "../../core/errors.ts";
import type { JsonObject } from "../../core/json.ts";
import type { CallContext, Outcome, Tool } from "../../core/tools.ts";
import { duration } from "../../core/words.ts";
import { classify, outcomeOf } from "./outcome.ts";
import type { Toolset } from "./toolset.ts";

const ATTEMPTS = 3;

/** Progress extends a call's time-out, but not for ever. */
const LONGEST_CALL_MS = 3_600_000;

/** Calls a tool. A read is tried again after a broken connection; a write only if it provably never arrived. */
export async function callTool(
  toolset: Toolset,
  tool: Tool,
  args: JsonObject,
  context: CallContext,
): Promise<Outcome> {
  const { name, timeout } = toolset.spec;
  for (let attempt = 1; ; attempt++) {
    const connection = toolset.connection();
    const open = await connection.catch((error: unknown) => messageOf(error));
    if (typeof open === "string")
      return { status: "failed", text: `The toolset \`${name}\` is down, so nothing was sent: ${open}` };
    const definition = toolset.definitionOf(tool);
    if (!definition)
      return {
        status: "failed",
        text: `\`${tool.name}\` has just changed on its server, so nothing was sent. Ask again.`,
      };

    try {
      const params = { name: definition.name, arguments: args, _meta: metaOf(context) };
      const result = await open.client.callTool(params, {
        signal: context.signal,
        timeout,
        maxTotalTimeout: Math.max(timeout, LONGEST_CALL_MS),
        resetTimeoutOnProgress: true,
        onprogress: ({ message, progress, total }) =>
          context.onProgress?.(message ?? (total ? `${progress} of ${total}` : `${progress}`)),
        // With an output schema, the client would throw away the result of a write that strays from it.
        toolDefinition: { ...definition, outputSchema: undefined },
      });
      return outcomeOf(result);
    } catch (error) {
      const failure = classify(error);
      if (failure === "answered") return { status: "failed", text: messageOf(error) };
      const status = tool.readOnly || failure === "unsent" ? "failed" : "unknown";
      if (context.signal.aborted) return { status, text: "It was cancelled before it answered." };
      if (failure === "timeout")
        return { status, text: `\`${name}\` gave no answer in ${duration(timeout)} (its \`timeout\`).` };
      toolset.drop(connection, messageOf(error));
      if (status === "unknown" || attempt === ATTEMPTS)
        return { status, text: `The connection to \`${name}\` failed: ${messageOf(error)}.` };
    }
  }
}

function metaOf({ id, requester, approvers }: CallContext): JsonObject {
  return {
    "countersign/call_id": id,
    "countersign/requester": { ...requester },
    "countersign/approvers": approvers,
  };
}
