import { digest } from "../../core/ids.ts";
import type { Panel } from "../../core/outlet.ts";
import type { Offer } from "../../core/thread.ts";
import { showable, type Placed } from "../../core/visibility.ts";
import { elapsed } from "../../core/words.ts";
import {
  changeIncident,
  getIncident,
  openIncidents,
  SEVERITIES,
  type Incident,
  type IncidentDeps,
} from "./incidents.ts";

const idOf = ({ number }: Incident): string => `incident:${number}`;

export const ASK_FOR_NOTE = "What was wrong, and what fixed it? This is shown if it happens again.";

export const reopenOffer = ({ number }: Incident): Offer => ({
  label: "Reopen",
  command: `incident reopen ${number}`,
});

function cardOf(incident: Incident): Panel {
  const { number, title, severity, owner, declaredAt, resolvedAt, origin, pagerduty, note } = incident;
  const offers = [
    { label: "Take it", command: `incident take ${number}` },
    ...SEVERITIES.filter((other) => other !== severity).map((other) => ({
      label: `Make it ${other}`,
      command: `incident severity ${number} ${other}`,
    })),
    { label: "Resolve", command: `incident resolve #${number}`, ask: ASK_FOR_NOTE },
  ];
  return {
    title: `${resolvedAt ? "Resolved incident" : "Incident"} ${number}: ${title}`,
    text: note?.text,
    fields: [
      { label: "Severity", value: severity },
      { label: "Owner", value: owner ? { person: owner } : "Nobody yet" },
      resolvedAt
        ? { label: "Lasted", value: elapsed(resolvedAt - declaredAt) }
        : { label: "Declared", value: { since: declaredAt } },
      ...(origin ? [{ label: "Background", value: { url: origin.url, label: "Where it began" } }] : []),
      ...(pagerduty ? [{ label: "PagerDuty", value: pagerduty }] : []),
    ],
    offers: resolvedAt ? [reopenOffer(incident)] : offers,
  };
}

/** Posts an incident's card, unless it has one. */
export async function postCard({ board, store }: IncidentDeps, incident: Incident): Promise<Incident> {
  if (incident.place.thread) return incident;
  const place = await board.open(idOf(incident), incident.place, cardOf(incident), { urgent: true });
  return changeIncident(store, incident.number, (now) => ({ ...now, place }), board.threadAt(place));
}

/** Two updates can reach Slack in the wrong order, so this repeats until the card matches the stored incident. */
export async function redrawCard(deps: IncidentDeps, incident: Incident): Promise<void> {
  await deps.board.update(idOf(incident), cardOf(incident));
  const now = await getIncident(deps.store, incident.number);
  if (digest(now) !== digest(incident)) await redrawCard(deps, now);
}

/** Such as `[Incident 3](…)`, in Markdown. */
export async function linkTo({ board }: IncidentDeps, { number, place }: Incident): Promise<string> {
  const url = place.thread && (await board.linkTo(place).catch(() => undefined));
  return url ? `[Incident ${number}](${url})` : `Incident ${number}`;
}

/** A Markdown list of the open incidents that may be shown where it was asked for, or nothing. */
export async function listOpen(deps: IncidentDeps, asked: Placed): Promise<string> {
  return listIncidents(deps, await showable(deps.directory, await openIncidents(deps.store), asked));
}

export async function listIncidents(deps: IncidentDeps, open: Incident[]): Promise<string> {
  const lines = open.map(async (incident) => {
    const { severity, title, owner, declaredAt } = incident;
    const who = owner ? `${(await deps.directory.person(owner)).name} has it` : "**nobody has it**";
    return `- ${await linkTo(deps, incident)}, ${severity}: ${title}. Open for ${elapsed(Date.now() - declaredAt)}; ${who}.`;
  });
  return (await Promise.all(lines)).join("\n");
}
