import { failedWith, ModelError, type Model, type ModelReply, type Prompt } from "../../core/model.ts";
import { duration } from "../../core/words.ts";
import { malformed, unreachable } from "./failures.ts";
import type { ModelSettings } from "./settings.ts";

/** One request to a provider. */
export interface Attempt {
  prompt: Prompt;
  /** Whether to give the model's own replies back with their signed reasoning. */
  signed: boolean;
  signal: AbortSignal;
  /** Call it on each event, or the request is ended for its silence. */
  onActivity: () => void;
  onText: (soFar: string) => void;
}

/** What differs from one API to the next. */
interface Api {
  /** What messages call it. Left out, that is the model's name. */
  provider?: string;
  send: (attempt: Attempt) => Promise<ModelReply>;
  /** Explains an error of its SDK, unless that is a failure to connect. */
  explain: (error: unknown) => ModelError | undefined;
}

/** A model that gives a usable reply or throws a `ModelError`, and never stays silent for longer than `timeout`. */
export function streamingModel(
  { name, timeout }: ModelSettings,
  { provider = name, send, explain }: Api,
): Model {
  async function attempt({ signal, ...given }: Omit<Attempt, "onActivity">): Promise<ModelReply> {
    signal.throwIfAborted();
    const request = new AbortController();
    const abort = (): void => request.abort();
    const idle = setTimeout(abort, timeout);
    signal.addEventListener("abort", abort);
    try {
      const reply = await send({ ...given, signal: request.signal, onActivity: () => idle.refresh() });
      if (reply.cut || reply.turn.calls.length > 0 || reply.turn.text.trim() !== "") return reply;
      throw malformed(provider, "empty");
    } catch (error) {
      const silent = request.signal.aborted;
      abort();
      signal.throwIfAborted();
      if (!silent)
        throw error instanceof ModelError ? error : (explain(error) ?? unreachable(provider, error));
      const message = `${provider} was silent for ${duration(timeout)}. Ask again; if it persists, raise the model's \`timeout\`.`;
      throw new ModelError("model_timeout", message, {});
    } finally {
      clearTimeout(idle);
      signal.removeEventListener("abort", abort);
    }
  }

  return {
    name,
    generate: (prompt, signal, onText) =>
      attempt({ prompt, signal, onText, signed: true }).catch((error: unknown) => {
        // Signed reasoning can stop being accepted, as when an alias moves to another model.
        if (!failedWith(error, "model_signature")) throw error;
        return attempt({ prompt, signal, onText, signed: false });
      }),
  };
}
