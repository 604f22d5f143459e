import type { McpToolbox } from "../adapters/mcp/toolbox.ts";
import type { RedisConnection } from "../adapters/redis/connect.ts";
import type { Toolbox } from "../core/tools.ts";
import type { SlackApi } from "../doors/slack/api.ts";
import { judge } from "../engine/index.ts";
import { agentFeature } from "../features/agent/feature.ts";
import { controlsFeature } from "../features/controls/feature.ts";
import type { Uses } from "../features/dependencies.ts";
import type { Cleanup, Feature } from "../features/feature.ts";
import { memoryFeature } from "../features/memory/feature.ts";
import { opsLookUp } from "../features/oncall/ops.ts";
import { resultsFeature } from "../features/results/feature.ts";
import type { Config } from "./config/load.ts";
import type { Settings } from "./config/schema.ts";
import { perUserToolsets } from "./credentials.ts";
import { serve } from "./http.ts";
import { merge, type Additions } from "./merge-features.ts";
import { onCallEntriesIn } from "./policy.ts";

interface Given extends Uses<
  "engine" | "models" | "agents" | "policy" | "directory" | "board" | "idOf" | "logger"
> {
  redis: RedisConnection;
  toolbox: Toolbox & Pick<McpToolbox, "provide" | "prompts">;
  /** A test case has no Slack, and so none of the features that call it themselves. `scopes` are the bot token's. */
  slack?: { api: SlackApi; scopes: readonly string[] };
  playground: boolean;
  onStop: (close: Cleanup) => void;
}

const hasAny = (entries: object): boolean => Object.keys(entries).length > 0;

/**
 * Loads each feature that the config uses, and gives it what it needs. Their order here is the order of their commands
 * under each heading of `help`, of their sections in App Home, and in which their planners and answer processors are asked.
 */
export async function loadFeatures(config: Config, given: Given): Promise<Additions> {
  const { settings, env, secrets, reject } = config;
  const { engine, redis, toolbox, slack, playground, onStop } = given;
  const hasAlerts =
    hasAny(settings.alert_webhooks) || Object.values(settings.agents).some(({ alerts }) => hasAny(alerts));
  const toolsets = Object.values(settings.toolsets);
  const perUser = perUserToolsets(config);
  const financeOf = financeToolsets(settings);
  const onCall = onCallEntriesIn(settings);
  const deps = {
    ...given,
    settings,
    env,
    secrets,
    reject,
    store: redis.store,
    catalogue: toolbox,
    lookUp: opsLookUp(engine, toolbox),
    admins: hasAny(settings.admins) ? settings.admins : settings.approvers,
    runbooks: hasAny(settings.runbooks)
      ? (await import("../features/runbooks/load.ts")).loadRunbooks(config, toolbox)
      : [],
  };

  const features: Feature[] = [];
  async function add(feature: Feature): Promise<void> {
    features.push(feature);
    // Registered at once, so that it is closed even if a later feature fails to load.
    if (feature.close) onStop(feature.close);
    for (const [toolset, services] of feature.toolsetServices ?? []) await toolbox.provide(toolset, services);
  }

  await add(controlsFeature(deps));
  // The playground's records must not join the real ones in the archive's folder.
  if (slack && !playground) {
    const { auditFeature } = await import("../features/audit/feature.ts");
    const memory = Number(redis.info.maxmemory) || Infinity;
    await add(auditFeature({ ...deps, ...slack, base: config.directory, memory, log: redis.audit }));
  }
  if (env.METRICS_PORT || Object.keys(env).some((name) => name.startsWith("OTEL_"))) {
    const { telemetryFeature } = await import("../features/telemetry/feature.ts");
    await add(await telemetryFeature({ ...deps, storeIsUp: () => redis.ready(), serve }));
  }
  if (toolsets.some(({ sampling }) => sampling))
    await add((await import("../features/sampling/feature.ts")).samplingFeature(deps));
  if (toolsets.some(({ prompts }) => hasAny(prompts)))
    await add((await import("../features/prompts/feature.ts")).promptsFeature(deps));
  if (slack && perUser.size > 0) {
    const { accountsFeature } = await import("../features/accounts/feature.ts");
    await add(accountsFeature({ ...deps, ...slack, toolsets: perUser }));
  }
  await add(memoryFeature(deps));
  if (hasAny(settings.runbooks))
    await add((await import("../features/runbooks/feature.ts")).runbooksFeature(deps));
  if (hasAlerts) await add((await import("../features/alerts/feature.ts")).alertsFeature(deps));
  if (hasAlerts || settings.incidents || hasAny(settings.schedules)) {
    await add((await import("../features/incidents/feature.ts")).incidentsFeature(deps));
    await add((await import("../features/handoff/feature.ts")).handoffFeature(deps));
  }
  // If the last schedule has left the config, the feature removes it from Redis.
  if (hasAny(settings.schedules) || (await redis.hasSchedules())) {
    const { schedulesFeature } = await import("../features/schedules/feature.ts");
    await add(schedulesFeature({ ...deps, openScheduler: () => redis.openScheduler() }));
  }
  if (slack && onCall.length > 0) {
    const { onCallFeature } = await import("../features/oncall/feature.ts");
    await add(await onCallFeature({ ...deps, ...slack, entries: onCall }));
  }
  await add(resultsFeature({ ...deps, financeOf }));
  if (financeOf.size > 0) {
    const { watchesFeature } = await import("../features/watches/feature.ts");
    await add(watchesFeature({ ...deps, settings: settings.watches, financeOf }));
  }
  if (hasAny(settings.clients)) {
    const { clientsFeature } = await import("../features/clients/feature.ts");
    await add(clientsFeature({ ...deps, perUser, judge: (call) => judge(given, call) }));
  }
  // This stays last, because its planner accepts every request and it needs the other features' commands.
  await add(agentFeature({ ...deps, commands: merge(features).commands }));
  return merge(features);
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
