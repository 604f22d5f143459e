import { Anthropic, APIConnectionError, APIError } from "@anthropic-ai/sdk";
import type { MessageCreateParamsStreaming as Request } from "@anthropic-ai/sdk/resources/messages";
import type { Json } from "../../core/json.ts";
import type { Model, ModelError, ModelReply, Prompt } from "../../core/model.ts";
import { unreachable } from "../model-api/failures.ts";
import { retryUnsigned } from "../model-api/history.ts";
import { withIdleTimeout } from "../model-api/idle-timeout.ts";
import { clientOptions, refusalOf } from "../model-api/sdk.ts";
import type { EndpointSettings } from "../model-api/settings.ts";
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
export class Claude implements Model {
  readonly name: string;
  readonly #signer: string;
  readonly #settings: EndpointSettings;
  readonly #client: Anthropic;

  constructor(settings: EndpointSettings) {
    const { name } = settings;
    this.name = name;
    this.#signer = `anthropic:${name}`;
    this.#settings = settings;
    const options = clientOptions(settings, (path) =>
      path.replace(/\/v1(?:\/messages|\/chat\/completions)?$/, ""),
    );
    this.#client = new Anthropic({
      ...options,
      streamIdleTimeout: null,
      openTelemetry: false,
    });
  }

  generate(prompt: Prompt, signal: AbortSignal, onText: (soFar: string) => void): Promise<ModelReply> {
    const { name: provider, timeout } = this.#settings;
    return retryUnsigned((signed) =>
      withIdleTimeout({ provider, timeout }, signal, async (signal, onActivity) => {
        const builder = new ReplyBuilder(provider);
        try {
          const events = await this.#client.messages.create(this.#requestFor(prompt, signed), { signal });
          for await (const event of events) {
            onActivity();
            builder.add(event);
            if (event.type === "content_block_delta" && event.delta.type === "text_delta")
              onText(builder.text);
          }
        } catch (error) {
          throw this.#modelErrorOf(error);
        }
        return builder.finish(this.#signer);
      }),
    );
  }

  #requestFor({ system, turns, tools, textOnly }: Prompt, signed: boolean): Request {
    const { name: model, maxOutputTokens = 16_384, thinking: effort, temperature } = this.#settings;
    return {
      model,
      stream: true,
      max_tokens: maxOutputTokens,
      // The first mark caches the tools and the system prompt for every thread. The second caches this thread so far.
      system: [{ type: "text", text: system, cache_control: CACHED }],
      cache_control: CACHED,
      messages: messagesOf(turns, signed ? this.#signer : undefined),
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

  #modelErrorOf(error: unknown): ModelError {
    if (!(error instanceof APIError) || error instanceof APIConnectionError)
      return unreachable(this.name, error);
    const { status, type, error: body, message, headers } = error as APIError;
    return refusalOf(
      this.#settings,
      status ?? STATUSES[type ?? ""] ?? 502,
      (body as Json) ?? message,
      headers,
    );
  }
}
