import type { Circumstances } from "../../core/facts.ts";
import { allCalls, isModelsRun, type Call, type Run } from "../../core/thread.ts";
import { ranUnasked } from "../../core/unasked.ts";
import { justificationOf } from "./justify.ts";

/** What the policy is told about a call's run. */
export function circumstancesOf(run: Run, call: Call): Circumstances {
  const others = allCalls(run).filter((other) => other !== call);
  return {
    unasked: isModelsRun(run) ? others.filter(ranUnasked).length : undefined,
    denied: others.some(({ tool, declined }) => declined && tool === call.tool) || undefined,
    justification: justificationOf(run, call),
  };
}
