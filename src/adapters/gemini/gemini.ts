import {
  FunctionCallingConfigMode,
  GoogleGenAI,
  type GenerateContentConfig,
  type GenerateContentResponse,
  type Part,
  type ThinkingLevel,
} from "@google/genai";
import type { Json, JsonObject } from "../../core/json.ts";
import { NO_USAGE, type Model, type ModelReply, type Prompt } from "../../core/model.ts";
import { blocked } from "../model-api/failures.ts";
import { retryUnsigned } from "../model-api/history.ts";
import { withIdleTimeout } from "../model-api/idle-timeout.ts";
import type { ModelSettings } from "../model-api/settings.ts";
import { addPart } from "./contents.ts";
import { checkFinish, GEMINI, modelErrorOf } from "./errors.ts";
import { fetchWith, turnEncoder, type TurnEncoder } from "./transport.ts";

export interface GeminiSettings extends ModelSettings {
  access: { vertexai: boolean; apiKey?: string; project?: string; location?: string };
  baseUrl?: string;
}

/** The SDK insists on contents. `fetchWith` puts the real ones in their place. */
const PLACEHOLDER = ".";

export class Gemini implements Model {
  readonly name: string;
  readonly #settings: GeminiSettings;
  readonly #client: GoogleGenAI;
  readonly #encodeTurn: TurnEncoder;

  constructor(settings: GeminiSettings) {
    this.name = settings.name;
    this.#settings = settings;
    this.#client = new GoogleGenAI({
      ...settings.access,
      httpOptions: { baseUrl: settings.baseUrl },
      // Left to itself, the library that fetches tokens for Vertex AI uses an HTTP client of its own.
      ...(settings.access.project && {
        googleAuthOptions: { clientOptions: { transporterOptions: { fetchImplementation: fetch } } },
      }),
    });
    this.#encodeTurn = turnEncoder(settings.name);
  }

  generate(prompt: Prompt, signal: AbortSignal, onText: (soFar: string) => void): Promise<ModelReply> {
    const attempt = (encodeTurn: TurnEncoder): Promise<ModelReply> =>
      withIdleTimeout(
        { provider: GEMINI, timeout: this.#settings.timeout },
        signal,
        async (request, onActivity) => {
          const config = {
            ...this.#configFor(prompt),
            httpOptions: { fetch: fetchWith(prompt, encodeTurn, request) },
          };
          try {
            const events = await this.#client.models.generateContentStream({
              model: this.name,
              contents: PLACEHOLDER,
              config,
            });
            return await this.#read(events, onActivity, onText);
          } catch (error) {
            throw modelErrorOf(error, this.name);
          }
        },
      );
    return retryUnsigned((signed) => attempt(signed ? this.#encodeTurn : turnEncoder(undefined)));
  }

  async #read(
    events: AsyncIterable<GenerateContentResponse>,
    onActivity: () => void,
    onText: (soFar: string) => void,
  ): Promise<ModelReply> {
    const parts: Part[] = [];
    let text = "";
    let finish: string | undefined;
    let usage = NO_USAGE;
    for await (const { candidates: [candidate] = [], promptFeedback, usageMetadata: used } of events) {
      onActivity();
      if (!candidate && promptFeedback?.blockReason) throw blocked(GEMINI, promptFeedback.blockReason);
      for (const part of candidate?.content?.parts ?? []) {
        addPart(parts, part);
        if (part.text && !part.thought) onText((text += part.text));
      }
      finish = candidate?.finishReason ?? finish;
      if (used) {
        const output = (used.candidatesTokenCount ?? 0) + (used.thoughtsTokenCount ?? 0);
        usage = { input: used.promptTokenCount ?? 0, cached: used.cachedContentTokenCount ?? 0, output };
      }
    }

    const calls = parts.flatMap(({ functionCall: call }) =>
      call ? [{ id: call.id, name: call.name ?? "", args: (call.args ?? {}) as JsonObject }] : [],
    );
    const cut = checkFinish(finish, text.trim() === "" && calls.length === 0);
    const native = { model: this.name, content: parts as Json };
    return { turn: { role: "model", text, calls, native }, cut, usage };
  }

  #configFor({ system, tools, textOnly }: Prompt): GenerateContentConfig {
    const { access, maxOutputTokens = 16_384, thinking, temperature } = this.#settings;
    return {
      systemInstruction: system,
      maxOutputTokens,
      temperature,
      automaticContinuation: false,
      ...(!access.vertexai && { store: false }),
      ...(thinking && { thinkingConfig: { thinkingLevel: thinking.toUpperCase() as ThinkingLevel } }),
      ...(tools.length > 0 &&
        textOnly && { toolConfig: { functionCallingConfig: { mode: FunctionCallingConfigMode.NONE } } }),
    };
  }
}
