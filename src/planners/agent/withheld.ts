import { ownsResults } from "../../core/ownership.ts";
import type { PlanContext } from "../../core/planner.ts";
import { isModelsCall, type Call, type Run } from "../../core/thread.ts";
import { typedIn } from "../typed-words.ts";
import type { Memo } from "./memo.ts";
import { WITHHELD_SUMMARY } from "./wording.ts";

/**
 * The ids of other people's calls whose arguments and results a run's model must not be shown. Those are the calls that
 * its requester could not have made, and the later ones into which a model may have copied what they returned.
 */
export async function withheldCalls({ thread, run, toolsets, mayRead }: PlanContext): Promise<Set<string>> {
  const others = new Map<Call, { madeBy: Run; step: object }>();
  for (const madeBy of thread.runs.values()) {
    if (ownsResults(run.request, madeBy.request)) continue;
    for (const step of madeBy.steps) for (const call of step.calls) others.set(call, { madeBy, step });
  }

  const withheld = new Set<string>();
  let first: { step: object; wasTyped: ReturnType<typeof typedIn> } | undefined;
  for (const call of thread.calls.values()) {
    const { madeBy, step } = others.get(call) ?? {};
    if (!madeBy || !step) continue;
    const mayHoldCopy =
      first && first.step !== step && isModelsCall(madeBy, call) && !first.wasTyped(call.args);
    const wasSent = call.write !== undefined && call.outcome !== undefined;
    const isPersonal = toolsets.some(({ name, personal }) => personal && call.tool.startsWith(`${name}.`));
    if (!mayHoldCopy && !(wasSent && (isPersonal || !(await mayRead(call, madeBy))))) continue;
    withheld.add(call.id);
    first ??= { step, wasTyped: typedIn(thread) };
  }
  return withheld;
}

/**
 * A step that the model took for someone else, less what the thread never saw: its reasoning, its words beside calls,
 * and the arguments of withheld calls. Its summary goes too if it came `afterWithheld`.
 */
export function redacted(
  { turn, summary }: Memo,
  isWithheld: (call: number) => boolean,
  afterWithheld: boolean,
): Pick<Memo, "turn" | "summary"> {
  const calls = turn.calls.map((call, index) => (isWithheld(index) ? { ...call, args: {} } : call));
  return {
    turn: { role: "model", text: calls.length > 0 ? "" : turn.text, calls },
    summary: summary && afterWithheld ? { ...summary, text: WITHHELD_SUMMARY } : summary,
  };
}
