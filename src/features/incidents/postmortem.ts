import { elapsed, inline, quoted } from "../../core/words.ts";
import { alertsIn } from "../alerts/alerts-in-thread.ts";
import { describeFix, fixesIn } from "../alerts/fixes.ts";
import { verdictIn } from "../alerts/stored-verdict.ts";
import type { Incident } from "./incidents.ts";
import type { Timeline } from "./timeline.ts";

/** A message shows this many entries. The file has them all. */
const MOST_SHOWN = 80;

const TO_WRITE = "_To be written._";

const stamp = (at: number): string => new Date(at).toISOString().slice(0, 19).replace("T", " ");

function summaryOf(
  { severity, declaredAt, resolvedAt }: Incident,
  { entries, gaps }: Timeline,
): { heading: string; lines: string[]; gaps: string[] } {
  const began = entries[0]?.at ?? declaredAt;
  const day = stamp(began).slice(0, 10);
  const span = resolvedAt ? `${elapsed(resolvedAt - began)} from first sign to resolution` : "still open";
  return {
    heading: `${severity}, ${span}. Times are UTC, from ${day}.`,
    lines: entries.map(({ at, text }) => `- \`${stamp(at).replace(`${day} `, "")}\` ${text}`),
    gaps: gaps.map((gap) => `- ${gap}`),
  };
}

export function timelineMessage(incident: Incident, timeline: Timeline): string {
  const { heading, lines, gaps } = summaryOf(incident, timeline);
  const surplus = lines.length - MOST_SHOWN;
  if (surplus > 0) lines.splice(MOST_SHOWN / 2, surplus, `- ${surplus} more entries are in the file.`);
  return `**Timeline of incident ${incident.number}: ${inline(incident.title, 120)}**\n${heading}\n\n${[...lines, ...gaps].join("\n")}`;
}

/** A Markdown document that holds what is on record, and leaves to people what only they know. */
export function postmortemDraft(incident: Incident, timeline: Timeline, owner: string | undefined): string {
  const { number, title, origin, note } = incident;
  const { heading, lines, gaps } = summaryOf(incident, timeline);
  const alerts = timeline.threads.flatMap(alertsIn);
  const causes = new Set(alerts.flatMap(({ run }) => verdictIn(run.steps.at(-1))?.cause ?? []));
  const list = (items: Iterable<string>): string => [...items].map((item) => `- ${item}`).join("\n");
  const sections = {
    Summary: list([
      heading,
      `Owner: ${owner ?? "nobody"}`,
      ...(origin ? [`[Where it began](${origin.url})`] : []),
    ]),
    Impact: TO_WRITE,
    Detection: list(new Set(alerts.map((alert) => alert.title))),
    Cause: causes.size > 0 && `What triage suspected at the time, still to be confirmed:\n\n${list(causes)}`,
    Resolution: list([
      ...timeline.threads.flatMap(fixesIn).map(({ call }) => describeFix(call)),
      ...(note ? [`Note: ${quoted(note.text, 500)}`] : []),
    ]),
    Timeline: [...lines, ...gaps].join("\n"),
    Lessons: TO_WRITE,
    "Follow-up actions": TO_WRITE,
  };
  const body = Object.entries(sections).map(([name, text]) => `## ${name}\n\n${text || TO_WRITE}`);
  return `${[`# Postmortem draft: incident ${number}, ${inline(title, 120)}`, ...body].join("\n\n")}\n`;
}
