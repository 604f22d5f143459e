import type { StoredFile } from "../../core/files.ts";
import { digest } from "../../core/ids.ts";
import type { Logger } from "../../core/logger.ts";
import { addUsage, NO_USAGE, type ModelReply } from "../../core/model.ts";
import type { Agent, PlanContext, Planner } from "../../core/planner.ts";
import type { Request } from "../../core/request.ts";
import type { Secrets } from "../../core/secrets.ts";
import { allCalls, type Run, type Step } from "../../core/thread.ts";
import type { ToolsetStatus } from "../../core/tools.ts";
import { count, quoted } from "../../core/words.ts";
import { callsLeft, checkDay, checkRun, type Budget } from "./budget.ts";
import { declare } from "./declarations.ts";
import { tokensOf } from "./entries.ts";
import type { UsageTracker } from "./usage-tracker.ts";
import type { ModelWithFallback } from "./model-with-fallback.ts";
import { AGENT, memosOf, type Memo } from "./memo.ts";
import { planCalls } from "./plan-calls.ts";
import { ownFiles } from "./own-files.ts";
import { SEND_FILE, fileFor, type ThreadFiles } from "./thread-files.ts";
import type { BlobCache } from "./blob-cache.ts";
import { systemPrompt } from "./system-prompt.ts";
import { Transcripts } from "./transcripts.ts";

const SUM_UP =
  "You have reached the limit of steps for this request, and can make no more calls. Sum up what you found, what was done, and what is left.";

/** An agent's model and its limits. */
export interface AgentSetup {
  model: ModelWithFallback;
  budget: Budget;
  maxToolCalls: number;
  /** In tokens. */
  summariseAfter: number;
}

interface AgentPlannerDeps {
  /** By the name of the agent. */
  agents: Map<string, AgentSetup>;
  usageTracker: UsageTracker;
  blobs: BlobCache;
  secrets: Secrets;
  logger: Logger;
}

/** The model loop. One step is one model call; the engine makes the tool calls and asks again. */
export class AgentPlanner implements Planner {
  readonly name = AGENT;
  readonly #deps: AgentPlannerDeps;
  readonly #transcripts = new Transcripts();

  constructor(deps: AgentPlannerDeps) {
    this.#deps = deps;
  }

  accepts(_request: Request, agent: Agent): boolean {
    return this.#deps.agents.has(agent.name);
  }

