import type { Agent } from "../../core/planner.ts";
import { alertWebhook } from "../../doors/webhooks/alert-webhook.ts";
import { runbooksFor } from "../../planners/runbook/runbook-planner.ts";
import type { Runbook } from "../../planners/runbook/runbook.ts";
import type { Reject } from "../feature-config.ts";
import type { ChannelIds, Feature } from "../feature.ts";
import { opsLookUp } from "../oncall/ops.ts";
import { afterFix, recoveryPlanner } from "./after-fix.ts";
import { readNotification } from "./alert-event.ts";
import { amendReport } from "./amend-report.ts";
import { catchUpConsumer, startCatchingUp } from "./catch-up.ts";
import { alertCommand } from "./command.ts";
import type { AlertSettings } from "./config.ts";
import type { AlertChannel, AlertDeps } from "./deps.ts";
import { alertConsumer } from "./handler.ts";
import { receivePost, report } from "./intake.ts";
import { outageConsumer } from "./outage-summary.ts";
import { evidenceContext, triagePlanner } from "./triage.ts";

interface Deps extends Pick<AlertDeps, "engine" | "store" | "board" | "catalogue" | "directory" | "logger"> {
  settings: AlertSettings;
  reject: Reject;
  idOf: ChannelIds;
  agents: readonly Agent[];
  hasModel: (agent: Agent) => boolean;
  runbooks: Runbook[];
}

/** Takes alerts from Slack channels and webhooks, and triages them. */
export function alertsFeature(given: Deps): Feature {
  const { settings, reject, idOf, engine, store, board, catalogue, directory, logger } = given;
  const channels = new Map(alertChannels(given).map((each) => [each.channel, each]));
  const deps: AlertDeps = {
    engine,
    store,
    board,
    catalogue,
    directory,
    logger,
    lookUp: opsLookUp(engine, catalogue),
    channels,
  };

  const routes = Object.entries(settings.alert_webhooks).map(([name, { token, channel }]) => {
    if (!channels.has(idOf(channel))) {
      const message = `No agent triages ${channel}. Add it to an agent's \`alerts\`.`;
      reject([{ path: ["alert_webhooks", name, "channel"], message }]);
    }
    const route = alertWebhook(token, (alerts) => report(deps, idOf(channel), alerts.map(readNotification)));
    return [`POST /webhooks/${name}`, route] as const;
  });
  return {
    appPostListeners: [(post) => receivePost(deps, post)],
    consumers: [alertConsumer(deps), outageConsumer(deps), catchUpConsumer(deps)],
    commands: [alertCommand(deps)],
    answerProcessors: [amendReport(store), afterFix(deps)],
    start: () => startCatchingUp(deps),
    planners: [triagePlanner, recoveryPlanner(deps)],
    contextProviders: [evidenceContext],
    routes: Object.fromEntries(routes),
  };
}

function alertChannels({ settings: all, agents, hasModel, runbooks, idOf }: Deps): AlertChannel[] {
  return agents.flatMap((agent) => {
    const settings = all.agents[agent.name];
    if (!settings) return [];
    const { apps, resolved_words: resolvedWords, fold_for: foldFor, recheck, limit } = settings.triage;
    return settings.alerts.map((channel) => ({
      channel: idOf(channel),
      agent,
      hasModel: hasModel(agent),
      apps,
      resolvedWords,
      foldFor,
      recheck,
      recoverWithin: settings.triage.recover_within,
      limit,
      runbooks: runbooksFor(agent, runbooks),
    }));
  });
}
