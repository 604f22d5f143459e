import { setTimeout as sleep } from "node:timers/promises";
import pRetry from "p-retry";
import { failedWith, ModelError, type Model, type ModelReply, type Prompt } from "../../core/model.ts";

/** A person is waiting, so if a provider asks for a longer wait than this, the call fails at once. */
const LONGEST_WAIT_MS = { alone: 60_000, withFallback: 3000 };

/** Calls a model, up to three times if it fails with errors that are marked as temporary. */
export function generate(
  model: Model,
  prompt: Prompt,
  signal: AbortSignal,
  draft: (text: string) => void,
  onFlawed: () => void = () => {},
): Promise<ModelReply> {
  return pRetry(() => model.generate(prompt, signal, draft), {
    retries: 2,
    // The provider may name the wait, so `shouldRetry` does the waiting.
    minTimeout: 0,
    onFailedAttempt({ error }) {
      if (failedWith(error, "model_flawed")) onFlawed();
    },
    async shouldRetry({ error, attemptNumber }) {
      if (!(error instanceof ModelError) || !error.retry) return false;
      if (model.fallback && error.code === "model_timeout") return false;
      const wait = error.retry.afterMs ?? 250 * 3 ** attemptNumber * (0.5 + Math.random() / 2);
      if (wait > LONGEST_WAIT_MS[model.fallback ? "withFallback" : "alone"]) return false;
      return sleep(wait, true, { signal });
    },
  });
}
