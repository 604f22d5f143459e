import { distance } from "fastest-levenshtein";
import {
  privateError,
  type Agent,
  type Command,
  type PlanContext,
  type Planner,
} from "../../core/planner.ts";
import { Problem } from "../../core/errors.ts";
import type { Request } from "../../core/request.ts";
import { REMARK, type Step } from "../../core/thread.ts";
import { didYouMean } from "../../core/words.ts";
import { readCommand, withBuiltIns } from "./commands.ts";
import { hasCommand } from "./help.ts";

/**
 * Clients may use these, as they touch only the client's own thread or pass the gate. The others show people's work
 * or act for a person.
 */
const FOR_CLIENTS = new Set([
  "run",
  "tools",
  "help",
  "new",
  "table",
  "csv",
  "sources",
  "runbook",
  "prompts",
  "prompt",
]);

/** Typed commands, which need no model. For an agent that has none, this planner takes everything. */
export class CommandPlanner implements Planner {
  readonly name = "command";
  readonly #commands: Command[];
  readonly #hasModel: (agent: Agent) => boolean;

  constructor(more: Command[], hasModel: (agent: Agent) => boolean) {
    this.#commands = withBuiltIns(more, hasModel);
    this.#hasModel = hasModel;
  }

  accepts({ text, attached, quoted, place }: Request, agent: Agent): boolean {
    // With no words, the question is whatever came with the message or stands above it.
    if (text === "" && (attached || quoted || (place.message && place.thread !== place.message)))
      return !this.#hasModel(agent);
    return readCommand(this.#commands, text, agent).isCommand || !this.#hasModel(agent);
  }

  async next(context: PlanContext): Promise<Step> {
    const { agent, run } = context;
    const { word, command, rest } = readCommand(this.#commands, run.request.text, agent);
    if (!command && run.steps.length > 0)
      throw new Problem(
        "config_changed",
        "The config no longer has the command that began this, so I stopped.",
      );
    const { followUp, text } = run.request;
    if (followUp && (text === "" || (!command && !this.#isTypo(word, rest)))) return { memo: REMARK };
    if (!command) return this.#unknown(word);
    if (run.request.requester.kind === "client" && !FOR_CLIENTS.has(command.name))
      return { text: "Only a person can do this.", failed: true, unheard: true };
    const elsewhere =
      !hasCommand(agent, command) && (await context.whereElse((other) => hasCommand(other, command)));
    if (elsewhere) return privateError(`\`${command.name}\` does not work here.${elsewhere}`);
    return command.next(rest, context);
  }

  /** Tells "alrt check" from a remark to the others in the thread, such as "on it". */
  #isTypo(word: string, rest: string): boolean {
    const isShort = word.length > 3 && !/\s/.test(rest);
    return isShort && this.#commands.some(({ name }) => distance(name, word) === 1);
  }

  #unknown(word: string): Step {
    return privateError(
      `That is not a command.${didYouMean(word, this.#commands)}\n\n` +
        "No model key is set (GOOGLE_API_KEY), so I cannot answer plain words. " +
        "`run TOOLSET.TOOL key=value …` calls a tool, and `help` lists the other commands.",
    );
  }
}
