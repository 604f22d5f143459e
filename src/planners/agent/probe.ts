import type { Declaration, Prompt } from "../../core/model.ts";

/** A provider that refuses this one refuses tools as such, and no declaration is to blame. */
export const TRIVIAL_TOOL: Declaration = {
  name: "echo",
  description: "Repeats a word.",
  schema: { type: "object", properties: { word: { type: "string" } }, required: ["word"] },
};

/** A prompt that holds nothing to refuse but these declarations. */
export function probePrompt(tools: Declaration[]): Prompt {
  return {
    system: "Answer in one word.",
    turns: [{ role: "user", text: "Say OK." }],
    tools,
    textOnly: false,
  };
}
