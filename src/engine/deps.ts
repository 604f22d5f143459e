import type { Directory } from "../core/directory.ts";
import type { Logger } from "../core/logger.ts";
import type { Outlet } from "../core/outlet.ts";
import type { Agent, ContextProvider, AnswerProcessor, Planner } from "../core/planner.ts";
import type { Policy } from "../core/policy.ts";
import type { Secrets } from "../core/secrets.ts";
import type { Queue, Store } from "../storage/backend.ts";
import type { Toolbox } from "../core/tools.ts";
import type { Handler, Dispatcher } from "../storage/dispatcher.ts";

/** What an engine is made from. */
export interface EngineOptions {
  store: Store;
  queue: Queue;
  toolbox: Toolbox;
  directory: Directory;
  agents: Agent[];
  policy: Policy;
  secrets: Secrets;
  logger: Logger;
  /** How long an idle thread is kept, in milliseconds. */
  retention: number;
  /** How long a dead worker's threads wait before another takes them, in milliseconds. */
  lease: number;
}

export interface EngineDeps extends EngineOptions {
  mail: Dispatcher;
}

/** What a process needs besides, to do the work and not only accept it. */
export interface Extensions {
  outlet: Outlet;
  planners: Planner[];
  contextProviders: ContextProvider[];
  answerProcessors: AnswerProcessor[];
  /** By name. Each works the mailboxes that `Engine.post` sends letters to under that name. */
  desks: Record<string, Handler<never> | undefined>;
}

export type WorkerDeps = EngineDeps & Extensions;
