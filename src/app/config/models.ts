import { z } from "zod";
import { isObject } from "../../core/json.ts";
import { duration, section, wholeNumber, word } from "./values.ts";

/** A model's name alone, or with its settings. */
export const model = z.preprocess(
  (value) => (isObject(value) ? value : { name: value }),
  section({
    name: z.string("Name a model, such as gemini-flash-latest.").trim().min(1),
    max_output_tokens: wholeNumber.default(16_384),
    thinking: word("low", "medium", "high", "xhigh").optional(),
    timeout: duration.prefault("2m"),
  }),
);

export type ModelConfig = z.output<typeof model>;

export const modelKeys = {
  top: { model: model.prefault("gemini-flash-latest") },
  agent: { model: model.optional() },
};
