import { stringify } from "yaml";
import { answersOk, freeAddress, startProgram } from "./program.ts";

/** `receiver` holds Alertmanager's own settings, such as `webhook_configs` or `slack_configs`. */
export async function startAlertmanager(receiver: object = {}) {
  const address = await freeAddress();
  const url = `http://${address}`;
  const route = {
    receiver: "all",
    group_by: ["alertname", "service"],
    group_wait: "0s",
    group_interval: "1s",
  };
  const { stop } = await startProgram({
    path: "monitoring/usr/bin/prometheus-alertmanager",
    flags: {
      "config.file": "config.yml",
      "storage.path": "data",
      "web.listen-address": address,
      "cluster.listen-address": "",
    },
    files: { "config.yml": stringify({ route, receivers: [{ name: "all", ...receiver }] }) },
    isReady: answersOk(`${url}/-/ready`),
  });
  return { url, stop };
}

const HIGH_ERROR_RATE = {
  alert: "HighErrorRate",
  expr: 'sum by (service) (rate(http_requests_total{code=~"5.."}[5s])) / sum by (service) (rate(http_requests_total[5s])) > 0.05',
  labels: { severity: "critical" },
  annotations: { summary: "High 5xx rate on {{ $labels.service }}" },
};

/** Scrapes `/metrics` at each URL every second, and sends its alerts to Alertmanager. `history` is OpenMetrics text. */
export async function startPrometheus({
  scrape,
  alertmanager,
  rules = [HIGH_ERROR_RATE],
  history,
}: {
  scrape: string[];
  alertmanager: string;
  rules?: object[];
  history?: string;
}) {
  const address = await freeAddress();
  const url = `http://${address}`;
  const at = (urls: string[]) => ({
    static_configs: [{ targets: urls.map((target) => new URL(target).host) }],
  });
  const config = {
    global: { scrape_interval: "1s", evaluation_interval: "1s" },
    rule_files: ["rules.yml"],
    alerting: { alertmanagers: [at([alertmanager])] },
    scrape_configs: [{ job_name: "shop", ...at(scrape) }],
  };
  const { stop } = await startProgram({
    path: "monitoring/usr/bin/prometheus",
    flags: {
      "config.file": "config.yml",
      "storage.tsdb.path": "data",
      "web.listen-address": address,
      "rules.alert.resend-delay": "1s",
    },
    files: {
      "config.yml": stringify(config),
      "rules.yml": stringify({ groups: [{ name: "shop", rules }] }),
      ...(history && { "history.txt": history }),
    },
    before: history
      ? ["monitoring/usr/bin/promtool", "tsdb", "create-blocks-from", "openmetrics", "history.txt", "data"]
      : undefined,
    isReady: answersOk(`${url}/-/ready`),
  });
  return { url, stop };
}