  async next(context: PlanContext): Promise<Step> {
    const { thread, run, agent, tools, toolsets, signal, draft } = context;
    const { agents, usageTracker, blobs, secrets, logger } = this.#deps;
    const setup = agents.get(agent.name);
    if (!setup)
      return { text: "This agent has no model now. Say `help` to see what works without one.", failed: true };

    const mask = secrets.maskConfiguredSecrets;
    const transcript = await this.#transcripts.of(context, mask);
    const declarations = declare(tools, mask);
    const down = downNote(toolsets);
    await checkDay(agent.name, setup.budget, usageTracker);
    const left = callsLeft(run, agent.maxModelCalls, setup.maxToolCalls);
    const needsSummary = tokensOf(transcript.entriesFor(run.id)) > setup.summariseAfter;
    const toolLimit = `limit of ${count(setup.maxToolCalls, "tool call")}`;
    const limit = [
      checkRun(run, setup.budget) && `budget of ${count(setup.budget.perRun, "token")}`,
      left.tools === 0 && toolLimit,
      left.model <= (needsSummary ? 2 : 1) && `limit of ${count(agent.maxModelCalls, "model call")}`,
    ].find(Boolean);
    const textOnly = limit !== undefined;
    const aside =
      [memosOf(run).length === 0 && down, textOnly && SUM_UP].filter(Boolean).join("\n") || undefined;

    const { requester, place } = run.request;
    let usage = NO_USAGE;
    let replies = 0;
    const { reply, model, failedModel, summary, refused, whyRefused, dropped } = await setup.model.step({
      ...{ transcript, declarations, textOnly, blobs, mask, signal, draft, logger },
      system: mask(systemPrompt(agent)),
      entries: transcript.entriesFor(run.id, aside),
      summariseAfter: setup.summariseAfter,
      maySummarise: left.model > 1 || memosOf(run).length === 0,
      onReply: () => replies++,
      onUsage(used, model) {
        usage = addUsage(usage, used);
        usageTracker.add(agent.name, used, { model, requester, place });
      },
    });
    // Saved at once, because other processes check the same daily budget.
    if (setup.budget.perDay) await usageTracker.save();

    const turn = usableTurn(reply, textOnly);
    const memo: Memo = { turn, model, usage, aside, summary, refused: unlessEmpty(refused), whyRefused };
    if (replies > 1) memo.replies = replies;
    const made = { memo, madeBy: { model, instruction: digest(agent.instruction).slice(0, 16) } };
    // All of the calls are refused, because running only some could leave a change half made.
    if (turn.calls.length > left.tools) {
      const outcome = { status: "refused" as const, text: `These calls would pass the ${toolLimit}.` };
      const toolOf = (name: string): string => declarations.get(name)?.tool.name ?? name;
      return { ...made, calls: turn.calls.map(({ name, args }) => ({ tool: toolOf(name), args, outcome })) };
    }
    if (turn.calls.length > 0) {
      const threadFiles = ownFiles(transcript.threadFiles, thread, run);
      const { calls, found } = await planCalls(turn.calls, declarations, threadFiles, blobs);
      return { ...made, text: turn.text, calls, memo: { ...memo, found: unlessEmpty(found) } };
    }
    const refusal = [memo, ...memosOf(run)].find((each) => each.refused);
    const notes = [
      reply.cut &&
        "The answer was cut off at the model's length limit. Ask me to go on, or for less at a time.",
      limit && `I stopped at the ${limit} for one request. Ask me to go on if there is more to do.`,
      failedModel && `${failedModel} failed, so ${model} answered.`,
      refusal &&
        `The model refused the images or PDFs in this conversation, so it did not see them.${itSaid([refusal.whyRefused])}`,
      dropped.length > 0 &&
        `The model refuses the definitions of these tools, so only \`run\` can call them: ${dropped.map(({ name }) => `\`${name}\``).join(", ")}.${itSaid(dropped.map(({ why }) => why))}`,
      down,
    ];
    const text = [reply.turn.text.trim(), ...notes.map((note) => note && `_${note}_`)]
      .filter(Boolean)
      .join("\n\n");
    return { text, files: unlessEmpty(filesSent(run, transcript.threadFiles)), ...made };
  }
}

/** Drops the calls of a reply that was cut off or had to be text only, so that none of them runs. */
function usableTurn({ turn, cut }: ModelReply, textOnly: boolean): ModelReply["turn"] {
  const whole = !cut && !(textOnly && turn.calls.length > 0);
  return whole ? turn : { role: "model", text: turn.text || "(no answer)", calls: [] };
}

function filesSent(run: Run, threadFiles: ThreadFiles): StoredFile[] {
  const sent = allCalls(run)
    .filter(({ tool, outcome }) => tool === SEND_FILE && outcome?.status === "done")
    .flatMap(({ args }) => fileFor(args, threadFiles) ?? []);
  return [...new Set(sent)].map(({ name, mimeType, key, bytes }) => ({ name, mimeType, key, bytes }));
}

function downNote(toolsets: ToolsetStatus[]): string {
  const down = toolsets.filter(({ problem }) => problem).map(({ name }) => name);
  return down.length > 0
    ? `These toolsets are down, so their tools cannot be used now: ${down.join(", ")}.`
    : "";
}

function unlessEmpty<T>(list: T[]): T[] | undefined {
  return list.length > 0 ? list : undefined;
}

/** Quotes a provider as code on one line, so that its words cannot format the answer. */
function itSaid(reasons: (string | undefined)[]): string {
  const quotes = [...new Set(reasons)].flatMap((why) => (why ? quoted(why, Infinity) : []));
  return quotes.length > 0 ? ` It said: ${quotes.slice(0, 3).join(", ")}.` : "";
}
