import { z } from "zod";
import type { JsonObject } from "../../core/json.ts";
import { CHECK_METHOD, type Tool } from "../../core/tools.ts";
import type { Toolset } from "./toolset.ts";

/** A slow check must not delay a card for longer than this. */
const TIMEOUT_MS = 5000;

const reply = z.object({ problem: z.string().optional() });

/**
 * Asks a server that offers it why a call cannot work. The check is a method of its own, so that no server can take it
 * for the call. If there is no answer, nothing is known against the call.
 */
export async function checkCall(toolset: Toolset, tool: Tool, args: JsonObject): Promise<string | undefined> {
  const name = toolset.entryOf(tool)?.definition.name;
  if (!name || toolset.connection.problem) return undefined;
  try {
    const { client } = await toolset.connection.get();
    if (!client.getServerCapabilities()?.experimental?.[CHECK_METHOD]) return undefined;
    const request = { method: CHECK_METHOD, params: { name, arguments: args } };
    const { problem } = await client.request(request, reply, { timeout: TIMEOUT_MS });
    return problem && toolset.connection.maskTokens(problem);
  } catch {
    return undefined;
  }
}
