import pRetry, { type Options } from "p-retry";

/** A commit's guard failed, because someone else changed what it was worked out from. */
export class Conflict extends Error {
  constructor() {
    super("Other work kept changing the same stored data. Try again.");
  }
}

/** Waits are random and grow to a quarter of a second, so that rivals spread out. It gives up after about 8 seconds. */
const PATIENCE: Options = { retries: 40, minTimeout: 1, maxTimeout: 250, randomize: true };

/** The one loop for optimistic concurrency: runs `attempt` again each time that it throws a `Conflict`. */
export function retryOnConflict<T>(attempt: (nth: number) => Promise<T>, patience = PATIENCE): Promise<T> {
  return pRetry(attempt, { ...patience, shouldRetry: ({ error }) => error instanceof Conflict });
}
