import type { McpToolbox } from "../adapters/mcp/toolbox.ts";
import type { RedisConnection } from "../adapters/redis/connect.ts";
import type { Directory } from "../core/directory.ts";
import type { Logger } from "../core/logger.ts";
import type { Model } from "../core/model.ts";
import type { Board } from "../core/outlet.ts";
import type { Agent } from "../core/planner.ts";
import type { Policy } from "../core/policy.ts";
import type { Toolbox } from "../core/tools.ts";
import type { SlackApi } from "../doors/slack/api.ts";
import { judge, type Engine } from "../engine/index.ts";
import type { ChannelIds, Feature } from "../features/feature.ts";
import type { Config } from "./config/load.ts";
import type { Settings } from "./config/schema.ts";
import { perUserToolsets } from "./credentials.ts";
import { serve } from "./http.ts";
import { onCallEntriesIn } from "./policy.ts";

interface FeaturesDeps {
  engine: Engine;
  redis: RedisConnection;
  toolbox: Toolbox & Pick<McpToolbox, "provide" | "prompts">;
  /** By the name of the agent. */
  models: ReadonlyMap<string, Model>;
  agents: Agent[];
  policy: Policy;
  directory: Directory;
  board: Board;
  /** A test case has no Slack, and so none of the features that call it themselves. */
  api?: SlackApi;
  /** The bot token's Slack scopes. */
  scopes: readonly string[];
  idOf: ChannelIds;
  logger: Logger;
  playground: boolean;
  onStop: (close: () => Promise<void>) => void;
}

/**
 * Loads each feature that the config uses, and gives it what it needs. Their order here is the order of their commands
 * under each heading of `help`, of their sections in App Home, and in which their planners and answer processors are asked.
 */
