import { alertWebhook } from "../../doors/webhooks/alert-webhook.ts";
import { booksFor } from "../../planners/runbook/runbook-planner.ts";
import { startsOn, type Runbook } from "../../planners/runbook/runbook.ts";
import { workDesk } from "../../workflows/alerts/desk.ts";
import { DESK, overhear, report } from "../../workflows/alerts/intake.ts";
import type { AlertParts, Watch } from "../../workflows/alerts/parts.ts";
import { readNotification } from "../../workflows/alerts/sighting.ts";
import { evidenceBriefer, triagePlanner } from "../../workflows/alerts/triage.ts";
import { opsLookUp } from "../../workflows/oncall/ops.ts";
import type { Wiring } from "../features.ts";

export function addAlerts(wiring: Wiring, books: Runbook[]): void {
  const { config, hooks, engine, toolbox, idOf } = wiring;
  const watches = new Map(watchesOf(wiring, books).map((watch) => [watch.channel, watch]));
  const parts: AlertParts = { ...wiring, catalogue: toolbox, lookUp: opsLookUp(engine, toolbox), watches };
  hooks.overhearers.push((post) => overhear(parts, post));
  hooks.desks[DESK] = (hold) => workDesk(parts, hold);
  hooks.planners.push(triagePlanner);
  hooks.briefers.push(evidenceBriefer);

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
      runbookFor: (labels) => booksFor(agent, books).find((book) => startsOn(book, labels))?.name,
    }));
  });
}
