import type { Content, Part } from "@google/genai";
import type { ModelTurn, Turn } from "../../core/model.ts";

/** Stands in for the signature on a call that another model made. */
const UNSIGNED = "skip_thought_signature_validator";

/** `model`'s own replies are given back as they came. With no `model`, none are. */
export function contentsOf(turns: readonly Turn[], model: string | undefined): Content[] {
  return turns.flatMap((turn, index): Content[] => {
    if (turn.role === "model") return [{ role: "model", parts: partsOf(turn, model) }];
    if (turn.role === "results") {
      const parts = turn.results.map(({ call: { id, name }, ok, text }) => ({
        functionResponse: { id, name, response: ok ? { output: text } : { error: text } },
      }));
      return [{ role: "user", parts }];
    }
    // Nothing may follow function responses but the model's own turn.
    const between =
      turns[index - 1]?.role === "results" ? [{ role: "model", parts: [{ text: "Noted." }] }] : [];
    return [...between, { role: "user", parts: [{ text: turn.text }] }];
  });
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
