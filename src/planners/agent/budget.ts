import { Problem } from "../../core/errors.ts";
import type { Usage } from "../../core/model.ts";
import type { Agent } from "../../core/planner.ts";
import type { Run } from "../../core/thread.ts";
import { count } from "../../core/words.ts";
import type { Ledger } from "./ledger.ts";
import { memosOf } from "./memo.ts";

/** In tokens, input and output together. */
export interface Budget {
  perRun?: number;
  perDay?: number;
}

export function totalOf({ input, output }: Usage): number {
  return input + output;
}

/** Throws if an agent's budget for the day is spent. */
export async function checkDay(agent: string, { perDay }: Budget, ledger: Ledger): Promise<void> {
  if (perDay && totalOf(await ledger.used(agent)) >= perDay) {
    throw new Problem(
      "day_budget",
      `I have used today's budget of ${count(perDay, "token")}. It starts again at midnight UTC, or an admin can raise \`budget.per_day\`. Typed commands still work: say \`help\`.`,
    );
  }
}

/** Throws if a budget is spent. If the next model call must be the run's last, returns the limit that makes it so. */
export async function checkLimits(
  run: Run,
  agent: Agent,
  budget: Budget,
  ledger: Ledger,
): Promise<string | undefined> {
  await checkDay(agent.name, budget, ledger);
  const { perRun } = budget;
  const costs = memosOf(run).map(({ usage }) => totalOf(usage));
  const spent = costs.reduce((sum, cost) => sum + cost, 0);
  if (perRun && spent >= perRun) {
    throw new Problem(
      "run_budget",
      `I stopped at the budget of ${count(perRun, "token")} for one request. Ask me to go on, or an admin can raise \`budget.per_run\`.`,
    );
  }
  // A call costs at least what the one before it did, so this leaves no room for two more.
  if (perRun && spent + 2 * (costs.at(-1) ?? 0) > perRun) return `budget of ${count(perRun, "token")}`;
  return costs.length + 1 >= agent.maxModelCalls ? `limit of ${agent.maxModelCalls} model calls` : undefined;
}
