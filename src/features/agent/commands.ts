import { addUsage, NO_USAGE, totalOf, type Usage } from "../../core/model.ts";
import type { Command } from "../../core/planner.ts";
import { count } from "../../core/words.ts";
import { budgetOf } from "./config.ts";
import { breakdown, type UsageDeps } from "./usage-breakdown.ts";
import { DAYS_KEPT } from "../../planners/agent/usage-tracker.ts";
import { RESET_MEMO, type Step } from "../../core/thread.ts";
import { memosOf } from "../../planners/agent/memo.ts";

export const newCommand: Command = {
  name: "new",
  usage: "new",
  group: "This conversation",
  summary: "starts afresh: the model is told nothing that was said here before",
  takes: (rest) => /^(?:chat|conversation|topic)?$/i.test(rest),
  next(_rest, { thread, run }) {
    const waiting = [...thread.open].filter((other) => other !== run).length;
    const still =
      waiting > 0 ? ` ${count(waiting, "earlier request")} will still be finished; \`stop\` ends that.` : "";
    return { text: `Starting afresh.${still}`, memo: RESET_MEMO, private: true };
  },
};

export function usageCommand(deps: UsageDeps): Command {
  const { usageTracker, models, settings } = deps;
  return {
    name: "usage",
    usage: "usage",
    group: "This conversation",
    summary: "shows the tokens used and by whom, the budgets, and how long approvals wait",
    takes: (rest) => /^(?:today)?\??$/i.test(rest),
    async next(_rest, context) {
      const { thread, agent } = context;
      const { name } = agent;
      const answer = (text: string): Step => ({ text, private: true, unheard: true });
      const rest = await breakdown(deps, context);
      if (!models.has(name)) return answer(rest || "No tokens were used, and no approval was decided.");
      const { perRun, perDay } = budgetOf(settings, name);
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
      return answer(`${lines.join("\n")}\n\n${rest}`.trim());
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
