import { expect, onTestFinished } from "vitest";
import { startClaude } from "../support/claude-stand-in.ts";
import { startGemini } from "../support/gemini-stand-in.ts";
import { jsonOf, type Reply } from "../support/model-server.ts";
import { startOpenAi } from "../support/openai-stand-in.ts";
import { startResponses } from "../support/responses-stand-in.ts";

/** Each provider's stand-in, playing the same kind of script. */
export const PROVIDERS = {
  async gemini(script: Reply[]) {
    const { env, requests, refusals, close } = await startGemini(() => {
      const { text = [], calls = [], end, error } = script.shift();
      if (error) return { error: { code: error.status, message: error.message } };
      if (end === "overloaded") return { error: { code: 503, message: "Overloaded" } };
      if (calls.some(({ args }) => typeof args === "string")) return { finish: "MALFORMED_FUNCTION_CALL" };
      const parts = [
        ...text.map((piece) => Promise.resolve(piece).then((words) => ({ text: words }))),
        ...calls.map((functionCall) => ({ functionCall })),
      ];
      return { parts, finish: { cut: "MAX_TOKENS", blocked: "SAFETY", broken: null }[end] };
    });
    onTestFinished(() => {
      close();
      expect(refusals).toEqual([]);
    });
    return { model: { name: "gemini-4-hydrogen" }, env, requests };
  },

  async chat(script: Reply[]) {
    const standIn = await startOpenAi(() => {
      const { text = [], calls = [], end, error } = script.shift();
      if (error) return { ...error, body: { error: { message: error.message } } };
      return {
        deltas: [
          { reasoning_details: [{ type: "reasoning.text", text: "Hm.", signature: "signed Hm." }] },
          ...text.map((piece) => Promise.resolve(piece).then((content) => ({ content }))),
          ...calls.map(({ name, args }, index) => ({
            tool_calls: [{ index, id: `c${index}`, function: { name, arguments: jsonOf(args) } }],
          })),
        ],
        error: end === "overloaded" ? { code: 503, message: "Overloaded" } : undefined,
        finish: { cut: "length", blocked: "content_filter", broken: null }[end],
        usage: { prompt_tokens: 100, completion_tokens: 20 },
      };
    });
    return { ...standIn, env: {} };
  },

  responses: startResponses,
  anthropic: startClaude,
};
