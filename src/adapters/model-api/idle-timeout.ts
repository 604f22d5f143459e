import { ModelError } from "../../core/model.ts";
import { duration } from "../../core/words.ts";

/** Runs a streaming request, and ends it on `signal`, on failure, or once `onActivity` has not been called for `timeout`. */
export async function withIdleTimeout<T>(
  { provider, timeout }: { provider: string; timeout: number },
  signal: AbortSignal,
  stream: (signal: AbortSignal, onActivity: () => void) => Promise<T>,
): Promise<T> {
  signal.throwIfAborted();
  const request = new AbortController();
  const abort = (): void => request.abort();
  const idle = setTimeout(abort, timeout);
  signal.addEventListener("abort", abort);
  try {
    return await stream(request.signal, () => idle.refresh());
  } catch (error) {
    const silent = request.signal.aborted;
    abort();
    signal.throwIfAborted();
    if (!silent) throw error;
    throw new ModelError(
      "model_timeout",
      `${provider} was silent for ${duration(timeout)}. Ask again; if it persists, raise the model's \`timeout\`.`,
      {},
    );
  } finally {
    clearTimeout(idle);
    signal.removeEventListener("abort", abort);
  }
}
