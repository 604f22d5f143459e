import { Anthropic, APIConnectionError, APIError } from "@anthropic-ai/sdk";
import type { MessageCreateParamsStreaming as Request } from "@anthropic-ai/sdk/resources/messages";
import type { Json } from "../../core/json.ts";
import type { Model, Prompt } from "../../core/model.ts";
import { clientOptions, refusalOf } from "../model-api/sdk.ts";
import { DEFAULT_OUTPUT_TOKENS, type EndpointSettings } from "../model-api/settings.ts";
import { streamingModel } from "../model-api/streaming-model.ts";
import { messagesOf } from "./messages.ts";
import { ReplyBuilder } from "./reply-builder.ts";

const CACHED = { type: "ephemeral" } as const;

/** An error within a stream has a type, and no status. */
const STATUSES: Record<string, number> = {
  invalid_request_error: 400,
  billing_error: 402,
  rate_limit_error: 429,
  overloaded_error: 529,
};

/** A model behind Anthropic's Messages API. */
export function claudeModel(settings: EndpointSettings): Model {
  const options = clientOptions(settings, (path) =>
    path.replace(/\/v1(?:\/messages|\/chat\/completions)?$/, ""),
  );
  const client = new Anthropic({ ...options, streamIdleTimeout: null, openTelemetry: false });
  const signer = `anthropic:${settings.name}`;
  return streamingModel(settings, {
    async send({ prompt, signed, signal, onActivity, onText }) {
      const builder = new ReplyBuilder(settings.name);
      const request = requestFor(settings, prompt, signed ? signer : undefined);
      for await (const event of await client.messages.create(request, { signal })) {
        onActivity();
        builder.add(event);
        if (event.type === "content_block_delta" && event.delta.type === "text_delta") onText(builder.text);
      }
      return builder.finish(signer);
    },
    explain(error) {
      if (!(error instanceof APIError) || error instanceof APIConnectionError) return undefined;
      const { status, type, error: body, message, headers } = error as APIError;
      return refusalOf(settings, status ?? STATUSES[type ?? ""] ?? 502, (body as Json) ?? message, headers);
    },
  });
}

function requestFor(settings: EndpointSettings, prompt: Prompt, signer: string | undefined): Request {
  const { name: model, maxOutputTokens = DEFAULT_OUTPUT_TOKENS, thinking: effort, temperature } = settings;
  const { system, turns, tools, textOnly } = prompt;
  return {
    model,
    stream: true,
    max_tokens: maxOutputTokens,
    // The first mark caches the tools and the system prompt for every thread. The second caches this thread so far.
    system: [{ type: "text", text: system, cache_control: CACHED }],
    cache_control: CACHED,
    messages: messagesOf(turns, signer),
    // A summary of the thinking streams, so a long thought is not taken for silence.
    ...(effort && { thinking: { type: "adaptive", display: "summarized" }, output_config: { effort } }),
    ...(temperature !== undefined && { temperature }),
    ...(tools.length > 0 && {
      tools: tools.map(({ name, description, schema }) => ({
        name,
        description,
        input_schema: { ...schema, type: "object" },
      })),
      tool_choice: textOnly ? { type: "none" } : undefined,
    }),
  };
}
