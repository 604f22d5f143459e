import { cardOf } from "../../core/approval.ts";
import { latestCalls, type Call, type Run } from "../../core/thread.ts";

/** Writes that were allowed together run one at a time, in order, because a later one may depend on an earlier one. */
function allowedWith(run: Run, call: Call): Call[] {
  const card = ({ approval }: Call): string | undefined => approval && cardOf(approval);
  return latestCalls(run).filter((other) => card(other) === card(call));
}

export function followsRunningWrite(run: Run, call: Call): boolean {
  const calls = allowedWith(run, call);
  // One that has stopped to ask a question, or is being polled, has not ended either.
  return calls.some(
    ({ write, state }, at) =>
      write && (state === "running" || (state === "paused" && at < calls.indexOf(call))),
  );
}

/** The held write that a call must follow, or else the call itself. */
export function firstHeld(run: Run, call: Call): Call {
  return allowedWith(run, call).find((other) => other.heldAt || other === call) ?? call;
}
