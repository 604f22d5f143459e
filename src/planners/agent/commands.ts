import { addUsage, NO_USAGE, type Usage } from "../../core/model.ts";
import type { Command } from "../../core/planner.ts";
import { count } from "../../core/words.ts";
import { totalOf, type Budget } from "./budget.ts";
import { breakdown, type BreakdownDeps } from "./usage-breakdown.ts";
import { DAYS_KEPT } from "./usage-tracker.ts";
import { RESET_MEMO } from "../../core/thread.ts";
import { memosOf } from "./memo.ts";

export const newCommand: Command = {
  name: "new",
  usage: "new",
  group: "This conversation",
  summary: "starts afresh: the model is told nothing that was said here before",
  takes: (rest) => /^(?:chat|conversation|topic)?[.!]*$/i.test(rest),
  next(_rest, { thread, run }) {
    const waiting = [...thread.open].filter((other) => other !== run).length;
    const still =
      waiting > 0 ? ` ${count(waiting, "earlier request")} will still be finished; \`stop\` ends that.` : "";
    return { text: `Starting afresh.${still}`, memo: RESET_MEMO, private: true };
  },
};

/** An agent without a model has no budget. */
export function usageCommand(deps: BreakdownDeps, budgetOf: (agent: string) => Budget | undefined): Command {
  const { usageTracker } = deps;
  return {
    name: "usage",
    usage: "usage",
    group: "This conversation",
    summary: "shows the tokens used and by whom, the budgets, and how long approvals wait",
    takes: (rest) => /^(?:today)?[?.!]*$/i.test(rest),
    async next(_rest, context) {
      const {
        thread,
        agent: { name },
      } = context;
      const budget = budgetOf(name);
      const rest = await breakdown(deps, context);
      if (!budget)
        return {
          text: rest || "No tokens were used, and no approval was decided.",
          private: true,
          unheard: true,
        };
      const { perRun, perDay } = budget;
      const here = [...thread.runs.values()].flatMap(memosOf).map(({ usage }) => usage);
      const [today, month] = await Promise.all([usageTracker.used(name), usageTracker.used(name, DAYS_KEPT)]);
      const budgets = [
        `${count(perRun, "token")} a request`,
        perDay &&
          `${count(perDay, "token")} a day, with ${number(Math.max(0, perDay - totalOf(today)))} left`,
      ].filter(Boolean);
      const lines = [
        `Tokens used by **${name}**:\n`,
        `- This conversation: ${inWords(here.reduce(addUsage, NO_USAGE))}`,
        `- Today (UTC), everywhere: ${inWords(today)}`,
        `- The last ${DAYS_KEPT} days: ${inWords(month)}`,
        `- Budget: ${budgets.join("; ")}`,
      ];
      return {
        text: `${lines.join("\n")}\n\n${rest}`.trim(),
        private: true,
        unheard: true,
      };
    },
  };
}

function number(amount: number): string {
  return amount.toLocaleString("en");
}

function inWords(usage: Usage): string {
  const { input, cached, output } = usage;
  return `${number(totalOf(usage))} (${number(input)} in, of which ${number(cached)} cached; ${number(output)} out)`;
}
