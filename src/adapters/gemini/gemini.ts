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
import { DEFAULT_OUTPUT_TOKENS, type ModelSettings } from "../model-api/settings.ts";
import { streamingModel, type Attempt } from "../model-api/streaming-model.ts";
import { addPart } from "./contents.ts";
import { checkFinish, GEMINI, modelErrorOf } from "./errors.ts";
import { fetchWith, turnEncoder } from "./transport.ts";

export interface GeminiSettings extends ModelSettings {
  access: { vertexai: boolean; apiKey?: string; project?: string; location?: string };
  baseUrl?: string;
}

/** The SDK insists on contents. `fetchWith` puts the real ones in their place. */
const PLACEHOLDER = ".";

export function geminiModel(settings: GeminiSettings): Model {
  const { name, access, baseUrl } = settings;
  const client = new GoogleGenAI({
    ...access,
    httpOptions: { baseUrl },
    // Left to itself, the library that fetches tokens for Vertex AI uses an HTTP client of its own.
    ...(access.project && {
      googleAuthOptions: { clientOptions: { transporterOptions: { fetchImplementation: fetch } } },
    }),
  });
  const encodeSigned = turnEncoder(name);
  return streamingModel(settings, {
    provider: GEMINI,
    async send(attempt) {
      const { prompt, signed, signal } = attempt;
      const httpOptions = {
        fetch: fetchWith(prompt, signed ? encodeSigned : turnEncoder(undefined), signal),
      };
      const config = { ...configFor(settings, prompt), httpOptions };
      const events = await client.models.generateContentStream({
        model: name,
        contents: PLACEHOLDER,
        config,
      });
      return readReply(events, name, attempt);
    },
    explain: (error) => modelErrorOf(error, name),
  });
}

async function readReply(
  events: AsyncIterable<GenerateContentResponse>,
  model: string,
  { onActivity, onText }: Attempt,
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
  const cut = checkFinish(finish);
  const native = { model, content: parts as Json };
  return { turn: { role: "model", text, calls, native }, cut, usage };
}

function configFor(settings: GeminiSettings, { system, tools, textOnly }: Prompt): GenerateContentConfig {
  const { access, maxOutputTokens = DEFAULT_OUTPUT_TOKENS, thinking, temperature } = settings;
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
