import { z } from "zod";
import { digest } from "../../core/ids.ts";
import { Place } from "../../core/request.ts";
import { clip, inline } from "../../core/words.ts";
import { objectOf, withoutExporter } from "./kubernetes-labels.ts";
import { Labels, PLACE_LABELS, withUsualNames } from "./labels.ts";

/** The most of an alert's text that is kept, and shown to a model. */
export const TEXT_LENGTH = 4000;

const ANNOTATIONS = { count: 20, length: 2000 };

/** Another app's Slack message that reports alerts. */
export const Post = z.object({
  place: Place,
  edited: z.boolean(),
  /** How many alerts the title counts, in the style of Alertmanager and Grafana: `[FIRING:2]`. */
  size: z.number().optional().catch(undefined),
  /** The title says that every alert in the post is over. */
  allResolved: z.boolean(),
  /** See `Status`. */
  says: z.enum(["firing", "resolved", "better", "unclear", "unsaid"]).optional(),
  words: z.array(z.string()),
  /** The words that a later post must have to be about the same thing. */
  anchors: z.array(z.string()),
});
export type Post = z.infer<typeof Post>;

/** One notification about one alert, from any source. */
export const AlertEvent = z.object({
  /** The same on every delivery. */
  id: z.string(),
  at: z.number(),
  status: z.enum(["firing", "resolved"]),
  /** It may be resolved, which only means that its next firing is looked at again. */
  unsure: z.boolean().optional(),
  /** Such as HighErrorRate. Alerts of one name in one channel form a group. */
  name: z.string(),
  /** Equal for repeats, and different for another host or service. */
  key: z.string(),
  /** It has `alertname` only if the source gave the alert's real labels. */
  labels: Labels,
  /** Only a webhook gives them. */
  annotations: Labels.optional(),
  text: z.string(),
  url: z.string().optional(),
  /** The id of the PagerDuty incident that it links to. */
  pagerduty: z.string().optional(),
  /** When the source says that it began. A repeat has the same start; an alert that fires anew has a later one. */
  startedAt: z.string().optional(),
  /** Set if an app posted it in Slack. */
  post: Post.optional(),
});
export type AlertEvent = z.infer<typeof AlertEvent>;

/** The fields of an event that follow from the alert's real labels. */
export function identifiedBy(labels: Labels): Pick<AlertEvent, "name" | "key" | "labels"> {
  return { name: clip(labels.alertname ?? "Alert", 100), key: digest(labels).slice(0, 20), labels };
}

/** An alert as Alertmanager and Grafana send it to a webhook. */
export interface Notification {
  status: AlertEvent["status"];
  labels: Labels;
  annotations: Labels;
  startsAt: string;
  generatorURL?: string;
}

export function readNotification(notification: Notification): AlertEvent {
  const { status, labels, annotations, startsAt, generatorURL } = notification;
  const at = Date.now();
  const { summary, description, ...others } = annotations;
  const lines = [summary, description, ...Object.entries(others).map(([name, value]) => `${name}: ${value}`)];
  return {
    // Retries and reminders have the same body. The id has the minute, so retries are dropped and reminders count.
    id: `webhook:${digest([labels, startsAt, status, Math.floor(at / 60_000)])}`,
    at,
    status,
    ...identifiedBy(labels),
    text: clip(lines.filter(Boolean).join("\n"), TEXT_LENGTH),
    annotations: Object.fromEntries(
      Object.entries(annotations)
        .slice(0, ANNOTATIONS.count)
        .map(([name, value]) => [name, clip(value, ANNOTATIONS.length)]),
    ),
    url: generatorURL || undefined,
    startedAt: startsAt,
  };
}

/** Such as `HighErrorRate on checkout, web-1`. */
export function titleOf({
  labels,
  name = labels.alertname ?? "Alert",
}: {
  labels: Labels;
  name?: string;
}): string {
  const usual = withUsualNames(withoutExporter(labels));
  const places = new Set(
    [...PLACE_LABELS.map((label) => usual[label]), objectOf(labels)?.name].filter(
      (place) => place !== undefined,
    ),
  );
  const missing = [...places].filter((place) => !name.includes(place)).slice(0, 2);
  return inline(missing.length > 0 ? `${name} on ${missing.join(", ")}` : name, 140);
}
