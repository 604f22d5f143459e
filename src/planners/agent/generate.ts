import { setTimeout as sleep } from "node:timers/promises";
import pRetry from "p-retry";
import {
  failedWith,
  ModelError,
  tokensIn,
  type Model,
  type ModelReply,
  type Prompt,
  type Usage,
} from "../../core/model.ts";
import { wordsOf } from "./entries.ts";

/** A person is waiting, so if a provider asks for a longer wait than this, the call fails at once. */
const LONGEST_WAIT_MS = { alone: 60_000, withFallback: 3000 };

/** The failures that come after the model has read the prompt, and so are billed. */
const BILLED = ["model_flawed", "model_blocked", "model_timeout"];

interface Listeners {
  onFlawed?: () => void;
  /** Gets an estimate for each attempt that cost tokens and gave no reply. */
  onWasted?: (usage: Usage) => void;
}

/** Calls a model, up to three times if it fails with errors that are marked as temporary. */
export function generate(
  model: Model,
  prompt: Prompt,
  signal: AbortSignal,
  draft: (text: string) => void,
  { onFlawed, onWasted }: Listeners = {},
): Promise<ModelReply> {
  async function attempt(): Promise<ModelReply> {
    let written = "";
    try {
      return await model.generate(prompt, signal, (text) => draft((written = text)));
    } catch (error) {
      if (failedWith(error, "model_flawed")) onFlawed?.();
      if (written || signal.aborted || (error instanceof ModelError && BILLED.includes(error.code)))
        onWasted?.(estimate(prompt, written));
      throw error;
    }
  }
  return pRetry(attempt, {
    retries: 2,
    // The provider may name the wait, so `shouldRetry` does the waiting.
    minTimeout: 0,
    async shouldRetry({ error, attemptNumber }) {
      if (!(error instanceof ModelError) || !error.retry) return false;
      if (model.fallback && error.code === "model_timeout") return false;
      const wait = error.retry.afterMs ?? 250 * 3 ** attemptNumber * (0.5 + Math.random() / 2);
      if (wait > LONGEST_WAIT_MS[model.fallback ? "withFallback" : "alone"]) return false;
      return sleep(wait, true, { signal });
    },
  });
}

function estimate({ system, tools, turns }: Prompt, written: string): Usage {
  const read = [system, JSON.stringify(tools), ...turns.flatMap(wordsOf)].join("");
  return { input: tokensIn(read), cached: 0, output: tokensIn(written) };
}
