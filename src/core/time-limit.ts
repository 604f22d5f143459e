import { createContext, Script } from "node:vm";

/** A normal check takes microseconds, and nobody notices one pause of this length. */
const TIME_LIMIT_MS = 100;
const ATTEMPTS = 5;

const context = createContext({});
const script = new Script("work()");

/**
 * Runs a check that involves someone else's pattern, which could otherwise hold the process for minutes.
 * Gives `undefined` if it runs out of time. `work` can be ended at any point, without its `finally` blocks,
 * and can be run again, so it must not change anything that is shared.
 */
export function withTimeLimit<Result>(work: () => Result, extraMs = 0): Result | undefined {
  const timeout = TIME_LIMIT_MS + Math.ceil(extraMs);
  const before = process.cpuUsage();
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    try {
      context.work = work;
      return script.runInContext(context, { timeout }) as Result;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    } finally {
      context.work = undefined;
    }
    // The limit is by the clock, so on a busy machine it can pass before the check has had its turn.
    const { user, system } = process.cpuUsage(before);
    if ((user + system) / 1000 >= timeout * 0.8) break;
  }
  return undefined;
}
