import { MAX_CALLS_PER_STEP } from "../../core/approval.ts";
import { messageOf, Problem } from "../../core/errors.ts";
import type { PlanContext } from "../../core/planner.ts";
import { allCalls, isAnswer, isModelsRun, latestCalls, type Run, type Step } from "../../core/thread.ts";
import { listed } from "../../core/words.ts";
import type { WorkerDeps } from "../deps.ts";
import { mayRead } from "../gate/may-read.ts";
import { beforeFirstLink, withoutMadeUpLinks } from "../origins/links.ts";
import { NO_AGENT } from "./admit.ts";
import { whereElse } from "./where-else.ts";

/** Whether a run has all that it waited for. */
export function isReady(run: Run): boolean {
  const until = run.stopped ? 0 : (run.steps.at(-1)?.until ?? 0);
  return until <= Date.now() && latestCalls(run).every((call) => call.state === "finished");
}

/** Asks a run's planner for the next step. Whatever goes wrong becomes an answer that says so. */
export async function nextStep(
  deps: WorkerDeps,
  context: Pick<PlanContext, "thread" | "run" | "signal" | "draft">,
): Promise<Step> {
  const { run } = context;
  if (run.stopped?.quiet && !writesMade(run)) return {};
  if (run.stopped) return { text: `${run.stopped.why}${writesMade(run)}` };
  try {
    const agent = [...deps.agents, NO_AGENT].find(({ name }) => name === run.agent);
    const planner = deps.planners.find(({ name }) => name === run.planner);
    if (!agent || !planner) {
      const gone = agent ? (isModelsRun(run) ? "model" : run.planner) : `agent \`${run.agent}\``;
      throw new Problem("config_changed", `The config no longer has the ${gone} that began this. Ask again.`);
    }
    const catalogue = await deps.toolbox.seenBy(run.request.requester, agent.toolsets);
    const toolsets = catalogue.status().filter(({ name }) => agent.toolsets.includes(name));
    const draft = (text: string): void =>
      context.draft(
        beforeFirstLink(
          deps.answerProcessors.reduce((shown, each) => each.draft?.(shown, agent) ?? shown, text),
        ),
      );
    const whole: PlanContext = {
      ...context,
      draft,
      agent,
      toolsets,
      tools: catalogue.list(agent.toolsets),
      mayRead: (call, madeBy) => mayRead(deps, run, call, madeBy),
      whereElse: (have) => whereElse(deps, run, have),
    };
    const { opening = [] } = run.request;
    let step: Step =
      run.steps.length === 0 && opening.length > 0 ? { calls: opening } : await planner.next(whole);
    for (const processAnswer of isAnswer(step) ? deps.answerProcessors : [])
      step = await processAnswer(step, whole);
    if (step.text && isModelsRun(run))
      step = { ...step, text: await withoutMadeUpLinks(deps, context, step.text) };
    if ((step.calls?.length ?? 0) <= MAX_CALLS_PER_STEP) return step;
    throw new Problem(
      "too_many_calls",
      `That takes over ${MAX_CALLS_PER_STEP} calls at once, so none of them ran. Ask for less at a time.`,
    );
  } catch (error) {
    const known = error instanceof Problem;
    const fields = {
      thread: context.thread.id,
      run: run.id,
      cause: known ? error.code : error instanceof Error && error.stack,
    };
    if (!context.signal.aborted) deps.logger[known ? "warn" : "error"](fields, "a run failed");
    const text = known
      ? error.message
      : `Something went wrong on my side: ${messageOf(error)}. Ask again; if it persists, an admin can find run \`${run.id}\` in the log.`;
    return { text: `${text}${writesMade(run)}`, failed: true };
  }
}

/** Names the writes that were done, so that nobody thinks that a stopped or failed run changed nothing. */
function writesMade(run: Run): string {
  const done = allCalls(run).filter((call) => call.write && call.outcome?.status === "done");
  return done.length > 0
    ? `\n\nBy then, ${listed(new Set(done.map((call) => `\`${call.tool}\``)))} had already run.`
    : "";
}

/** The tools that a run really called. */
export function toolsUsed(run: Run): string[] {
  const made = allCalls(run).filter((call) => call.write !== undefined);
  return [...new Set(made.map((call) => call.tool))];
}
