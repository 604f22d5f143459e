import type { Agent, Command, PlanContext, Planner } from "../../core/planner.ts";
import type { Request } from "../../core/request.ts";
import type { Step } from "../../core/thread.ts";
import { didYouMean } from "../../core/words.ts";
import { runCommand } from "./run-command.ts";
import { toolsCommand } from "./tools-command.ts";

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
    const help: Command = {
      name: "help",
      usage: "help",
      summary: "shows this",
      takes: (rest) => rest === "",
      next: (_rest, { agent }) => ({ text: this.#help(agent), private: true }),
    };
    this.#commands = [runCommand, toolsCommand, ...more, help];
    this.#hasModel = hasModel;
  }

  accepts({ text, attached, quoted, place }: Request, agent: Agent): boolean {
    // With no words, the question is whatever came with the message or stands above it.
    if (text === "" && (attached || quoted || (place.message && place.thread !== place.message)))
      return !this.#hasModel(agent);
    const { command, rest } = this.#parse(text);
    return command?.takes(rest) === true || this.#hearer(text, agent) !== undefined || !this.#hasModel(agent);
  }

  async next(context: PlanContext): Promise<Step> {
    const { text } = context.run.request;
    const hearer = this.#hearer(text, context.agent);
    const { word, command, rest } = this.#parse(text);
    const chosen = hearer ?? command;
    if (chosen && context.run.request.requester.kind === "client" && !FOR_CLIENTS.has(chosen.name)) {
      return { text: "Only a person can do this.", failed: true, unheard: true };
    }
    if (chosen) return chosen.next(hearer ? text : rest, context);
    const nearest = didYouMean(
      word,
      this.#commands.map(({ name }) => name),
    );
    return {
      text: `That is not a command.${nearest}\n\n${this.#help(context.agent)}`,
      private: true,
      failed: true,
    };
  }

  #hearer(text: string, agent: Agent): Command | undefined {
    return this.#commands.find((command) => command.hears?.(text, agent));
  }

  #parse(text: string): { word: string; command?: Command; rest: string } {
    // People paste commands as they see them in help and docs: as code.
    const line = text.trim().replace(/^```\s*([^]*?)\s*```$|^`([^`]*)`$/, "$1$2") || "help";
    const [first = ""] = line.split(/\s/, 1);
    const word = first.toLowerCase().replace(/[?!.:,]+$/, "");
    return {
      word,
      command: this.#commands.find(({ name }) => name === word),
      rest: line.slice(first.length).trim(),
    };
  }

  #help(agent: Agent): string {
    const opening = this.#hasModel(agent)
      ? `I am **${agent.name}**. Ask me in plain words, or type a command:`
      : `I am **${agent.name}**. No model key is set (GOOGLE_API_KEY), so I cannot answer plain words, but these commands work:`;
    const lines = this.#commands.map(({ usage, summary }) => `- \`${usage}\` ${summary}`);
    return [opening, "", ...lines, "- `stop` stops what you asked for in this thread"].join("\n");
  }
}
