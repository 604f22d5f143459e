import type { Logger } from "../../core/logger.ts";
import {
  failedWith,
  ModelError,
  type Declaration,
  type Model,
  type ModelReply,
  type Prompt,
  type Usage,
} from "../../core/model.ts";
import type { Tool } from "../../core/tools.ts";
import type { Declarations } from "./declarations.ts";
import { entryOf, tokensOf, withSummary, type Entry } from "./entries.ts";
import type { Summary } from "./memo.ts";
import { escapeTags } from "./prompt-tags.ts";
import { loadTurns, type Sources } from "./load-turns.ts";
import { generate } from "./generate.ts";
import { probePrompt } from "./probe.ts";
import { FILE_TOOLS } from "./thread-files.ts";
import { summarise } from "./summarise.ts";
import type { Dropped, Offered, ToolOffer } from "./tool-offer.ts";
import type { Transcript } from "./transcript.ts";

/** Enough for each kind of repair, and for the offer of tools to shrink several times. */
const MOST_ROUNDS = 8;

/** How some servers answer an image for a model that reads only text. An outage or a wrong name looks the same. */
const MAYBE_MEDIA = [404, 415, 500];

export interface StepInput extends Omit<Sources, "refused"> {
  system: string;
  entries: readonly Entry[];
  transcript: Transcript;
  declarations: Declarations;
  textOnly: boolean;
  /** In tokens. */
  summariseAfter: number;
  /** False when the request has no model call to spare for a summary. */
  maySummarise: boolean;
  signal: AbortSignal;
  draft: (text: string) => void;
  onUsage: (usage: Usage, model: string) => void;
  /** Called for each reply about the conversation, usable or not. Probes of declarations are not such replies. */
  onReply: () => void;
  logger: Logger;
}

export interface StepResult {
  reply: ModelReply;
  summary?: Summary;
  /** The keys of the files that the provider refused just now. */
  refused: string[];
  /** The provider's words about those files. */
  whyRefused?: string;
  dropped: Dropped[];
}

/**
 * Gets one step from one model. If the provider refuses the prompt, it finds the part at fault and tries again
 * without it.
 */
export class ModelStep {
  readonly #model: Model;
  readonly #offer: ToolOffer;
  readonly #input: StepInput;
  #summary: Summary | undefined;
  readonly #refused: string[] = [];
  #whyRefused: string | undefined;
  #overflowed = false;
  #suspectsMedia = false;

  constructor(model: Model, offer: ToolOffer, input: StepInput) {
    this.#model = model;
    this.#offer = offer;
    this.#input = input;
  }

  async run(): Promise<StepResult> {
    const { system, entries, transcript, declarations, textOnly, summariseAfter, draft } = this.#input;
    if (this.#input.maySummarise && tokensOf(entries) > summariseAfter) await this.#summarise(summariseAfter);
    for (let round = 1; ; round++) {
      const offered = this.#offer.choose(declarations, transcript.found);
      const tools =
        transcript.threadFiles.size > 0 ? [...offered.declarations, ...FILE_TOOLS] : offered.declarations;
      const refused = new Set([...transcript.refused, ...this.#refused]);
      const { turns, shown } = await loadTurns(this.#entries(offered), { ...this.#input, refused });
      try {
        const reply = await this.#ask({ system, turns, tools, textOnly }, draft);
        return {
          reply,
          summary: this.#summary,
          refused: this.#refused,
          whyRefused: this.#whyRefused,
          dropped: offered.dropped,
        };
      } catch (error) {
        if (round === MOST_ROUNDS || !(await this.#repair(error, offered, shown))) throw error;
      }
    }
  }

  #entries({ dropped }: Offered): readonly Entry[] {
    const entries = this.#summary ? withSummary(this.#input.entries, this.#summary) : this.#input.entries;
    if (dropped.length === 0) return entries;
    // It goes first, so that the prompt's prefix stays the same and the provider can cache it.
    const text = `You cannot use these tools, because your provider refuses them: ${escapeTags(JSON.stringify(dropped.map(({ name }) => name)))}`;
    return [entryOf({ role: "user", text }), ...entries];
  }

  /** Returns whether the next prompt will differ in a way that may help. */
  async #repair(error: unknown, offered: Offered, shown: string[]): Promise<boolean> {
    const { entries, summariseAfter, logger } = this.#input;
    const { name: model } = this.#model;
    if (!(error instanceof ModelError)) return false;
    if (error.code === "model_invalid") {
      const report = ({ name: tool }: Tool): void =>
        logger.warn({ model, tool }, "a model refuses a declaration");
      if (await this.#offer.learn(offered, (tools) => this.#probe(tools), report)) return true;
    } else if (error.code !== "model_overflow") {
      if (shown.length === 0 || !MAYBE_MEDIA.includes(error.answer?.status ?? 0)) return false;
      // The files are blamed only if words alone get through, and the files then fail once more.
      if ((await this.#probe([])) !== undefined) return false;
      if (!this.#suspectsMedia) return (this.#suspectsMedia = true);
    } else if (!this.#overflowed) {
      this.#overflowed = true;
      if (await this.#summarise(Math.min(tokensOf(entries), summariseAfter) / 2)) return true;
    }
    // A broken file, or any file for a model that reads none, would otherwise fail the thread for good.
    this.#refused.push(...shown);
    if (shown.length > 0) this.#whyRefused = error.answer?.words;
    return shown.length > 0;
  }

  async #probe(tools: Declaration[]): Promise<string | undefined> {
    try {
      await this.#ask(probePrompt(tools), undefined, () => {});
      return undefined;
    } catch (error) {
      if (failedWith(error, "model_invalid")) return error.answer?.words ?? error.message;
      if (failedWith(error, "model_flawed")) return undefined;
      throw error;
    }
  }

  /** A summary that fails is tried again at the next step. The conversation may well fit until then. */
  async #summarise(limit: number): Promise<boolean> {
    const { entries, transcript, logger } = this.#input;
    try {
      const write = async (prompt: Prompt): Promise<string> => (await this.#ask(prompt)).turn.text;
      const summary = await summarise(entries, limit, transcript.unfinished(), write);
      this.#summary = summary ?? this.#summary;
      return summary !== undefined;
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      logger.warn({ model: this.#model.name, cause: error.code }, "could not summarise a thread");
      return false;
    }
  }

  async #ask(
    prompt: Prompt,
    draft: StepInput["draft"] = () => {},
    onReply = this.#input.onReply,
  ): Promise<ModelReply> {
    const count = (usage: Usage): void => this.#input.onUsage(usage, this.#model.name);
    const reply = await generate(this.#model, prompt, this.#input.signal, draft, {
      onFlawed: onReply,
      onWasted: count,
    });
    onReply();
    count(reply.usage);
    return reply;
  }
}
