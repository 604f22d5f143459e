import type { Directory } from "../core/directory.ts";
import type { Logger } from "../core/logger.ts";
import { listen } from "../doors/slack/ingress/listen.ts";
import { slackOutlet } from "../doors/slack/outlet.ts";
import { slackBoard } from "../doors/slack/panels.ts";
import { Engine } from "../engine/index.ts";
import { CommandPlanner } from "../planners/command/command-planner.ts";
import type { Cleanup, Group, Routes } from "../features/feature.ts";
import type { Config } from "./config/load.ts";
import { placeFlaws } from "./config/teams.ts";
import { loadFeatures } from "./features.ts";
import { portIn, serve } from "./http.ts";
import { NO_MODEL, openModels } from "./models.ts";
import { agentsOf, policyOf } from "./policy.ts";
import { connectWithRetries, openRedis } from "./redis.ts";
import { channelIds, groupFlaws, openSlack, slackCredentials } from "./slack.ts";
import { openToolbox } from "./toolbox.ts";
import { startWorkers } from "./workers.ts";

export interface Bot {
  /** Where it serves HTTP, if it does. */
  url?: string;
  /** Whether there is nothing left to do, on any process. */
  idle(): Promise<boolean>;
  /** Hands its work to other processes, lets running writes finish, and ends every child process. */
  stop(): Promise<void>;
}

export interface BotOptions {
  /** Where a private Redis keeps its files. */
  data: string;
  logger: Logger;
  /** `ingress` only takes requests in, and `worker` only works on them. Left out, it does both. */
  role?: "ingress" | "worker";
  /** Where to serve HTTP, if there is something to serve and `PORT` is not set. */
  usualPort?: number;
  /** In the playground the tools are real, so a schedule runs only when someone asks for it. */
  playground?: boolean;
}

/** Wires the parts together and starts them. */
export async function startBot(config: Config, options: BotOptions): Promise<Bot> {
  const closers: Cleanup[] = [];
  async function stop(): Promise<void> {
    for (const close of closers.splice(0).reverse()) await close();
  }
  try {
    return { ...(await wire(config, options, (close) => closers.push(close))), stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

async function wire(
  config: Config,
  { data, logger, role, usualPort = 3000, playground = false }: BotOptions,
  onStop: (close: Cleanup) => void,
): Promise<Omit<Bot, "stop">> {
  const { settings, env, secrets } = config;
  const { retention, takeover_after: leaseMs } = settings;
  const credentials = role === "worker" ? undefined : slackCredentials(env);
  const { api, workspace } = await openSlack(env, logger);
  // Tool servers are the slowest to start, so the rest is opened and loaded meanwhile.
  const openingRedis = closedOnStop(
    openRedis(env, data, logger, { retention, connect: connectWithRetries }),
    onStop,
  );
  const openingTools = closedOnStop(
    openToolbox(config, logger, async () => (await openingRedis).store),
    onStop,
  );
  const redis = await openingRedis;
  const { store } = redis;
  const [toolbox, idOf, models, dispatcher] = await Promise.all([
    openingTools,
    channelIds(settings, workspace),
    openModels(config),
    redis.openDispatcher(leaseMs),
  ]);
  config.reject([...placeFlaws(settings, idOf), ...(await groupFlaws(settings, workspace))]);
  const [agents, policy] = [agentsOf(settings, idOf), policyOf(settings, idOf)];

  // The one cycle: the engine needs the directory, whose on-call groups read the schedule through the engine.
  // So the directory finds those groups through this variable, which is set once the features are loaded.
  let groups: ReadonlyMap<string, Group> = new Map();
  const directory = withGroups(workspace, (name) => groups.get(name) ?? groups.get(name.replace(/:.*/, "")));
  const shared = { store, toolbox, directory, agents, policy, secrets, logger };
  const engine = new Engine({ ...shared, dispatcher, leaseMs });
  const slack = {
    ...shared,
    api,
    workspace,
    engine,
    catalogue: toolbox,
    storeIsUp: () => redis.ready(),
    approvalChannel: settings.approval_channel && idOf(settings.approval_channel),
  };

  const added = await loadFeatures(config, {
    ...shared,
    engine,
    redis,
    models,
    slack: { api, scopes: workspace.self.scopes },
    idOf,
    playground,
    onStop,
    // A board only posts and updates messages, so it needs nothing from the features.
    board: slackBoard({ ...slack, appPostListeners: [], homeSections: [] }),
  });
  groups = added.groups;
  const door = { ...slack, appPostListeners: added.appPostListeners, homeSections: added.homeSections };

  if (role !== "ingress") {
    const planners = [new CommandPlanner(added.commands, ({ name }) => models.has(name)), ...added.planners];
    const startEngine = async (): Promise<Cleanup> => {
      await engine.start({ ...added, planners, outlet: slackOutlet(door) });
      return () => engine.close();
    };
    await startWorkers([startEngine, ...added.workers], { redis, logger, onStop });
  }

  const ingress = credentials && (await listen(door, credentials));
  if (ingress) onStop(() => ingress.stop());
  const doors: Routes = ingress ? { ...added.routes, "POST /slack/events": ingress.handle } : {};
  const isReady = (): boolean => redis.ready() && (ingress?.ready() ?? true);
  const health: Routes = {
    "GET /healthz": (_request, response) => response.end("ok"),
    "GET /readyz": (_request, response) => response.writeHead(isReady() ? 200 : 503).end(),
  };
  const serves = env.PORT !== undefined || Object.values(doors).some(Boolean);
  const http = serves ? await serve({ ...doors, ...health }, portIn(env, usualPort), env.HOST) : undefined;
  if (http) onStop(() => http.close());

  if (models.size === 0) logger.warn({}, NO_MODEL);
  logger.info({ team: workspace.self.team, role, url: http?.url }, "Countersign is ready");
  return { url: http?.url, idle: () => redis.idle() };
}

/** Has something closed at the stop, even if the start fails while it is still opening. */
function closedOnStop<T extends { close(): Promise<void> }>(
  opening: Promise<T>,
  onStop: (close: Cleanup) => void,
): Promise<T> {
  const opened = opening.catch(() => undefined);
  onStop(async () => (await opened)?.close());
  return opening;
}

/** Adds groups that are not Slack's own to the workspace. */
function withGroups(slack: Directory, groupNamed: (name: string) => Group | undefined): Directory {
  return {
    ids: slack.ids,
    person: (id, options) => slack.person(id, options),
    members: (group, options = { fresh: false }) =>
      groupNamed(group)?.(options, group) ?? slack.members(group, options),
    channel: (id) => slack.channel(id),
    channelMembers: (id, options) => slack.channelMembers(id, options),
  };
}
