import { APIConnectionError, APIError, OpenAI } from "openai";
import type { Json } from "../../core/json.ts";
import { ModelError, type ModelReply } from "../../core/model.ts";
import { unreachable } from "../model-api/failures.ts";
import { withIdleTimeout } from "../model-api/idle-timeout.ts";
import { clientOptions, refusalOf } from "../model-api/sdk.ts";
import type { EndpointSettings } from "../model-api/settings.ts";

/** OpenAI's SDK, for both of its APIs, and for other servers that speak one. */
export class Client extends OpenAI {
  readonly #settings: EndpointSettings;

  constructor(settings: EndpointSettings) {
    const options = clientOptions(
      settings,
      (path) => path.replace(/\/(?:chat\/completions|responses)$/, "") || "/v1",
    );
    super({
      ...options,
      // Left out, these would be read from the environment and sent to any server.
      adminAPIKey: null,
      organization: null,
      project: null,
    });
    this.#settings = settings;
  }

  /** Runs a streaming request, and turns whatever goes wrong into a `ModelError`. */
  attempt(
    signal: AbortSignal,
    stream: (signal: AbortSignal, onActivity: () => void) => Promise<ModelReply>,
  ): Promise<ModelReply> {
    const { name: provider, timeout } = this.#settings;
    return withIdleTimeout({ provider, timeout }, signal, (request, onActivity) =>
      stream(request, onActivity).catch((error: unknown) => {
        if (error instanceof ModelError) throw error;
        if (!(error instanceof APIError) || error instanceof APIConnectionError)
          throw unreachable(provider, error);
        const { status, code, error: body, headers } = error as APIError;
        throw status ? refusalOf(this.#settings, status, body as Json, headers) : this.failure(code, body);
      }),
    );
  }

  /** For an error that comes within a stream, whose `code` is a status or a word. */
  failure(code: string | null | undefined, body: unknown): ModelError {
    const isOurs = /^(?:invalid_|context_length|unsupported_|image_|empty_image)/.test(String(code));
    const status = code === "rate_limit_exceeded" ? 429 : Number(code) || (isOurs ? 400 : 502);
    return refusalOf(this.#settings, status, body as Json);
  }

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
