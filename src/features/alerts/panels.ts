import type { Panel } from "../../core/outlet.ts";
import { atMost, clip, count } from "../../core/words.ts";
import type { Episode } from "./episodes.ts";
import { titleOf } from "./alert-event.ts";

const NAMES_SHOWN = 40;

const STATES = { resolved: "Resolved", gone: "Resolved", replaced: "Fired anew" };

/** An alert from a webhook starts its own thread with this. Under another app's post, it only keeps the count. */
export function episodePanel({ first, count: times, heardAt, ended }: Episode): Panel {
  const labels = Object.entries(first.labels).filter(([name]) => name !== "alertname");
  const own = first.post === undefined;
  return {
    title: `${ended ? STATES[ended.how] : "Firing"}: ${titleOf(first)}`,
    text: own
      ? [clip(first.text, 1500), labels.map((pair) => pair.join("=")).join("  ")].join("\n").trim()
      : undefined,
    fields: [
      { label: "Began", value: { since: first.at } },
      ...(times > 1
        ? [
            { label: "Fired", value: count(times, "time") },
            { label: "Last", value: { since: heardAt } },
          ]
        : []),
      ...(first.url ? [{ label: "Source", value: { url: first.url, label: "Open" } }] : []),
    ],
  };
}

/** Names the alerts that the rate limit delays, so that people still see them. */
export function queuePanel(name: string, waiting: Episode[]): Panel {
  if (waiting.length === 0)
    return { title: `${name}: no more are waiting`, text: "Each has its thread, or is over." };
  const titles = waiting.map(({ first }) => clip(titleOf(first), 70));
  const names = atMost(titles, NAMES_SHOWN, (rest) => `and ${rest} more`);
  return {
    title: `${name}: ${count(waiting.length, "alert")} waiting`,
    text: ["Many alerts are firing. These will be looked at in turn:", ...names].join("\n"),
  };
}
