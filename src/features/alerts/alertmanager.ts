import { z } from "zod";
import { dataOf, type Asker, type LookUp } from "../oncall/ops.ts";
import type { Episode } from "./episodes.ts";
import { wordsOf } from "./read-post.ts";
import { identifiedBy, type Labels, type AlertEvent } from "./alert-event.ts";

export const activeAlerts = z.object({
  total: z.number(),
  rows: z.array(z.object({ labels: z.record(z.string(), z.string()), state: z.string() })),
});

type Active = z.output<typeof activeAlerts>;

/** The active alerts of one name. Undefined if Alertmanager is not configured or did not answer. */
export async function askAlertmanager(
  lookUp: LookUp,
  asker: Asker,
  alertname: string,
): Promise<Active | undefined> {
  return dataOf(await lookUp(asker, "active_alerts", { alertname }), activeAlerts);
}

export function hasLabels(labels: Labels, wanted: Labels): boolean {
  return Object.entries(wanted).every(([name, value]) => labels[name] === value);
}

/** Alertmanager's default post has only the values that its alerts share, so a post for two services names neither. */
export function lacksLabels({ status, labels, post }: AlertEvent): boolean {
  return status === "firing" && !labels.alertname && post?.size !== undefined;
}

/** The alerts that a post without labels stands for, or the post itself if none is found. */
export function expand(event: AlertEvent, active: Active | undefined): AlertEvent[] {
  const alerts = (lacksLabels(event) ? (active?.rows ?? []) : []).filter(({ labels, state }) => {
    const words = wordsOf(Object.values(labels).join(" "));
    return state === "firing" && event.post?.anchors.every((word) => words.includes(word));
  });
  if (alerts.length === 0) return [event];
  return alerts.map(({ labels }, index) => ({
    ...event,
    id: `${event.id}:${index}`,
    ...identifiedBy(labels),
  }));
}

/** An alert that Alertmanager has never had, such as one of Grafana's, does not end by being absent from it. */
export function isCheckable({ first, ended, listed }: Episode): boolean {
  return !ended && first.labels.alertname !== undefined && listed !== "never";
}

export function compare(episodes: Episode[], { rows, total }: Active): void {
  for (const episode of episodes.filter(isCheckable)) {
    if (rows.some(({ labels }) => hasLabels(labels, episode.first.labels))) episode.listed = "yes";
    else if (total > rows.length) continue;
    else if (episode.listed === "missing") episode.ended = { at: Date.now(), how: "gone" };
    else episode.listed = episode.listed ? "missing" : "never";
  }
}
