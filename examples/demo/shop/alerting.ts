/** The shop's alert rules. Each holds while a metric is over its threshold. */
export const RULES = [
  {
    name: "HighErrorRate",
    metric: "error_ratio",
    threshold: 0.05,
    services: ["checkout", "payments", "search"],
    summary: "High 5xx rate",
    describe: (rate: number) => `${Math.round(rate * 100)}% of requests fail (threshold 5%).`,
  },
  {
    name: "HighLatency",
    metric: "latency_seconds",
    threshold: 0.5,
    services: ["checkout"],
    summary: "Slow responses",
    describe: (seconds: number) => `A request takes ${seconds.toFixed(2)} s (threshold 0.5 s).`,
  },
] as const;

export type Rule = (typeof RULES)[number];

export interface Alert {
  labels: { alertname: string; environment: string; service: string; severity: string };
  description: string;
  /** When its rule came to hold. */
  since: number;
  firing: boolean;
}

/** What Alertmanager's Slack receiver posts, with a template that lists each alert's labels. */
export interface AlertPayload {
  username: string;
  attachments: { title: string; text: string; fallback: string; color: string; mrkdwn_in: string[] }[];
}

/** Returns the alert as it stands after a new reading, and reports when it starts or stops firing. */
export function evaluate(
  { rule, service, value, forMs }: { rule: Rule; service: string; value: number; forMs: number },
  before: Alert | undefined,
  onAlert: (payload: AlertPayload) => void,
): Alert | undefined {
  if (value <= rule.threshold) {
    if (before?.firing) onAlert(payload(rule, { ...before, firing: false }));
    return undefined;
  }
  if (before?.firing) return before;
  const since = before?.since ?? Date.now();
  const alert = {
    labels: { alertname: rule.name, environment: "production", service, severity: "critical" },
    description: rule.describe(value),
    since,
    firing: Date.now() - since >= forMs,
  };
  if (alert.firing) onAlert(payload(rule, alert));
  return alert;
}

function payload({ name, summary }: Rule, { labels, description, firing }: Alert): AlertPayload {
  const { service } = labels;
  const title = `[${firing ? "FIRING:1" : "RESOLVED"}] ${name} (production ${service} critical)`;
  const text = [
    `*Alert:* ${summary} on ${service} - \`critical\``,
    `*Description:* ${description}`,
    "*Details:*",
    ...Object.entries(labels).map(([label, value]) => ` • *${label}:* \`${value}\``),
  ].join("\n");
  return {
    username: "Alertmanager",
    attachments: [
      {
        title,
        text,
        fallback: title,
        color: firing ? "danger" : "good",
        mrkdwn_in: ["fallback", "pretext", "text"],
      },
    ],
  };
}
