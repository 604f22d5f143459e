import { z } from "zod";
import type { Episode } from "./episodes.ts";
import { hasLabels, Labels } from "./labels.ts";
import { wordsOf } from "./read-post.ts";
import { identifiedBy, type AlertEvent } from "./alert-event.ts";

export const activeAlerts = z.object({
  total: z.number(),
  rows: z.array(z.object({ labels: Labels, state: z.string() })),
});

export type Active = z.output<typeof activeAlerts>;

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
