import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inRepository } from "../support/scratch.ts";
import { startStandIn } from "../support/stand-in.ts";
import { startTeam, textOf } from "../support/team.ts";

export const ALERTS = "C0ALERTS";
export const TOKEN = "a-token-for-the-webhook";
export const SHARED = inRepository("../shared/data/alerts");
export const hasShared = existsSync(SHARED);

/** The demo's runbook, looking more often. */
export const RUNBOOK = readFileSync(
  inRepository("examples/demo/runbooks/high-error-rate.yml"),
  "utf8",
).replace(/wait: 5m\s+every: 3s/, "wait: 1m\n    every: 100ms");

const ago = (minutes) => new Date(Date.now() - minutes * 60_000).toISOString();

export const labelsOf = (more = {}) => ({ alertname: "HighErrorRate", service: "checkout", ...more });

/**
 * A team whose agent triages #alerts with the real ops server. Its commands print files, and checkout has just had
 * a bad release. `active` is what a stand-in for Alertmanager lists.
 */
export async function startOnCall({
  runbooks = {} as Record<string, string>,
  config = {} as any,
  triage = {},
  ops = {},
  checkout = {},
  script = undefined as any,
  bots = 1,
  role = undefined as any,
  damaged = false,
} = {}) {
  const world = { active: [] as Record<string, string>[], healthy: true, monitoringUp: true, asked: 0 };
  const standIn = await startStandIn(({ path }) => {
    if (path === "/health") return [world.healthy ? 200 : 503, "up"];
    world.asked++;
    if (!world.monitoringUp) return [503, "down"];
    const status = { state: "active" };
    return [
      200,
      world.active.map((labels) => ({ labels, annotations: {}, fingerprint: "f", startsAt: ago(1), status })),
    ];
  });
  const commands = {
    error_rate: ["cat", "rate"],
    recent_deploys: ["cat", "deploys"],
    service_logs: ["cat", "logs"],
    restart_service: ["touch", "did-restart-{service}"],
    rollback_deploy: ["touch", "did-rollback-{service}-{to_revision}"],
    scale_service: ["touch", "did-scale-{replicas}"],
  };
  const environments = { production: { health_url: `${standIn.url}/health`, commands } };
  const settings = {
    alertmanager: { url: standIn.url },
    services: { checkout: { environments, ...checkout }, payments: { environments } },
    ...ops,
  };
  const reads = ["list_*", "check_*", "error_rate", "active_alerts", "recent_deploys", "service_logs"];
  const whole = {
    toolsets: {
      ops: {
        builtin: "ops",
        tools: ["*"],
        read_only: [...reads, ...("on_call" in ops ? ["who_*"] : [])],
        settings,
      },
    },
    helper: { alerts: ["#alerts"], triage: { limit: { max: 100, per: "1s" }, ...triage } },
    runbooks: Object.keys(runbooks).map((name) => `${name}.yml`),
    alert_webhooks: { monitoring: { token: TOKEN, channel: "#alerts" } },
    ...config,
  };
  const team = await startTeam({ config: whole, script, bots: 0, damaged });
  const write = (name, text) => writeFileSync(join(team.folder, name), String(text));
  const deployed = (minutes, ...older) =>
    write(
      "deploys",
      JSON.stringify(
        ["v2", "v1", ...older].map((revision, index) => ({
          revision,
          by: "dave",
          deployed_at: ago(minutes + index * 1000),
        })),
      ),
    );
  write("rate", 0.33);
  write("logs", "INFO ok\nERROR TypeError at line 41\nERROR disk\nERROR TypeError at line 42\n");
  deployed(5);
  for (const [name, text] of Object.entries(runbooks)) write(`${name}.yml`, text);
  let url;
  for (let started = 0; started < bots; started++) ({ url } = await team.addBot({}, role));

  async function post(content, botId = "B0ALERTS") {
    const message = await team.slack.postAsApp({ botId, channel: ALERTS, ...content });
    await team.settled();
    return message;
  }
  const send = (body, headers: any = { authorization: `Bearer ${TOKEN}` }) =>
    fetch(`${url}/webhooks/monitoring`, {
      method: "POST",
      headers,
      body: typeof body === "string" ? body : JSON.stringify(body),
    });
  const began = ago(1);
  return Object.assign(team, {
    ...{ world, whole, write, deployed, post, send },
    /** Posts as Alertmanager does with a template that lists labels. */
    alert(labels = labelsOf(), status = "FIRING:1", words = "") {
      const text = [
        words,
        ...Object.entries(labels).map(([name, value]) => ` • *${name}:* \`${value}\``),
      ].join("\n");
      return post({ attachments: [{ title: `[${status}] ${labels.alertname}`, text }] });
    },
    async notify(labelSets, status = "firing", startsAt = began) {
      await send({
        alerts: labelSets.map((labels) => ({
          status,
          labels,
          annotations: { summary: "It hurts" },
          startsAt,
        })),
      });
      await team.settled();
    },
    /** All that the bot has said under a message. */
    thread: (message) => team.replies(message).map(textOf).join("\n"),
    /** The bot's own messages at the top of a channel. */
    posts: (channel = ALERTS) =>
      team.slack
        .messages(channel)
        .filter(({ bot_id, ts, thread_ts = ts }) => bot_id === "B0BOT" && thread_ts === ts),
    changes: () => readdirSync(team.folder).filter((name) => name.startsWith("did-")),
  });
}
