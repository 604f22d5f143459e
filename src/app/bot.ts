import type { Logger } from "../core/logger.ts";
import type { Door } from "../doors/slack/door.ts";
import { listen } from "../doors/slack/ingress/listen.ts";
import { slackOutlet } from "../doors/slack/outlet.ts";
import { slackBoard } from "../doors/slack/panels.ts";
import { Engine } from "../engine/index.ts";
import { CommandPlanner } from "../planners/command/command-planner.ts";
import { controlCommands } from "../features/control-commands.ts";
import type { Config } from "./config/load.ts";
import { addFeatures, emptyHooks, withGroups } from "./features.ts";
import { portIn, serve, type Routes } from "./http.ts";
import { NO_MODEL, openModels } from "./models.ts";
import { agentsOf, policyOf } from "./policy.ts";
import { connectPatiently, openRedis } from "./redis.ts";
import { channelIds, groupFlaws, openSlack, slackAccess } from "./slack.ts";
import { openToolbox } from "./toolbox.ts";
import { startWorkers } from "./workers.ts";

export interface Bot {
  /** Where it serves HTTP, if it does. */
  url?: string;
  /** Whether there is nothing left to do, on any process. */
  idle(): Promise<boolean>;
  /** Hands over, lets running writes finish, and ends every child process. */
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
  const closers: (() => Promise<void>)[] = [];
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
  onStop: (close: () => Promise<void>) => void,
): Promise<Omit<Bot, "stop">> {
  const { settings, env, secrets } = config;
  const { retention, takeover_after: leaseMs } = settings;
  const access = role === "worker" ? undefined : slackAccess(env);
  const { api, workspace } = await openSlack(env, logger);
  const redis = await openRedis(env, data, logger, { retention, connect: connectPatiently });
  onStop(() => redis.close());
  const { store } = redis;
  const toolbox = await openToolbox(config, logger, async () => store);
  onStop(() => toolbox.close());

  const [idOf, models, dispatcher] = await Promise.all([
    channelIds(settings, workspace),
    openModels(config),
    redis.openDispatcher(leaseMs),
  ]);
  config.reject(await groupFlaws(settings, workspace));
  const [agents, policy] = [agentsOf(settings, idOf), policyOf(settings, idOf)];
  const hooks = emptyHooks();
  const directory = withGroups(workspace, hooks.groups);
  const shared = { store, directory, secrets, logger, retention };
  const engine = new Engine({ ...shared, dispatcher, toolbox, agents, policy, leaseMs });
  const approvalChannel = settings.approval_channel && idOf(settings.approval_channel);
  const door: Door = {
    ...shared,
    ...hooks,
    api,
    workspace,
    engine,
    catalogue: toolbox,
    storeIsUp: () => redis.ready(),
    approvalChannel,
  };
  hooks.commands.push(...controlCommands(engine.controls, directory));
  await addFeatures({
    ...shared,
    config,
    engine,
    redis,
    toolbox,
    models,
    agents,
    api,
    workspace,
    idOf,
    board: slackBoard(door),
    playground,
    onStop,
    hooks,
  });

  if (role !== "ingress") {
    const commands = new CommandPlanner(hooks.commands, ({ name }) => models.has(name));
    const startEngine = async (): Promise<() => Promise<void>> => {
      await engine.start({ ...hooks, outlet: slackOutlet(door), planners: [commands, ...hooks.planners] });
      return () => engine.close();
    };
    await startWorkers([startEngine, ...hooks.workers], { redis, logger, onStop });
  }

  const slack = access && (await listen(door, access));
  if (slack) onStop(() => slack.stop());
  const doors: Routes = slack ? { ...hooks.routes, "POST /slack/events": slack.handle } : {};
  const health: Routes = {
    "GET /healthz": (_request, response) => response.end("ok"),
    "GET /readyz": (_request, response) => response.writeHead(redis.ready() ? 200 : 503).end(),
  };
  const serves = env.PORT !== undefined || Object.values(doors).some(Boolean);
  const http = serves ? await serve({ ...doors, ...health }, portIn(env, usualPort), env.HOST) : undefined;
  if (http) onStop(() => http.close());

  if (models.size === 0) logger.warn({}, NO_MODEL);
  logger.info({ team: workspace.self.team, role, url: http?.url }, "Countersign is ready");
  return { url: http?.url, idle: () => redis.idle() };
}
