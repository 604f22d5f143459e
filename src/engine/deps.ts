import type { Directory } from "../core/directory.ts";
import type { Logger } from "../core/logger.ts";
import type { Outlet } from "../core/outlet.ts";
import type { Agent, AnswerProcessor, Planner } from "../core/planner.ts";
import type { Policy } from "../core/policy.ts";
import type { Remark, Request } from "../core/request.ts";
import type { Secrets } from "../core/secrets.ts";
import type { Thread } from "../core/thread.ts";
import type { Toolbox } from "../core/tools.ts";
import type { Consumer, Dispatcher, Preloaded, RecordRef, Store } from "../storage/index.ts";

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

/** Tells a run what it should know besides its request, such as what has been remembered. */
export interface ContextProvider {
  (request: Request, context: { thread: Thread; preloaded?: Preloaded }): Promise<Remark[]>;
  /** The records that it will read. They may then come in `preloaded`, which saves a trip to Redis. */
  reads?: (request: Request) => Pick<RecordRef<unknown>, "address">[];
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
