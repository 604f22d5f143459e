import { hash } from "node:crypto";
import pRetry from "p-retry";
import type { Call } from "../call.ts";
import { OutcomeUnknown } from "../tool-error.ts";

/** Written on whatever a call creates, so that it can be found again. Hashed, as the id is the client's text. */
export const callMarker = (call: Call): string => `countersign-${hash("sha256", call.id).slice(0, 20)}`;

/**
 * Sends a write and, if its answer is lost, looks for its effect. Finding none proves nothing, as
 * the write may still be on its way, so the outcome then stays unknown.
 */
export async function confirmWrite<T>(
  write: () => Promise<T>,
  findEffect: () => Promise<T | undefined>,
): Promise<T> {
  try {
    return await write();
  } catch (error) {
    if (!(error instanceof OutcomeUnknown)) throw error;
    const look = async () => (await findEffect()) ?? Promise.reject(error);
    return pRetry(look, { retries: 2, minTimeout: 200 }).catch(() => Promise.reject(error));
  }
}
