import { Problem } from "../../core/errors.ts";
import { totalOf } from "../../core/model.ts";
import type { Run } from "../../core/thread.ts";
import { count } from "../../core/words.ts";
import type { UsageTracker } from "./usage-tracker.ts";
import { memosOf } from "./memo.ts";

/** In tokens, input and output together. */
export interface Budget {
  perRun: number;
  perDay?: number;
}

/** Throws if an agent's budget for the day is spent. */
export async function checkDay(agent: string, { perDay }: Budget, usageTracker: UsageTracker): Promise<void> {
  if (perDay && totalOf(await usageTracker.used(agent)) >= perDay) {
    throw new Problem(
      "day_budget",
      `I have used today's budget of ${count(perDay, "token")}. It starts again at midnight UTC, or an admin can raise \`budget.per_day\`. Typed commands still work: say \`help\`.`,
    );
  }
}

/** What is left of one request's limits on calls. */
export function callsLeft(run: Run, maxModel: number, maxTools: number): { model: number; tools: number } {
  const memos = memosOf(run);
  return {
    model: memos.reduce((left, { replies = 1 }) => left - replies, maxModel),
    tools: memos.reduce((left, { turn }) => Math.max(0, left - turn.calls.length), maxTools),
  };
}

/** Throws if a request's budget is spent. Returns whether the next model call must be its last. */
export function checkRun(run: Run, { perRun }: Budget): boolean {
  const costs = memosOf(run).map(({ usage }) => totalOf(usage));
  const spent = costs.reduce((sum, cost) => sum + cost, 0);
  if (spent >= perRun) {
    throw new Problem(
      "run_budget",
      `I stopped at the budget of ${count(perRun, "token")} for one request. Ask me to go on, or an admin can raise \`budget.per_run\`.`,
    );
  }
  // Each call costs at least as much as the one before. If two more would not fit, the next is the last.
  return spent + 2 * (costs.at(-1) ?? 0) > perRun;
}
