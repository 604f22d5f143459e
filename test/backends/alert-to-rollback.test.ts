import { expect, onTestFinished, test } from "vitest";
import { startShop } from "../../examples/demo/shop/index.ts";
import { inRepository } from "../support/scratch.ts";
import { shopSettings } from "../support/shop-settings.ts";
import { ALICE, BOB, OPS, startTeam, textOf } from "../support/team.ts";
import { startAlertmanager, startPrometheus } from "./support/monitoring.ts";
import { freeAddress } from "./support/program.ts";

const TOKEN = "a-token-for-alertmanager";

test("a real rule fires on a bad release, the on-call approves, and Prometheus confirms the rollback", async () => {
  const [shop, address] = await Promise.all([startShop(), freeAddress()]);
  onTestFinished(() => shop.stop());
  const team = await startTeam({ bots: 0, env: { PORT: address.split(":")[1] } });

  // The alert comes both ways: by webhook, and as Alertmanager's default Slack post, which never says that it is over.
  const alertmanager = await startAlertmanager({
    webhook_configs: [
      {
        url: `http://${address}/webhooks/alertmanager`,
        http_config: { authorization: { credentials: TOKEN } },
      },
    ],
    slack_configs: [{ api_url: team.slack.webhookUrl(OPS) }],
  });
  onTestFinished(() => alertmanager.stop());
  const prometheus = await startPrometheus({ scrape: [shop.url], alertmanager: alertmanager.url });
  onTestFinished(() => prometheus.stop());

  const settings = {
    ...shopSettings(shop.env),
    prometheus: { url: prometheus.url },
    alertmanager: { url: alertmanager.url },
  };
  for (const service of Object.values<any>(settings.services))
    delete service.environments.production.commands.error_rate;
  const reads = [
    "list_services",
    "check_service_health",
    "error_rate",
    "active_alerts",
    "recent_deploys",
    "service_logs",
    "who_is_on_call",
  ];
  await team.restart({
    approvers: ["oncall"],
    toolsets: { ops: { builtin: "ops", tools: ["*"], read_only: reads, settings } },
    helper: { alerts: ["#alerts", "#ops"], triage: { recheck: "500ms" } },
    runbooks: [inRepository("examples/demo/runbooks/high-error-rate.yml")],
    alert_webhooks: { alertmanager: { token: TOKEN, channel: "#alerts" } },
  });

  const bad = shop.shipBadRelease();
  const running = async () => (await fetch(`${shop.env.SHOP_CHECKOUT_URL}/health`)).text();
  await expect
    .poll(() => team.slack.messages("C0ALERTS").length * team.slack.messages(OPS).length)
    .toBeGreaterThan(0);
  const [[hooked], [posted]] = [team.slack.messages("C0ALERTS"), team.slack.messages(OPS)];
  const [card, spare] = await Promise.all([team.card(hooked), team.card(posted)]);
  const report = textOf(await team.said(hooked, /Likely cause/));
  expect(report).toMatch(new RegExp(`deploy of .${bad}[^]*Errors:\\W+[1-9][\\d.]*%[^]*TypeError`));

  await team.click(BOB, card, "Approve");
  expect(await running()).toContain(bad);
  await team.click(ALICE, card, "Approve");
  expect(await running()).toContain("v2.14.0");

  await team.said(hooked, /checkout has recovered.* down to 0%/);
  await team.said(hooked, /Alert resolved/);
  await team.said(posted, /Alertmanager no longer lists it/);
  await expect.poll(() => textOf(team.current(spare))).toContain("Withdrawn");
});
