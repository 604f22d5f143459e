import { digest } from "../../core/ids.ts";
import type { Place } from "../../core/request.ts";
import { clip } from "../../core/words.ts";
import { inline } from "../oncall/outside-text.ts";

export type Labels = Record<string, string>;

/** The most of an alert's text that is kept, and shown to a model. */
export const TEXT_LENGTH = 4000;

/** Labels that say where an alert is, the most telling first. */
export const PLACE_LABELS = ["service", "app", "host", "hostname", "instance", "pod", "node", "job"];

/** One notification about one alert, from any source. */
export interface AlertEvent {
  /** The same on every delivery. */
  id: string;
  at: number;
  status: "firing" | "resolved";
  /** Such as HighErrorRate. Alerts of one name are of one kind. */
  name: string;
  /** Equal for repeats, and different for another host or service. */
  key: string;
  /** It has `alertname` only if the source gave the alert's real labels. */
  labels: Labels;
  text: string;
  url?: string;
  /** The id of the PagerDuty incident that it links to. */
  pagerduty?: string;
  /** When the source says that it began, which tells a repeat from a return. */
  startedAt?: string;
  /** Set if an app posted it in Slack. */
  post?: Post;
}

export interface Post {
  place: Place;
  edited: boolean;
  /** How many alerts the title counts, in the style of Alertmanager and Grafana: `[FIRING:2]`. */
  size?: number;
  /** The title says that every alert in the group is over. */
  allResolved: boolean;
  words: string[];
  /** The words that a later post must have to be about the same thing. */
  anchors: string[];
}

/** The part of a sighting that real labels settle. */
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

export function readNotification({
  status,
  labels,
  annotations,
  startsAt,
  generatorURL,
}: Notification): AlertEvent {
  const at = Date.now();
  const { summary, description, ...others } = annotations;
  const lines = [summary, description, ...Object.entries(others).map(([name, value]) => `${name}: ${value}`)];
  return {
    // A sender's retries and its reminders look alike. Only the reminders are minutes apart.
    id: `webhook:${digest([labels, startsAt, status, Math.floor(at / 60_000)])}`,
    at,
    status,
    ...identifiedBy(labels),
    text: clip(lines.filter(Boolean).join("\n"), TEXT_LENGTH),
    url: generatorURL || undefined,
    startedAt: startsAt,
  };
}

/** Such as `HighErrorRate on checkout, web-1`. */
export function titleOf({ name, labels }: Pick<AlertEvent, "name" | "labels">): string {
  const places = new Set(PLACE_LABELS.flatMap((label) => labels[label] ?? []));
  const unsaid = [...places].filter((place) => !name.includes(place)).slice(0, 2);
  return inline(unsaid.length > 0 ? `${name} on ${unsaid.join(", ")}` : name, 140);
}
