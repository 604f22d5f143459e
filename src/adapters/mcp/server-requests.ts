import type {
  Client,
  ClientCapabilities,
  CreateMessageRequestParams,
  CreateMessageResult,
  ElicitRequestParams,
  ElicitResult,
} from "@modelcontextprotocol/client";
import type { JsonObject } from "../../core/json.ts";
import type { Turn } from "../../core/model.ts";
import type { CallContext, Question } from "../../core/tools.ts";
import type { OpenCalls } from "./open-calls.ts";
import type { Services, ToolsetSpec } from "./spec.ts";

export function capabilitiesOf({ elicitation, sampling }: ToolsetSpec): ClientCapabilities {
  return {
    ...(elicitation && { elicitation: { form: { applyDefaults: true }, url: {} } }),
    ...(sampling && { sampling: {} }),
  };
}

/** Answers what a server of the older protocol asks in the middle of a call. */
export function answerRequests(
  client: Client,
  calls: OpenCalls,
  spec: ToolsetSpec,
  services: Services,
): void {
  if (spec.elicitation)
    client.setRequestHandler("elicitation/create", async ({ params }, { mcpReq }) => {
      const question = questionOf(params);
      const call = await calls.asking();
      if (!call.context.ask) return { action: "decline" };
      const withdrawn = new Promise<ElicitResult>((resolve) =>
        mcpReq.signal.addEventListener("abort", () => resolve({ action: "cancel" })),
      );
      return call.waitFor(Promise.race([call.context.ask(question) as Promise<ElicitResult>, withdrawn]));
    });
  if (spec.sampling)
    client.setRequestHandler("sampling/createMessage", async ({ params }) => {
      const call = await calls.asking(({ agent }) => agent);
      return call.waitFor(sample(services, params, call.context));
    });
}

export function questionOf(params: ElicitRequestParams): Question {
  const { message } = params;
  if (params.mode !== "url") return { message, schema: params.requestedSchema as JsonObject };
  if (!/^https?:\/\//i.test(params.url)) throw new Error("Only http and https links are shown to people.");
  return { message, url: new URL(params.url).href };
}

export async function sample(
  services: Services,
  { systemPrompt = "", messages, maxTokens }: CreateMessageRequestParams,
  context: CallContext,
): Promise<CreateMessageResult> {
  if (!services.sample)
    throw new Error("This toolset may not use the model. An admin can set its `sampling`.");
  const turns = messages.map(({ role, content }): Turn => {
    const texts = [content].flat().map((block) => {
      if (block.type !== "text") throw new Error("Only text can be sent to the model.");
      return block.text;
    });
    const text = texts.join("\n");
    return role === "user" ? { role, text } : { role: "model", text, calls: [] };
  });
  const { model, text, cut } = await services.sample({ system: systemPrompt, turns, maxTokens }, context);
  const stopReason = cut ? "maxTokens" : "endTurn";
  return { model, role: "assistant", content: { type: "text", text }, stopReason };
}
