import type { IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import { createParser } from "eventsource-parser";
import { asText, isObject, type Json } from "../../core/json.ts";
import { ModelError, type Declaration, type Model, type ModelReply, type Prompt } from "../../core/model.ts";
import { refused, unreachable } from "../model-api/failures.ts";
import { encodedOnce, jsonBytes, jsonList } from "../model-api/json-list.ts";
import { post } from "../model-api/post.ts";
import { withIdleTimeout } from "../model-api/idle-timeout.ts";
import { ReplyBuilder, type Chunk } from "./reply-builder.ts";
import { messagesOf } from "./messages.ts";
import { OutputLimit } from "./output-limit.ts";

export interface OpenAiSettings {
  name: string;
  /** Such as `http://localhost:11434/v1`. */
  url: string;
  apiKey?: string;
  headers?: Record<string, string>;
  maxOutputTokens?: number;
  thinking?: string;
  temperature?: number;
  /** The longest silence before or within a reply, in milliseconds. */
  timeout: number;
}

const encodeTool = encodedOnce(({ name, description, schema }: Declaration) => ({
  type: "function",
  function: { name, description, parameters: schema },
}));

/** A model behind any endpoint that speaks OpenAI's chat completions. */
export class OpenAi implements Model {
  readonly name: string;
  readonly #settings: OpenAiSettings;
  readonly #url: URL;

  constructor(settings: OpenAiSettings) {
    this.name = settings.name;
    this.#settings = settings;
    this.#url = new URL(settings.url);
    const base = this.#url.pathname.replace(/(?:\/chat\/completions)?\/*$/, "");
    this.#url.pathname = `${base || "/v1"}/chat/completions`;
  }

  generate(prompt: Prompt, signal: AbortSignal, onText: (soFar: string) => void): Promise<ModelReply> {
    const { name: provider, apiKey, headers: own, timeout } = this.#settings;
    const headers = {
      "content-type": "application/json",
      ...(apiKey && { authorization: `Bearer ${apiKey}` }),
      ...own,
    };
    const body = this.#bodyOf(prompt);
    return withIdleTimeout({ provider, timeout }, signal, async (request, onActivity) => {
      try {
        const reply = await post(this.#url.href, headers, body, request);
        if (reply.statusCode !== 200) throw await this.#refusalIn(reply);
        return (await this.#read(reply, onActivity, onText)).finish(body);
      } catch (error) {
        throw error instanceof ModelError ? error : unreachable(provider, error);
      }
    });
  }

  #bodyOf({ system, turns, tools, textOnly }: Prompt): Buffer {
    const { name: model, maxOutputTokens, thinking, temperature } = this.#settings;
    // OpenAI's own newer models refuse the older name, which is the only one that many other servers know.
    const limit = /\bopenai\.(?:azure\.)?com$/.test(this.#url.hostname)
      ? "max_completion_tokens"
      : "max_tokens";
    const request = jsonBytes({
      model,
      messages: messagesOf(system, turns, model),
      stream: true,
      stream_options: { include_usage: true },
      [limit]: maxOutputTokens,
      reasoning_effort: thinking,
      temperature,
      tool_choice: textOnly && tools.length > 0 ? "none" : undefined,
    });
    if (tools.length === 0) return request;
    const declared = jsonList(tools.map(encodeTool));
    return Buffer.concat([request.subarray(0, -1), Buffer.from(',"tools":'), ...declared, Buffer.from("}")]);
  }

  async #read(
    reply: IncomingMessage,
    onActivity: () => void,
    onText: (soFar: string) => void,
  ): Promise<ReplyBuilder> {
    const builder = new ReplyBuilder(this.name);
    const limit = new OutputLimit(this.#settings.maxOutputTokens);
    let hasNewText = false;
    const parser = createParser({
      onEvent: ({ data }) => {
        // Comments only keep the connection open, so they do not count as a sign of life.
        onActivity();
        if (data.trim() === "[DONE]") return;
        const chunk = JSON.parse(data) as Chunk & { error?: { code?: Json } };
        if (chunk.error) throw this.#refusal(Number(chunk.error.code) || 502, data);
        builder.add(chunk);
        limit.add(chunk.choices?.[0]?.delta);
        hasNewText ||= Boolean(chunk.choices?.[0]?.delta?.content);
      },
    });
    for await (const piece of reply.setEncoding("utf8")) {
      parser.feed(piece as string);
      // Leaving the loop closes the connection, which is how a server is told to stop.
      if (limit.isExceeded) return builder.cutOff();
      if (hasNewText && builder.text) onText(builder.text);
      hasNewText = false;
    }
    return builder;
  }

  async #refusalIn(reply: IncomingMessage): Promise<ModelError> {
    const seconds = Number(reply.headers["retry-after"]);
    return this.#refusal(
      reply.statusCode ?? 500,
      await text(reply),
      seconds >= 0 ? seconds * 1000 : undefined,
    );
  }

  #refusal(status: number, body: string, afterMs?: number): ModelError {
    const { name: model } = this;
    if (status === 402 || body.includes("insufficient_quota")) {
      return new ModelError(
        "model_quota",
        `The account for ${model} is out of credit. An admin can top it up. Typed commands still work: say \`help\`.`,
      );
    }
    const keySetting = "the model's `api_key`";
    return refused({ provider: model, model, status, message: messageIn(body), afterMs, keySetting });
  }
}

/** Servers put the reason in `error.message`, `error`, `message` or `detail`, or send a page of text. */
function messageIn(body: string): string {
  try {
    const [said] = [JSON.parse(body) as Json].flat();
    if (!isObject(said)) return body;
    return asText(
      (isObject(said.error) ? said.error.message : said.error) ?? said.message ?? said.detail ?? said,
    );
  } catch {
    return body;
  }
}
