import type { ChatCompletionCreateParamsStreaming as Request } from "openai/resources/chat/completions";
import type { Model, ModelReply, Prompt } from "../../core/model.ts";
import { retryUnsigned } from "../model-api/history.ts";
import type { EndpointSettings } from "../model-api/settings.ts";
import { Client } from "./client.ts";
import { messagesOf, signerOf } from "./messages.ts";
import { OutputLimit } from "./output-limit.ts";
import { ReplyBuilder, type Chunk } from "./reply-builder.ts";

/** A model behind any endpoint that speaks OpenAI's chat completions. */
export class ChatCompletions implements Model {
  readonly name: string;
  readonly #settings: EndpointSettings;
  readonly #client: Client;

  constructor(settings: EndpointSettings) {
    this.name = settings.name;
    this.#settings = settings;
    this.#client = new Client(settings);
  }

  generate(prompt: Prompt, signal: AbortSignal, onText: (soFar: string) => void): Promise<ModelReply> {
    return retryUnsigned((signed) =>
      this.#client.attempt(signal, async (signal, onActivity) => {
        const request = this.#requestFor(prompt, signed);
        const builder = new ReplyBuilder(this.name);
        const limit = new OutputLimit(this.#settings.maxOutputTokens);
        const chunks = await this.#client.chat.completions.create(request, { signal });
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
      }),
    );
  }

  #requestFor({ system, turns, tools, textOnly }: Prompt, signed: boolean): Request {
    const { name: model, url, maxOutputTokens, thinking, temperature } = this.#settings;
    // OpenAI's own newer models refuse the older name, which is the only one that many other servers know.
    const isOpenAi = /\bopenai\.(?:azure\.)?com$/.test(new URL(url).hostname);
    return {
      model,
      messages: messagesOf(system, turns, signed ? signerOf(model) : undefined),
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
}
