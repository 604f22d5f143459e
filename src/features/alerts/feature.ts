import { alertWebhook } from "../../doors/webhooks/alert-webhook.ts";
import { runbooksFor } from "../../planners/runbook/runbook.ts";
import type { Uses } from "../dependencies.ts";
import type { Feature } from "../feature.ts";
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

interface Deps
  extends Omit<AlertDeps, "channels">, Uses<"reject" | "idOf" | "agents" | "models" | "runbooks"> {
  settings: AlertSettings;
}

/** Takes alerts from Slack channels and webhooks, and triages them. */
export function alertsFeature(given: Deps): Feature {
  const { settings, reject, idOf, store } = given;
  const channels = new Map(alertChannels(given).map((each) => [each.channel, each]));
  const deps = { ...given, channels };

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

function alertChannels({ settings: all, agents, models, runbooks, idOf }: Deps): AlertChannel[] {
  return agents.flatMap((agent) => {
    const settings = all.agents[agent.name];
    if (!settings) return [];
    return settings.alerts.map((channel) => ({
      ...settings.triage,
      channel: idOf(channel),
      agent,
      hasModel: models.has(agent.name),
      runbooks: runbooksFor(agent, runbooks),
    }));
  });
}
