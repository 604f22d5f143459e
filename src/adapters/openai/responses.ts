import type {
  Response,
  ResponseCreateParamsStreaming as Request,
} from "openai/resources/responses/responses";
import { tokensIn, type Model, type ModelReply, type Prompt } from "../../core/model.ts";
import { blocked, malformed } from "../model-api/failures.ts";
import { parseCall } from "../model-api/history.ts";
import { DEFAULT_OUTPUT_TOKENS, type EndpointSettings } from "../model-api/settings.ts";
import { openAiModel, streamError } from "./client.ts";
import { itemsOf, replayOf, textOf } from "./items.ts";

/** A model behind OpenAI's Responses API, where it can use tools while it reasons. */
export function responsesModel(settings: EndpointSettings): Model {
  const signer = `responses:${settings.name}`;
  return openAiModel(settings, async (client, { prompt, signed, signal, onActivity, onText }) => {
    const request = requestFor(settings, prompt, signed ? signer : undefined);
    let text = "";
    let ended: Response | undefined;
    for await (const event of await client.responses.create(request, { signal })) {
      onActivity();
      if (event.type === "response.output_text.delta") onText((text += event.delta));
      if (event.type === "response.completed" || event.type === "response.incomplete") ended = event.response;
      if (event.type === "error") throw streamError(settings, event.code, event);
      if (event.type === "response.failed")
        throw streamError(settings, event.response.error?.code, event.response.error);
    }
    if (!ended) throw malformed(settings.name, "broken");
    return replyOf(ended, request, settings.name, signer);
  });
}

function requestFor(settings: EndpointSettings, prompt: Prompt, signer: string | undefined): Request {
  const { name: model, maxOutputTokens = DEFAULT_OUTPUT_TOKENS, thinking, temperature } = settings;
  const { system, turns, tools, textOnly } = prompt;
  return {
    model,
    instructions: system,
    input: itemsOf(turns, signer),
    stream: true,
    store: false,
    max_output_tokens: maxOutputTokens,
    reasoning: thinking && { effort: thinking },
    temperature,
    ...(tools.length > 0 && {
      // Strict is the default, and would make every optional argument required.
      tools: tools.map(({ name, description, schema }) => ({
        type: "function",
        name,
        description,
        parameters: schema,
        strict: false,
      })),
      tool_choice: textOnly ? "none" : undefined,
    }),
  };
}

function replyOf(response: Response, request: Request, model: string, signer: string): ModelReply {
  const { status, incomplete_details: why, output, usage: used } = response;
  if (why?.reason === "content_filter") throw blocked(model, why.reason);
  const cut = status === "incomplete";
  const text = output.map(textOf).filter(Boolean).join("\n\n");
  const calls = output.flatMap((item) =>
    item.type === "function_call" && !cut ? parseCall(model, item.call_id, item.name, item.arguments) : [],
  );
  // Reasoning is refused without the item that it led to, which a cut reply may lack.
  const native = cut ? undefined : { model: signer, content: output.flatMap(replayOf) };
  const usage = {
    input: used?.input_tokens ?? tokensIn(JSON.stringify(request)),
    cached: used?.input_tokens_details?.cached_tokens ?? 0,
    output: used?.output_tokens ?? tokensIn(JSON.stringify(output)),
  };
  return { turn: { role: "model", text, calls, native }, cut, usage };
}
