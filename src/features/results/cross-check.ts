import { Problem } from "../../core/errors.ts";
import { mapText } from "../../core/json.ts";
import {
  addUsage,
  failedWith,
  type Model,
  type ModelReply,
  type Prompt,
  tokensIn,
  type Usage,
} from "../../core/model.ts";
import type { PlanContext } from "../../core/planner.ts";
import type { Request } from "../../core/request.ts";
import {
  allCalls,
  type Call,
  isModelsRun,
  isReset,
  type Run,
  type Step,
  type Thread,
} from "../../core/thread.ts";
import { clip } from "../../core/words.ts";
import { callsLeft, checkDay, checkRun } from "../../planners/agent/budget.ts";
import { generate } from "../../planners/agent/generate.ts";
import { type Memo, memoOf } from "../../planners/agent/memo.ts";
import { dataTag } from "../../planners/agent/prompt-tags.ts";
import { UsageTracker } from "../../planners/agent/usage-tracker.ts";
import { withheldCalls } from "../../planners/agent/withheld.ts";
import type { CrossCheck, CrossChecker } from "../../present/index.ts";
import { type AgentSettings, budgetOf } from "../agent/config.ts";
import type { Uses } from "../dependencies.ts";

/** The answer is ready, and a person waits for it. */
const LONGEST_WAIT_MS = 45_000;
/** A question such as "and the costs?" takes its company and period from those before it. */
const QUESTIONS = { most: 5, longest: 4000 };

export interface CrossCheckDeps extends Uses<"models" | "store" | "secrets" | "logger"> {
  settings: AgentSettings;
}

/** The model gets no tools, and no earlier answer, since that may hold the same mistake. The last of `questions` is the one answered. */
export function promptFor({ instruction, sources, answer }: CrossCheck, questions: string[]): Prompt {
  const text = [
    ...sources.map(({ name, text }) => dataTag(name, text)),
    ...questions.map((each, at) =>
      dataTag(at < questions.length - 1 ? "an earlier question" : "the question", each),
    ),
    dataTag("the answer", answer),
  ].join("\n\n");
  return { system: instruction, turns: [{ role: "user", text }], tools: [], textOnly: true };
}

/** The runs that the model may be told of, and the present one last. */
function runsSinceReset({ thread, run }: PlanContext): Run[] {
  const others = [...thread.runs.values()].filter((each) => each !== run);
  return [...others.slice(others.findLastIndex(({ steps }) => steps.some(isReset)) + 1), run];
}

/** A request as its author last left it. One that was deleted has no words. */
function latestWords({ events }: Thread, { id, text }: Request): string {
  const revised = events.findLast((event) => event.type === "note" && event.revises?.message === id);
  if (revised?.type !== "note") return text;
  return revised.revises?.deleted ? "" : (revised.earlier?.[0]?.text ?? text);
}

async function callsShown(context: PlanContext): Promise<Call[]> {
  const withheld = await withheldCalls(context);
  return runsSinceReset(context)
    .flatMap(allCalls)
    .filter(({ id }) => !withheld.has(id));
}

/** Has the model that wrote an answer fill in its blanks, within the request's limits and budgets. */
export class CrossChecks {
  readonly #deps: CrossCheckDeps;
  readonly #usageTracker: UsageTracker;

  constructor(deps: CrossCheckDeps) {
    this.#deps = deps;
    this.#usageTracker = new UsageTracker(deps.store, deps.logger);
  }

  checkerFor(answer: Step, context: PlanContext): CrossChecker | undefined {
    const [written, primary] = [memoOf(answer), this.#deps.models.get(context.agent.name)];
    const model = [primary, primary?.fallback].find((each) => each?.name === written?.model);
    if (!written || !model) return undefined;
    return {
      callsShown: () => callsShown(context),
      ask: async (check) => {
        const memo = { ...written };
        const reply = await this.#ask(model, this.#promptFor(check, context), memo, context);
        await this.#usageTracker.save();
        const text = reply?.turn.text ?? "";
        // The last line of a reply that was cut off may be half a formula.
        return { memo, reply: reply?.cut ? text.slice(0, text.lastIndexOf("\n") + 1) : text };
      },
    };
  }

  #promptFor(check: CrossCheck, context: PlanContext): Prompt {
    const mask = this.#deps.secrets.maskConfiguredSecrets;
    const asked = runsSinceReset(context).filter(isModelsRun).slice(-QUESTIONS.most);
    const questions = asked.map(({ request }) =>
      clip(mask(latestWords(context.thread, request)), QUESTIONS.longest),
    );
    return mapText(promptFor(check, questions), mask);
  }

  /** Adds what it costs to `memo`, which is the answer's. */
  async #ask(
    model: Model,
    prompt: Prompt,
    memo: Memo,
    context: PlanContext,
  ): Promise<ModelReply | undefined> {
    const { run, agent, signal } = context;
    const patience = AbortSignal.any([signal, AbortSignal.timeout(LONGEST_WAIT_MS)]);
    const { perRun, perDay } = budgetOf(this.#deps.settings, agent.name);
    // The prompt too must fit in what is left.
    const cost = tokensIn(JSON.stringify(prompt));
    const budget = { perRun: perRun - cost, perDay: perDay && Math.max(1, perDay - cost) };
    for (const each of model.fallback ? [model, model.fallback] : [model]) {
      const countReply = (): void => void (memo.replies = (memo.replies ?? 1) + 1);
      const countUsage = (used: Usage): void => {
        memo.usage = addUsage(memo.usage, used);
        this.#usageTracker.add(agent.name, used, { ...run.request, model: each.name });
      };
      try {
        const answered = { ...run, steps: [...run.steps, { memo: { ...memo }, calls: [] }] };
        if (callsLeft(answered, agent.maxModelCalls, 0).model <= 0) break;
        checkRun(answered, budget);
        await checkDay(agent.name, budget, this.#usageTracker);
        const reply = await generate(each, prompt, patience, () => {}, {
          onFlawed: countReply,
          onWasted: countUsage,
        });
        countReply();
        countUsage(reply.usage);
        return reply;
      } catch (error) {
        signal.throwIfAborted();
        const cause = error instanceof Problem ? error.code : error instanceof Error && error.name;
        this.#deps.logger.warn({ model: each.name, run: run.id, cause }, "could not cross-check an answer");
        // A prompt that one provider's safety filters blocked is not sent to another provider.
        if (patience.aborted || failedWith(error, "model_blocked")) break;
      }
    }
    return undefined;
  }
}
