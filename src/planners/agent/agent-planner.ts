import type { Model, ModelCall, ModelReply } from "../../core/model.ts";
import type { Agent, PlanContext, Planner } from "../../core/planner.ts";
import type { Request } from "../../core/request.ts";
import type { Secrets } from "../../core/secrets.ts";
import type { PlannedCall, Step, Thread } from "../../core/thread.ts";
import type { ToolsetStatus } from "../../core/tools.ts";
import { clip, didYouMean } from "../../core/words.ts";
import { declare, type Declared } from "./declarations.ts";
import { generate } from "./generate.ts";
import { systemPrompt } from "./system-prompt.ts";
import { AGENT, Transcript, type Memo } from "./transcript.ts";

const SUM_UP =
  "You have reached the limit of steps for this request, and can make no more calls. Sum up what you found, what was done, and what is left.";

/** The model loop. One step is one model call; the engine makes the tool calls and asks again. */
export class AgentPlanner implements Planner {
  readonly name = AGENT;
  /** By the name of the agent. */
  readonly #models: Map<string, Model>;
  readonly #secrets: Secrets;
  readonly #transcripts = new WeakMap<Thread, Transcript>();

  constructor(models: Map<string, Model>, secrets: Secrets) {
    this.#models = models;
    this.#secrets = secrets;
  }

  accepts(_request: Request, agent: Agent): boolean {
    return this.#models.has(agent.name);
  }

  async next({ thread, run, agent, tools, toolsets, signal, draft }: PlanContext): Promise<Step> {
    const model = this.#models.get(agent.name);
    if (!model)
      return { text: "This agent has no model now. Say `help` to see what works without one.", failed: true };

    const transcript = this.#transcripts.get(thread) ?? new Transcript(thread, this.#secrets.hideOwn);
    this.#transcripts.set(thread, transcript);
    const declared = declare(tools);
    const down = toolsets.filter(({ problem }) => problem);
    const textOnly = run.steps.length + 1 >= agent.maxModelCalls;
    const aside =
      [run.steps.length === 0 && downNote(down), textOnly && SUM_UP].filter(Boolean).join("\n") || undefined;
    const prompt = {
      system: this.#secrets.hideOwn(systemPrompt(agent)),
      turns: transcript.turnsFor(run.id, aside),
      tools: declared.declarations,
      textOnly,
    };

    const reply = await generate(model, prompt, signal, draft);
    const turn = usableTurn(reply, textOnly);
    const memo: Memo = { turn, usage: reply.usage, aside };
    if (turn.calls.length > 0)
      return { text: turn.text, calls: turn.calls.map((call) => plan(call, declared)), memo };
    const notes = [
      reply.cut &&
        "The answer was cut off at the model's length limit. Ask me to go on, or for less at a time.",
      textOnly &&
        `I stopped at the limit of ${agent.maxModelCalls} model calls for one request. Ask me to go on if there is more to do.`,
      downNote(down),
    ];
    return {
      text: [reply.turn.text.trim(), ...notes.map((note) => note && `_${note}_`)]
        .filter(Boolean)
        .join("\n\n"),
      memo,
    };
  }
}

/** A reply that was cut, or that should have been words, has its calls dropped: none of them may run. */
function usableTurn({ turn, cut }: ModelReply, textOnly: boolean): ModelReply["turn"] {
  const whole = !cut && !(textOnly && turn.calls.length > 0);
  return whole ? turn : { role: "model", text: turn.text || "(no answer)", calls: [] };
}

function plan({ name, args }: ModelCall, { tools }: Declared): PlannedCall {
  const tool = tools.get(name);
  if (tool) return { tool: tool.name, args };
  return {
    tool: name,
    args,
    outcome: {
      status: "refused",
      text: `There is no tool \`${clip(name, 100)}\`.${didYouMean(name, [...tools.keys()])}`,
    },
  };
}

function downNote(down: ToolsetStatus[]): string {
  return down.length > 0
    ? `These toolsets are down, so their tools cannot be used now: ${down.map(({ name }) => name).join(", ")}.`
    : "";
}
