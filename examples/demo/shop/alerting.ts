import type { Service } from "./service.ts";

const THRESHOLD = 0.05;

/** What Alertmanager's Slack receiver posts, with a template that lists each alert's labels. */
export interface AlertPayload {
  username: string;
  attachments: { title: string; text: string; fallback: string; color: string; mrkdwn_in: string[] }[];
}

/** Returns a check that reports when the HighErrorRate rule starts or stops holding for a service. */
export function watchErrorRate(
  service: Service,
  seconds: number,
  onAlert: (payload: AlertPayload) => void,
): () => void {
  let firing = false;
  let lastFine = Date.now();
  let rateWhenFired = 0;
  return () => {
    const rate = service.errorRate(seconds);
    if (rate === null || rate <= THRESHOLD) lastFine = Date.now();
    // With no traffic there is no news, good or bad.
    if (rate === null || rate > THRESHOLD === firing) return;
    // Like a rule's `for`, so that one bad moment wakes nobody.
    if (!firing && Date.now() - lastFine < seconds * 600) return;
    firing = !firing;
    if (firing) rateWhenFired = rate;
    onAlert(payload(service.name, firing, rateWhenFired));
  };
}

function payload(service: string, firing: boolean, rate: number): AlertPayload {
  const labels = { alertname: "HighErrorRate", environment: "production", service, severity: "critical" };
  const title = `[${firing ? "FIRING:1" : "RESOLVED"}] HighErrorRate (production ${service} critical)`;
  const text = [
    `*Alert:* High 5xx rate on ${service} - \`critical\``,
    `*Description:* ${Math.round(rate * 100)}% of requests fail (threshold ${THRESHOLD * 100}%).`,
    "*Details:*",
    ...Object.entries(labels).map(([name, value]) => ` • *${name}:* \`${value}\``),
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
