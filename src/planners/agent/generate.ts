import { setTimeout as sleep } from "node:timers/promises";
import { failedWith, ModelError, type Model, type ModelReply, type Prompt } from "../../core/model.ts";

const ATTEMPTS = 3;

/** Someone is waiting, so a provider that asks for longer than this is reported and not waited for. */
const LONGEST_WAIT_MS = { alone: 60_000, withFallback: 3000 };

/** Asks a model, and again after the failures that it marks as passing. */
export async function generate(
  model: Model,
  prompt: Prompt,
  signal: AbortSignal,
  draft: (text: string) => void,
  onFlawed: () => void = () => {},
): Promise<ModelReply> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await model.generate(prompt, signal, draft);
    } catch (error) {
      if (failedWith(error, "model_flawed")) onFlawed();
      if (!(error instanceof ModelError) || !error.retry || attempt === ATTEMPTS) throw error;
      if (model.fallback && error.code === "model_timeout") throw error;
      const wait = error.retry.afterMs ?? 250 * 3 ** attempt * (0.5 + Math.random() / 2);
      if (wait > LONGEST_WAIT_MS[model.fallback ? "withFallback" : "alone"]) throw error;
      await sleep(wait, undefined, { signal });
    }
  }
}
