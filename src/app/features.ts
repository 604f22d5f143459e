import type { McpToolbox } from "../adapters/mcp/toolbox.ts";
import type { RedisConnection } from "../adapters/redis/connect.ts";
import type { Directory } from "../core/directory.ts";
import type { Logger } from "../core/logger.ts";
import type { Model } from "../core/model.ts";
import type { Board } from "../core/outlet.ts";
import type { Agent, Command } from "../core/planner.ts";
import type { Secrets } from "../core/secrets.ts";
import type { Store } from "../storage/index.ts";
import type { SlackApi } from "../doors/slack/api.ts";
import type { Door } from "../doors/slack/door.ts";
import type { Workspace } from "../doors/slack/workspace.ts";
import type { Extensions, Engine } from "../engine/index.ts";
import type { Config } from "./config/load.ts";
import { addAgent } from "./features/agent.ts";
import { addConnections } from "./features/connections.ts";
import { addMemory } from "./features/memory.ts";
import { addOnCall } from "./features/oncall.ts";
import { addFinance } from "./features/finance.ts";
import { addClients } from "./features/clients.ts";
import { addTelemetry } from "./features/telemetry.ts";
import type { Routes } from "./http.ts";
import type { ChannelIds } from "./policy.ts";

/** Where a feature plugs in. */
export interface Hooks extends Omit<Extensions, "outlet">, Pick<Door, "appPostListeners" | "homeSections"> {
  commands: Command[];
  routes: Routes;
  /** Groups of people that are not Slack's own, by name. */
  groups: Map<string, (options: { fresh: boolean }) => Promise<string[]>>;
  /** Each starts background work on a process that does work, and returns what stops it. */
  workers: (() => Promise<() => Promise<void>>)[];
}

/** What a feature is made from. */
export interface Wiring {
  config: Config;
  hooks: Hooks;
  engine: Engine;
  redis: RedisConnection;
  store: Store;
  toolbox: McpToolbox;
  /** By the name of the agent. */
  models: Map<string, Model>;
  agents: Agent[];
  directory: Directory;
  board: Board;
  api: SlackApi;
  workspace: Workspace;
  idOf: ChannelIds;
  secrets: Secrets;
  logger: Logger;
  retention: number;
  /** Whether `dev` or `chat` started the bot. */
  playground: boolean;
  /** Runs at shutdown in every role, after the work has been handed over. */
  onStop: (close: () => Promise<void>) => void;
}

/** Each loads its own code only if the config uses it. */
const FEATURES: ((wiring: Wiring) => Promise<void> | void)[] = [
  addTelemetry,
  addConnections,
  addMemory,
  addOnCall,
  addFinance,
  addClients,
  addAgent,
];

export async function addFeatures(wiring: Wiring): Promise<void> {
  for (const add of FEATURES) await add(wiring);
}

export function emptyHooks(): Hooks {
  return {
    commands: [],
    planners: [],
    contextProviders: [],
    answerProcessors: [],
    consumers: [],
    appPostListeners: [],
    homeSections: [],
    routes: {},
    groups: new Map(),
    workers: [],
  };
}

export function withGroups(slack: Directory, groups: Hooks["groups"]): Directory {
  return {
    person: (id, options) => slack.person(id, options),
    members: (group, options = { fresh: false }) =>
      groups.get(group)?.(options) ?? slack.members(group, options),
    channel: (id) => slack.channel(id),
    channelMembers: (id, options) => slack.channelMembers(id, options),
  };
}
