import type { McpToolbox } from "../adapters/mcp/toolbox.ts";
import type { Directory } from "../core/directory.ts";
import type { Environment } from "../core/environment.ts";
import type { Logger } from "../core/logger.ts";
import type { Model } from "../core/model.ts";
import type { Board } from "../core/outlet.ts";
import type { Agent } from "../core/planner.ts";
import type { Policy } from "../core/policy.ts";
import type { Secrets } from "../core/secrets.ts";
import type { Catalogue } from "../core/tools.ts";
import type { SlackApi } from "../doors/slack/api.ts";
import type { Engine } from "../engine/index.ts";
import type { Runbook } from "../planners/runbook/runbook.ts";
import type { Store } from "../storage/index.ts";
import type { Reject } from "./feature-config.ts";
import type { ChannelIds } from "./feature.ts";
import type { LookUp } from "./oncall/ops.ts";

interface Dependencies {
  env: Environment;
  secrets: Secrets;
  reject: Reject;
  idOf: ChannelIds;
  agents: Agent[];
  policy: Policy;
  /** The config's `admins` or, if it has none, its `approvers`. */
  admins: string[];
  runbooks: Runbook[];
  /** By the name of the agent. */
  models: ReadonlyMap<string, Model>;
  engine: Engine;
  store: Store;
  catalogue: Catalogue & Pick<McpToolbox, "prompts">;
  lookUp: LookUp;
  directory: Directory;
  board: Board;
  api: SlackApi;
  logger: Logger;
}

/** The dependencies that a feature, or a part of one, uses. The compiler keeps it to those. */
export type Uses<Name extends keyof Dependencies> = Pick<Dependencies, Name>;
