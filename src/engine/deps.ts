import type { Directory } from "../core/directory.ts";
import type { Logger } from "../core/logger.ts";
import type { Outlet } from "../core/outlet.ts";
import type { Agent, ContextProvider, AnswerProcessor, Planner } from "../core/planner.ts";
import type { Policy } from "../core/policy.ts";
import type { Secrets } from "../core/secrets.ts";
import type { Consumer, Dispatcher, Store } from "../storage/index.ts";
import type { Toolbox } from "../core/tools.ts";

/** What an engine is made from. */
export interface EngineDeps {
  store: Store;
  dispatcher: Dispatcher;
  toolbox: Toolbox;
  directory: Directory;
  agents: Agent[];
  policy: Policy;
  secrets: Secrets;
  logger: Logger;
  /** How long a dead worker's threads wait before another takes them, in milliseconds. */
  leaseMs: number;
}

/** What a worker needs, in addition to what a process that only accepts requests has. */
export interface Extensions {
  outlet: Outlet;
  planners: Planner[];
  contextProviders: ContextProvider[];
  answerProcessors: AnswerProcessor[];
  /** The features' own mailboxes. */
  consumers: Consumer[];
}

export type WorkerDeps = EngineDeps & Extensions;
