import {
  FunctionCallingConfigMode,
  GoogleGenAI,
  type GenerateContentConfig,
  type Part,
  type ThinkingLevel,
} from "@google/genai";
import type { Json, JsonObject } from "../../core/json.ts";
import { ModelError, type Model, type ModelReply, type Prompt, type Usage } from "../../core/model.ts";
import { duration } from "../../core/words.ts";
import { addPart, contentsOf } from "./contents.ts";
import { blocked, checkFinish, modelErrorOf } from "./errors.ts";

export interface GeminiSettings {
  name: string;
  access: { vertexai: boolean; apiKey?: string; project?: string; location?: string };
  baseUrl?: string;
  maxOutputTokens: number;
  thinking?: string;
  /** The longest silence before or within a reply, in milliseconds. */
  timeout: number;
}

export class Gemini implements Model {
  readonly #settings: GeminiSettings;
  readonly #client: GoogleGenAI;

  constructor(settings: GeminiSettings) {
    this.#settings = settings;
    this.#client = new GoogleGenAI({ ...settings.access, httpOptions: { baseUrl: settings.baseUrl } });
  }

  async generate(prompt: Prompt, signal: AbortSignal, onText: (soFar: string) => void): Promise<ModelReply> {
    try {
      return await this.#stream(prompt, signal, onText, this.#settings.name);
    } catch (error) {
      // An alias can move to a model that does not accept the signatures of the one before it.
      if (!(error instanceof ModelError && error.code === "model_signature")) throw error;
      return this.#stream(prompt, signal, onText, undefined);
    }
  }

  async #stream(
    prompt: Prompt,
    signal: AbortSignal,
    onText: (soFar: string) => void,
    signer: string | undefined,
  ): Promise<ModelReply> {
    const { name: model, timeout } = this.#settings;
    // The SDK has no time-out of its own for a stream that stalls, and leaves one open unless it is aborted.
    const request = new AbortController();
    const abort = (): void => request.abort();
    const idle = setTimeout(abort, timeout);
    signal.addEventListener("abort", abort);

    const parts: Part[] = [];
    let text = "";
    let finish: string | undefined;
    let usage: Usage = { input: 0, cached: 0, output: 0 };
    try {
      signal.throwIfAborted();
      const config = { ...this.#configFor(prompt), abortSignal: request.signal };
      const stream = await this.#client.models.generateContentStream({
        model,
        contents: contentsOf(prompt.turns, signer),
        config,
      });
      for await (const { candidates: [candidate] = [], promptFeedback, usageMetadata: used } of stream) {
        idle.refresh();
        if (!candidate && promptFeedback?.blockReason) throw blocked(promptFeedback.blockReason);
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
    } catch (error) {
      const silent = request.signal.aborted;
      abort();
      if (!silent) throw modelErrorOf(error, model);
      throw new ModelError(
        "model_timeout",
        `Gemini was silent for ${duration(timeout)}. Ask again; if it persists, raise the model's \`timeout\`.`,
        {},
      );
    } finally {
      clearTimeout(idle);
      signal.removeEventListener("abort", abort);
    }

    const calls = parts.flatMap(({ functionCall: call }) =>
      call ? [{ id: call.id, name: call.name ?? "", args: (call.args ?? {}) as JsonObject }] : [],
    );
    const cut = checkFinish(finish, text.trim() === "" && calls.length === 0);
    return { turn: { role: "model", text, calls, native: { model, content: parts as Json } }, cut, usage };
  }

  #configFor({ system, tools, textOnly }: Prompt): GenerateContentConfig {
    const { access, maxOutputTokens, thinking } = this.#settings;
    const functionDeclarations = tools.map(({ name, description, schema }) => ({
      name,
      description,
      parametersJsonSchema: schema,
    }));
    return {
      systemInstruction: system,
      maxOutputTokens,
      automaticContinuation: false,
      ...(!access.vertexai && { store: false }),
      ...(thinking && { thinkingConfig: { thinkingLevel: thinking.toUpperCase() as ThinkingLevel } }),
      ...(tools.length > 0 && { tools: [{ functionDeclarations }] }),
      ...(tools.length > 0 &&
        textOnly && { toolConfig: { functionCallingConfig: { mode: FunctionCallingConfigMode.NONE } } }),
    };
  }
}
