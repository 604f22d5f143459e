import type { ChatCompletionCreateParamsStreaming as Request } from "openai/resources/chat/completions";
import type { Model, Prompt } from "../../core/model.ts";
import type { EndpointSettings } from "../model-api/settings.ts";
import { openAiModel } from "./client.ts";
import { messagesOf, signerOf } from "./messages.ts";
import { OutputLimit } from "./output-limit.ts";
import { ReplyBuilder, type Chunk } from "./reply-builder.ts";

/** A model behind any endpoint that speaks OpenAI's chat completions. */
export function chatModel(settings: EndpointSettings): Model {
  return openAiModel(settings, async (client, { prompt, signed, signal, onActivity, onText }) => {
    const request = requestFor(settings, prompt, signed ? signerOf(settings.name) : undefined);
    const builder = new ReplyBuilder(settings.name);
    const limit = new OutputLimit(settings.maxOutputTokens);
    const chunks = await client.chat.completions.create(request, { signal });
    for await (const chunk of chunks as AsyncIterable<Chunk>) {
      onActivity();
      const delta = chunk.choices?.[0]?.delta;
      builder.add(chunk);
      limit.add(delta);
      // Leaving the loop closes the connection, which is how a server is told to stop.
      if (limit.isExceeded) return builder.cutOff().finish(request);
      if (delta?.content && builder.text) onText(builder.text);
    }
    return builder.finish(request);
  });
}

function requestFor(settings: EndpointSettings, prompt: Prompt, signer: string | undefined): Request {
  const { name: model, url, maxOutputTokens, thinking, temperature } = settings;
  const { system, turns, tools, textOnly } = prompt;
  // OpenAI's own newer models refuse the older name, which is the only one that many other servers know.
  const isOpenAi = /\bopenai\.(?:azure\.)?com$/.test(new URL(url).hostname);
  return {
    model,
    messages: messagesOf(system, turns, signer),
    stream: true,
    stream_options: { include_usage: true },
    [isOpenAi ? "max_completion_tokens" : "max_tokens"]: maxOutputTokens,
    reasoning_effort: thinking,
    temperature,
    ...(tools.length > 0 && {
      tools: tools.map(({ name, description, schema: parameters }) => ({
        type: "function",
        function: { name, description, parameters },
      })),
      tool_choice: textOnly ? "none" : undefined,
    }),
  };
}
