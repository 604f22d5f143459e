import type { z } from "zod";
import type { Step } from "../core/thread.ts";

/**
 * Returns a function that gives a step's memo, or undefined if the memo does not pass `schema`. Planners read all
 * earlier steps again for each new one, so each memo is parsed only once.
 */
export function memoReader<T>(schema: z.ZodType<T>): (step?: Pick<Step, "memo">) => T | undefined {
  const parsed = new WeakMap<object, T | undefined>();
  return ({ memo } = {}) => {
    if (typeof memo !== "object" || memo === null) return undefined;
    if (!parsed.has(memo)) parsed.set(memo, schema.safeParse(memo).data);
    return parsed.get(memo);
  };
}
