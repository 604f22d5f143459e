import type { Remark, Request } from "./request.ts";
import type { Run, Step, Thread } from "./thread.ts";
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
}

/** Decides what a run does next. It never calls a tool, and may be asked twice after a crash. */
export interface Planner {
  name: string;
  accepts(request: Request, agent: Agent): boolean;
  next(context: PlanContext): Promise<Step>;
}

/** A typed command. */
export interface Command {
  name: string;
  usage: string;
  summary: string;
  /** Whether the words after the name are for this command. If not, they are plain words for the model. */
  takes(rest: string): boolean;
  /** Whether a whole message asks for this command in plain words. `next` then gets all of it. */
  hears?(text: string, agent: Agent): boolean;
  next(rest: string, context: PlanContext): Promise<Step> | Step;
}

/** Tells a run what it should know besides its request, such as what has been remembered. */
export type ContextProvider = (
  request: Request,
  context: { agent: Agent; thread: Thread },
) => Promise<Remark[]>;

/** Changes an answer before it is posted, whichever planner wrote it. */
export interface AnswerProcessor {
  (answer: Step, context: PlanContext): Promise<Step> | Step;
  /** Changes what is shown of the answer while it is being written. */
  draft?: (text: string, agent: Agent) => string;
}
