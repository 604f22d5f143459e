import type { Request } from "./request.ts";
import type { Call, Run, Step, Thread } from "./thread.ts";
import type { Tool, ToolsetStatus } from "./tools.ts";

export interface Agent {
  name: string;
  instruction: string;
  toolsets: string[];
  /** Channel ids, or `*`. */
  channels: string[];
  dm: boolean | string[];
  mentionOnly: boolean;
  maxModelCalls: number;
}

export interface PlanContext {
  thread: Thread;
  run: Run;
  agent: Agent;
  tools: readonly Tool[];
  toolsets: ToolsetStatus[];
  signal: AbortSignal;
  /** Shows the answer so far, whole each time. */
  draft: (text: string) => void;
  /** Whether the rules would let this run's requester have the result of someone else's call. */
  mayRead: (call: Call, madeBy: Run) => Promise<boolean>;
  /**
   * A sentence, with a space before it, that says where to ask the other agents that `have` something. It names only
   * places that the requester may know of, and is empty if there are none.
   */
  whereElse: (have: (agent: Agent, tools: readonly Tool[]) => boolean) => Promise<string>;
}

/** Decides what a run does next. It never calls a tool, and may be asked twice after a crash. */
export interface Planner {
  name: string;
  accepts(request: Request, agent: Agent): boolean;
  next(context: PlanContext): Promise<Step>;
}

/** The headings of `help`, in order. */
export const COMMAND_GROUPS = [
  "Tools",
  "Results",
  "On call",
  "Watches",
  "Memory",
  "Permissions",
  "This conversation",
] as const;

/** A typed command. */
export interface Command {
  name: string;
  usage: string;
  /** A line that works as it stands. Left out, `usage` is one. */
  example?: string | ((context: PlanContext) => Promise<string | undefined> | string | undefined);
  group: (typeof COMMAND_GROUPS)[number];
  summary: string;
  /** What a model must know, besides the usage and the summary, to write the command correctly. */
  guidance?: string;
  /** Whether an agent has it. Left out, all do. */
  isFor?(agent: Agent): boolean;
  /** Whether `help` and the model name it to an agent's users. Unlike `isFor`, it still runs anywhere, as a button in App Home needs. */
  isListedFor?(agent: Agent): boolean;
  /** Tidies the words after the name, for a command that takes values or patterns. Left out, they lose all formatting and a full stop. */
  tidy?(typed: string): string;
  /** Whether the words after the name are for this command. If not, they are plain words for the model. Left out, it takes none. */
  takes?(rest: string): boolean;
  /** Whether a whole message asks for this command in plain words. `next` then gets all of it. */
  takesSentence?(text: string, agent: Agent): boolean;
  next(rest: string, context: PlanContext): Promise<Step> | Step;
}

/** Tells the requester alone why their command did nothing. */
export function privateError(text: string): Step {
  return { text, private: true, failed: true };
}

/** Changes an answer before it is posted, whichever planner wrote it. */
export interface AnswerProcessor {
  (answer: Step, context: PlanContext): Promise<Step> | Step;
  /** Changes what is shown of the answer while it is being written. */
  draft?: (text: string, agent: Agent) => string;
}
