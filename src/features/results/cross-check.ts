import { Problem } from "../../core/errors.ts";
import { mapText } from "../../core/json.ts";
import { addUsage, type Prompt, type Usage } from "../../core/model.ts";
import type { PlanContext } from "../../core/planner.ts";
import { allCalls, type Call, isReset, type Step } from "../../core/thread.ts";
import { callsLeft, checkDay, checkRun } from "../../planners/agent/budget.ts";
import { Deletions } from "../../planners/agent/deletions.ts";
import { generate } from "../../planners/agent/generate.ts";
import { memoOf } from "../../planners/agent/memo.ts";
import { dataTag } from "../../planners/agent/prompt-tags.ts";
import { UsageTracker } from "../../planners/agent/usage-tracker.ts";
import { withheldCalls } from "../../planners/agent/withheld.ts";
import type { CrossCheck, CrossChecker } from "../../present/index.ts";
import { type AgentSettings, budgetOf } from "../agent/config.ts";
import type { Uses } from "../dependencies.ts";

/** The answer is ready, and a person waits for it. */
const LONGEST_WAIT_MS = 45_000;

export interface CrossCheckDeps extends Uses<"models" | "store" | "secrets" | "logger"> {
  settings: AgentSettings;
}

/** The model gets no tools, and nothing of the conversation but the question, since an earlier answer may hold the same mistake. */
export function promptFor({ instruction, sources, answer }: CrossCheck, question: string): Prompt {
  const parts = [
    ...sources.map(({ name, text }) => dataTag(name, text)),
    dataTag("the question", question),
    dataTag("the answer", answer),
  ];
  return {
    system: instruction,
    turns: [{ role: "user", text: parts.join("\n\n") }],
    tools: [],
    textOnly: true,
  };
}

/** The calls that the model which wrote the answer could be told of. */
async function callsShown(context: PlanContext): Promise<Call[]> {
  const runs = [...context.thread.runs.values()];
  const since = runs.slice(runs.findLastIndex(({ steps }) => steps.some(isReset)) + 1);
  const withheld = await withheldCalls(context);
  return [...since, context.run].flatMap(allCalls).filter(({ id }) => !withheld.has(id));
}

/** Has the model that wrote an answer fill in its blanks, within the request's limits and budgets. */
export function crossCheckers({
  models,
  settings,
  store,
  secrets,
  logger,
}: CrossCheckDeps): (answer: Step, context: PlanContext) => CrossChecker | undefined {
  const usageTracker = new UsageTracker(store, logger);
  return (answer, context) => {
    const { thread, run, agent, signal } = context;
    const [written, primary] = [memoOf(answer), models.get(agent.name)];
    const model = [primary, primary?.fallback].find((each) => each?.name === written?.model);
    if (!written || !model) return undefined;

    const ask: CrossChecker["ask"] = async (check) => {
      const memo = { ...written };
      const countReply = (): void => void (memo.replies = (memo.replies ?? 1) + 1);
      const countUsage = (used: Usage): void => {
        memo.usage = addUsage(memo.usage, used);
        usageTracker.add(agent.name, used, { ...run.request, model: model.name });
      };
      try {
        const answered = { ...run, steps: [...run.steps, { ...answer, calls: [] }] };
        if (callsLeft(answered, agent.maxModelCalls, 0).model <= 0) return { memo };
        const budget = budgetOf(settings, agent.name);
        checkRun(answered, budget);
        await checkDay(agent.name, budget, usageTracker);
        const question = new Deletions(thread).textOf(run.request);
        const prompt = mapText(promptFor(check, question), secrets.maskConfiguredSecrets);
        const patience = AbortSignal.any([signal, AbortSignal.timeout(LONGEST_WAIT_MS)]);
        const listeners = { onFlawed: countReply, onWasted: countUsage };
        const { turn, usage } = await generate(model, prompt, patience, () => {}, listeners);
        countReply();
        countUsage(usage);
        return { memo, reply: turn.text };
      } catch (error) {
        signal.throwIfAborted();
        const cause = error instanceof Problem ? error.code : error instanceof Error && error.name;
        logger.warn({ model: model.name, run: run.id, cause }, "could not cross-check an answer's figures");
        return { memo };
      } finally {
        await usageTracker.save();
      }
    };
    return { callsShown: () => callsShown(context), ask };
  };
}
