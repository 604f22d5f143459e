import type { Circumstances } from "../../core/facts.ts";
import type { Reply } from "../../core/outlet.ts";
import { isModelsRun, type Call, type Run } from "../../core/thread.ts";
import { justificationOf } from "./justify.ts";

/** What the policy is told about a call's run. */
export function circumstancesOf(run: Run, call: Call): Circumstances {
  const others = run.steps.flatMap(({ calls }) => calls).filter((other) => other !== call);
  return {
    unasked: isModelsRun(run) ? others.filter(ranUnasked).length : undefined,
    denied: others.some(({ tool, declined }) => declined && tool === call.tool) || undefined,
    justification: justificationOf(run, call),
  };
}

/** The writes that a run made without asking, by tool and by what allowed them. */
export function unaskedWrites(run: Run): Reply["unasked"] {
  const groups = new Map<string, NonNullable<Reply["unasked"]>[number]>();
  for (const { tool, allowedBy = "", outcome } of run.steps
    .flatMap(({ calls }) => calls)
    .filter(ranUnasked)) {
    const group = groups.get(`${tool} ${allowedBy}`) ?? { tool, allowedBy, calls: 0, failed: 0 };
    group.calls++;
    if (outcome?.status === "failed") group.failed++;
    groups.set(`${tool} ${allowedBy}`, group);
  }
  return groups.size > 0 ? [...groups.values()] : undefined;
}

function ranUnasked({ allowedBy, outcome }: Call): boolean {
  return allowedBy !== undefined && outcome?.status !== "refused";
}
