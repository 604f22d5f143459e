import type { Call, Run } from "../../core/thread.ts";
import { policyFor } from "../rules/decide.ts";
import { judge, proposalOf, type JudgeDeps } from "./judge.ts";

/**
 * Whether a run's requester may have the result of someone else's call: a read that they could make without asking,
 * or a write that is not forbidden to them. It reads no total or preview, so a rule that needs one counts against them.
 */
export async function mayRead(deps: JudgeDeps, reader: Run, call: Call, madeBy: Run): Promise<boolean> {
  if (reader.agent === madeBy.agent && policyFor(deps.policy, call.tool).rules.length === 0) return true;
  const judged = await judge({ ...deps, store: undefined }, proposalOf(reader, { ...call, editors: [] }));
  return !("refusal" in judged) && (call.write === true || judged.verdict.decision === "allow");
}
