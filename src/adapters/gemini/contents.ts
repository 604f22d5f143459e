import type { Content, Part } from "@google/genai";
import type { Media, ModelTurn, Turn } from "../../core/model.ts";

/** Stands in for the signature on a call that another model made. */
const UNSIGNED = "skip_thought_signature_validator";

/** `model`'s own replies are given back as they came. With no `model`, none are. */
export function contentOf(turn: Turn, model: string | undefined): Content {
  if (turn.role === "model") return { role: "model", parts: partsOf(turn, model) };
  if (turn.role === "user")
    return { role: "user", parts: [...(turn.media ?? []).map(inline), { text: turn.text }] };
  const parts = turn.results.map(({ call: { id, name }, ok, text, media }) => ({
    functionResponse: {
      id,
      name,
      response: ok ? { output: text } : { error: text },
      parts: media?.map(inline),
    },
  }));
  return { role: "user", parts };
}

function inline({ mimeType, base64 }: Media): { inlineData: { mimeType: string; data: string } } {
  return { inlineData: { mimeType, data: base64 } };
}

function partsOf({ native, text, calls }: ModelTurn, model: string | undefined): Part[] {
  if (native && native.model === model) return native.content as Part[];
  return [
    ...(text ? [{ text }] : []),
    ...calls.map((functionCall, index) => ({
      functionCall,
      thoughtSignature: index === 0 ? UNSIGNED : undefined,
    })),
  ];
}

/** Adds a streamed part to a reply. Plain deltas join up; whatever carries a signature stays as it came. */
export function addPart(parts: Part[], part: Part): void {
  const isPlain = (each: Part | undefined): each is { text: string } =>
    each?.text !== undefined && Object.keys(each).length === 1;
  const last = parts.at(-1);
  if (isPlain(part) && isPlain(last)) last.text += part.text;
  else if (Object.keys(part).length > 0 && !(isPlain(part) && part.text === "")) parts.push({ ...part });
}