export async function loadFeatures(config: Config, deps: FeaturesDeps): Promise<Feature[]> {
  const { settings, env, secrets, reject } = config;
  const { engine, redis, toolbox, models, agents, policy, directory, board, api, idOf, logger } = deps;
  const [{ store }, { toolsets }, catalogue] = [redis, settings, toolbox];
  const hasModel = ({ name }: Agent): boolean => models.has(name);
  const hasAny = (entries: object): boolean => Object.keys(entries).length > 0;
  const hasAlerts =
    hasAny(settings.alert_webhooks) || Object.values(settings.agents).some(({ alerts }) => hasAny(alerts));
  const [perUser, financeOf, onCall] = [
    perUserToolsets(config),
    financeToolsets(settings),
    onCallEntriesIn(settings),
  ];
  const runbooks = hasAny(settings.runbooks)
    ? (await import("../features/runbooks/load.ts")).loadRunbooks(config, catalogue)
    : [];

  const admins = hasAny(settings.admins) ? settings.admins : settings.approvers;

  const features: Feature[] = [];
  function add(feature: Feature): void {
    features.push(feature);
    // Registered at once, so that it is closed even if a later feature fails to load.
    if (feature.close) deps.onStop(feature.close);
  }

  {
    const { controlsFeature } = await import("../features/controls/feature.ts");
    add(controlsFeature({ controls: engine.controls, directory }));
  }
  // The playground's records must not join the real ones in the archive's folder.
  if (api && !deps.playground) {
    const { auditFeature } = await import("../features/audit/feature.ts");
    add(
      auditFeature({
        settings: settings.audit,
        base: config.directory,
        memory: Number(redis.info.maxmemory) || Infinity,
        admins,
        log: redis.audit,
        engine,
        directory,
        api,
        logger,
      }),
    );
  }
  if (env.METRICS_PORT || Object.keys(env).some((name) => name.startsWith("OTEL_"))) {
    const { telemetryFeature } = await import("../features/telemetry/feature.ts");
    const storeIsUp = (): boolean => redis.ready();
    add(await telemetryFeature({ env, engine, storeIsUp, catalogue, serve, logger }));
  }
  if (Object.values(toolsets).some(({ sampling }) => sampling)) {
    const { samplingFeature } = await import("../features/sampling/feature.ts");
    add(await samplingFeature({ toolsets, toolbox, models, settings, store, secrets, logger }));
  }
  if (Object.values(toolsets).some(({ prompts }) => hasAny(prompts))) {
    const { promptsFeature } = await import("../features/prompts/feature.ts");
    add(promptsFeature({ toolbox, engine, hasModel }));
  }
  if (api && perUser.size > 0) {
    const { accountsFeature } = await import("../features/accounts/feature.ts");
    add(
      await accountsFeature({
        toolsets: perUser,
        agents,
        env,
        secrets,
        store,
        engine,
        toolbox,
        directory,
        api,
        logger,
      }),
    );
  }
  {
    const { memoryFeature } = await import("../features/memory/feature.ts");
    add(memoryFeature({ store, directory, secrets }));
  }
  if (runbooks.length > 0) {
    const { runbooksFeature } = await import("../features/runbooks/feature.ts");
    add(runbooksFeature({ runbooks }));
  }
  if (hasAlerts) {
    const { alertsFeature } = await import("../features/alerts/feature.ts");
    add(
      alertsFeature({
        settings,
        reject,
        idOf,
        agents,
        hasModel,
        runbooks,
        engine,
        store,
        board,
        catalogue,
        directory,
        logger,
      }),
    );
  }
  if (hasAlerts || settings.incidents || hasAny(settings.schedules)) {
    const { incidentsFeature } = await import("../features/incidents/feature.ts");
    add(incidentsFeature({ settings, reject, idOf, engine, store, catalogue, directory, board }));
    const { handoffFeature } = await import("../features/handoff/feature.ts");
    add(handoffFeature({ engine, store, catalogue, directory, board }));
  }
  if (hasAny(settings.schedules)) {
    const { schedulesFeature } = await import("../features/schedules/feature.ts");
    const [openScheduler, { playground }] = [() => redis.openScheduler("config"), deps];
    add(
      schedulesFeature({
        settings,
        reject,
        idOf,
        agents,
        runbooks,
        engine,
        store,
        openScheduler,
        playground,
      }),
    );
  }
  if (api && onCall.length > 0) {
    const { onCallFeature } = await import("../features/oncall/feature.ts");
    add(
      await onCallFeature({
        entries: onCall,
        agents,
        engine,
        directory,
        toolbox,
        api,
        scopes: deps.scopes,
        logger,
      }),
    );
  }
  {
    const { resultsFeature } = await import("../features/results/feature.ts");
    add(
      resultsFeature({
        settings,
        store,
        thread: (id) => engine.thread(id),
        checksByDefault: (agent) => financeOf.has(agent),
      }),
    );
  }
  if (financeOf.size > 0) {
    const { watchesFeature } = await import("../features/watches/feature.ts");
    add(watchesFeature({ settings: settings.watches, financeOf, agents, policy, engine, store, directory }));
  }
  if (hasAny(settings.clients)) {
    const { clientsFeature } = await import("../features/clients/feature.ts");
    add(
      clientsFeature({
        settings,
        env,
        idOf,
        perUserToolsets: [...perUser.keys()],
        engine,
        store,
        catalogue,
        secrets,
        logger,
        judge: (call) => judge({ toolbox, agents, policy, directory }, call),
      }),
    );
  }
  // This stays last, because its planner accepts every request and it needs the other features' commands.
  const { agentFeature } = await import("../features/agent/feature.ts");
  const commands = features.flatMap((feature) => feature.commands ?? []);
  add(
    agentFeature({
      directory,
      admins,
      waits: () => engine.waits(),
      settings,
      models,
      commands,
      store,
      secrets,
      logger,
    }),
  );
  return features;
}

/** The finance toolset of each agent that has one. */
function financeToolsets({ agents, toolsets }: Settings): Map<string, string> {
  return new Map(
    Object.entries(agents).flatMap(([name, agent]) => {
      const toolset = agent.toolsets.find((each) => toolsets[each]?.builtin === "finance");
      return toolset ? [[name, toolset]] : [];
    }),
  );
}
