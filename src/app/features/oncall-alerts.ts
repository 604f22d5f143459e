import { alertWebhook } from "../../doors/webhooks/alert-webhook.ts";
import { runbooksFor } from "../../planners/runbook/runbook-planner.ts";
import { startsOn, type Runbook } from "../../planners/runbook/runbook.ts";
import { workDesk } from "../../features/alerts/desk.ts";
import { DESK, receivePost, report } from "../../features/alerts/intake.ts";
import type { AlertDeps, Watch } from "../../features/alerts/parts.ts";
import { readNotification } from "../../features/alerts/sighting.ts";
import { evidenceContext, triagePlanner } from "../../features/alerts/triage.ts";
import { opsLookUp } from "../../features/oncall/ops.ts";
import type { Wiring } from "../features.ts";

export function addAlerts(wiring: Wiring, books: Runbook[]): void {
  const { config, hooks, engine, toolbox, idOf } = wiring;
  const watches = new Map(watchesOf(wiring, books).map((watch) => [watch.channel, watch]));
  const parts: AlertDeps = { ...wiring, catalogue: toolbox, lookUp: opsLookUp(engine, toolbox), watches };
  hooks.appPostListeners.push((post) => receivePost(parts, post));
  hooks.desks[DESK] = (lease) => workDesk(parts, lease);
  hooks.planners.push(triagePlanner);
  hooks.contextProviders.push(evidenceContext);

  for (const [name, { token, channel }] of Object.entries(config.settings.alert_webhooks)) {
    if (!watches.has(idOf(channel))) {
      const message = `No agent triages ${channel}. Add it to an agent's \`alerts\`.`;
      config.reject([{ path: ["alert_webhooks", name, "channel"], message }]);
    }
    hooks.routes[`POST /webhooks/${name}`] = alertWebhook(token, (alerts) =>
      report(parts, idOf(channel), alerts.map(readNotification)),
    );
  }
}

function watchesOf({ config, agents, models, idOf }: Wiring, books: Runbook[]): Watch[] {
  return agents.flatMap((agent) => {
    const settings = config.settings.agents[agent.name];
    if (!settings) return [];
    const { apps, resolved_words: resolvedWords, fold_for: foldFor, recheck, limit } = settings.triage;
    return settings.alerts.map((channel) => ({
      channel: idOf(channel),
      agent,
      hasModel: models.has(agent.name),
      apps,
      resolvedWords,
      foldFor,
      recheck,
      limit,
      runbookFor: (labels) => runbooksFor(agent, books).find((book) => startsOn(book, labels))?.name,
    }));
  });
}
