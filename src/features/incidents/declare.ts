import { z } from "zod";
import { Problem } from "../../core/errors.ts";
import type { PlanContext } from "../../core/planner.ts";
import type { Place } from "../../core/request.ts";
import type { Step } from "../../core/thread.ts";
import { isPublic } from "../../core/visibility.ts";
import { clipLine } from "../../core/words.ts";
import { alertsIn } from "../alerts/alerts-in-thread.ts";
import { askerOf } from "../asker-of.ts";
import { askerIn, dataOf } from "../oncall/ops.ts";
import { linkTo, postCard } from "./card.ts";
import { addIncident, incidentIn, type Incident, type IncidentDeps, type Severity } from "./incidents.ts";

const pagerDutyIncidents = z.object({ rows: z.array(z.object({ id: z.string() })) });

/** A thread has one open incident, so two people who press the button at once declare one. */
export async function declare(
  deps: IncidentDeps,
  context: PlanContext,
  given: { title: string; severity?: Severity },
): Promise<Step> {
  const { thread, run } = context;
  const last = await incidentIn(deps.store, thread.id);
  const isOwn = last?.history[0]?.run === run.id;
  // A slash command or a direct message is in no thread of its own, so there a new title is a new incident.
  const isShared = run.request.place.thread !== undefined && !run.request.place.direct;
  const known = last && (isOwn || (isShared && !last.resolvedAt)) ? last : undefined;
  const incident = await postCard(
    deps,
    known ?? (await addIncident(deps.store, thread.id, await draft(deps, context, given))),
  );
  const { name } = await deps.directory.person(askerOf(context));
  const link = await linkTo(deps, incident);
  return {
    text:
      known && !isOwn
        ? `${link} is already open for this thread.`
        : `${name} declared ${link}, as ${incident.severity}.`,
  };
}

async function draft(
  deps: IncidentDeps,
  context: PlanContext,
  { title: typed, severity = "sev2" }: { title: string; severity?: Severity },
): Promise<Omit<Incident, "number">> {
  const { thread, run } = context;
  const { place } = run.request;
  const alerts = alertsIn(thread);
  const title = typed || [...new Set(alerts.map((alert) => alert.title))].join("; ");
  if (!title)
    throw new Problem("no_title", "Say what is wrong, as in `incident declare sev2 Checkout is failing`.");
  if (place.direct && !deps.channel)
    throw new Problem(
      "no_channel",
      "Declare it in a channel, where others will see it, or set `incidents.channel`.",
    );

  const services = new Set(alerts.map(({ target }) => target?.service));
  const service = services.size === 1 ? alerts[0]?.target?.service : undefined;
  const at = Date.now();
  return {
    title: clipLine(title, 120),
    severity,
    service,
    pagerduty: alerts[0]?.pagerduty ?? (service && (await onlyPagerDutyIncident(deps, context, service))),
    declaredAt: at,
    origin:
      place.thread && !place.direct
        ? { thread: thread.id, url: await deps.board.linkTo({ ...place, message: undefined }) }
        : undefined,
    place: { channel: await channelFor(deps, place) },
    history: [{ run: run.id, at, by: askerOf(context), did: `declared the incident, as ${severity}` }],
  };
}

/** An incident from a private channel stays there. One from a direct message is posted, since others must see it. */
async function channelFor({ channel, directory }: IncidentDeps, place: Place): Promise<string> {
  return channel && (place.direct || (await isPublic(directory, place))) ? channel : place.channel;
}

/** The service's open PagerDuty incident, if it has exactly one. Among several, a guess could resolve the wrong one. */
async function onlyPagerDutyIncident(
  { lookUp }: IncidentDeps,
  context: PlanContext,
  service: string,
): Promise<string | undefined> {
  const outcome = await lookUp(askerIn(context), "list_incidents", { service });
  const rows = dataOf(outcome, pagerDutyIncidents)?.rows ?? [];
  return rows.length === 1 ? rows[0]?.id : undefined;
}
