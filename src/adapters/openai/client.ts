import { APIConnectionError, APIError, OpenAI } from "openai";
import type { Json } from "../../core/json.ts";
import type { Model, ModelError, ModelReply } from "../../core/model.ts";
import { clientOptions, refusalOf } from "../model-api/sdk.ts";
import type { EndpointSettings } from "../model-api/settings.ts";
import { streamingModel, type Attempt } from "../model-api/streaming-model.ts";

/** OpenAI's SDK, for both of its APIs, and for other servers that speak one. */
class Client extends OpenAI {
  /** The SDK keeps only a body's `error` field, and other servers give their reason elsewhere. */
  protected override makeStatusError(
    status: number,
    body: object | undefined,
    text: string | undefined,
    headers: Headers,
  ): APIError {
    return new APIError(status, body ?? { message: text }, undefined, headers);
  }
}

/** A model whose requests `send` makes with that SDK. */
export function openAiModel(
  settings: EndpointSettings,
  send: (client: OpenAI, attempt: Attempt) => Promise<ModelReply>,
): Model {
  const client = new Client({
    ...clientOptions(settings, (path) => path.replace(/\/(?:chat\/completions|responses)$/, "") || "/v1"),
    // Left out, these would be read from the environment and sent to any server.
    adminAPIKey: null,
    organization: null,
    project: null,
  });
  return streamingModel(settings, {
    send: (attempt) => send(client, attempt),
    explain(error) {
      if (!(error instanceof APIError) || error instanceof APIConnectionError) return undefined;
      const { status, code, error: body, headers } = error as APIError;
      return status ? refusalOf(settings, status, body as Json, headers) : streamError(settings, code, body);
    },
  });
}

/** For an error that comes within a stream, whose `code` is a status or a word. */
export function streamError(settings: EndpointSettings, code: unknown, body: unknown): ModelError {
  const isOurs = /^(?:invalid_|context_length|unsupported_|image_|empty_image)/.test(String(code));
  const status = code === "rate_limit_exceeded" ? 429 : Number(code) || (isOurs ? 400 : 502);
  return refusalOf(settings, status, body as Json);
}
