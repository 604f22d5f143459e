import { z } from "zod";
import { digest } from "../../core/ids.ts";
import { Place } from "../../core/request.ts";
import { isRemark, type Thread } from "../../core/thread.ts";
import { mayShow } from "../../core/visibility.ts";
import { elapsed, quoted } from "../../core/words.ts";
import { defineRecord, type RecordRef } from "../../storage/index.ts";
import { incidentIn } from "../incidents/incidents.ts";
import type { AlertEvent } from "./alert-event.ts";
import { alertsIn } from "./alerts-in-thread.ts";
import type { AlertDeps } from "./deps.ts";
import { describeFix, fixesIn } from "./fixes.ts";
import { labelsOf, type Grouping } from "./grouping.ts";
import { verdictIn } from "./stored-verdict.ts";

const Firing = z.object({
  at: z.number(),
  /** Where it was investigated, and by which triage run: its outage's, if it joined one. */
  place: Place,
  triage: z.string().optional(),
  /** Its own triage run, on which its ending is noted. */
  own: z.object({ thread: z.string(), triage: z.string() }).optional(),
});
export type Firing = z.infer<typeof Firing>;

const firing = defineRecord({
  key: (id: string) => `alert-last:${id}`,
  schema: Firing,
  version: 1,
  ttl: "retention",
});

/** Labels that change when a pod is replaced. */
const OF_ONE_POD =
  /^(?:uid|instance|node|id|name|image|container_id|replicaset|(?:k8s[._])?(?:pod|container)[._](?:uid|ip|id)|pod_template_hash)$/;

/** The part of a pod's name that Kubernetes generates, which has no vowels. */
const POD_SUFFIX = /(?:-[bcdfghj-np-tv-z\d]{6,10})?-[bcdfghj-np-tv-z\d]{5}$|-[\da-z]{8,10}-[\da-z]{5}$/;

/** The record of the last time that the same trouble fired. A new pod's name makes no difference. */
export function lastFiring(
  channel: string,
  event: AlertEvent,
  grouping: Grouping | undefined,
): RecordRef<Firing> {
  const labels = labelsOf(event, grouping);
  const steady = (value: string): string =>
    value === labels.pod && labels.service ? "" : value.replace(POD_SUFFIX, "");
  const identity = event.labels.alertname
    ? Object.entries(labels)
        .filter(([name]) => !labels.pod || !OF_ONE_POD.test(name))
        .map(([name, value]) => `${name}=${labels.pod === value ? steady(value) : value}`)
    : (event.post?.words ?? []).map(steady);
  return firing(digest([channel, ...identity.sort()]).slice(0, 24));
}

/** A Markdown list item about an earlier firing: its cause, its fixes, whether they worked, and people's note. */
export async function describeFiring(deps: AlertDeps, last: Firing, now: number): Promise<string> {
  const { board, engine } = deps;
  const id = board.threadAt(last.place);
  const [url, thread, own] = await Promise.all([
    board.linkTo(last.place).catch(() => undefined),
    engine.thread(id),
    last.own && last.own.thread !== id ? engine.thread(last.own.thread) : undefined,
  ]);
  const alerts = alertsIn(thread);
  const lead = alerts.find(({ run }) => run.id === last.triage) ?? alerts[0];
  const { ended } = alertsIn(own ?? thread).find(({ run }) => run.id === last.own?.triage) ?? lead ?? {};
  const fixes = [thread, own]
    .flatMap((each) => (each ? fixesIn(each) : []))
    .filter(({ at }) => at <= (ended?.at ?? now));
  const ran = fixes.findLast(({ call }) => call.outcome?.status === "done");
  const verdict = verdictIn(lead?.run.steps.at(-1));
  const outcome = !ended?.resolved
    ? `The alert was not seen to resolve${ran ? ", so the fix may not have worked" : ""}.`
    : ran
      ? `The alert resolved ${elapsed(ended.at - ran.at)} after ${fixes.length > 1 ? quoted(ran.call.tool) : "that"}, so it seems to have worked.`
      : `The alert resolved after ${elapsed(ended.at - last.at)}, with no fix from here.`;
  const note = await noteOn(deps, last.place, thread);
  const details = [
    verdict && `The cause then: ${verdict.cause ?? "not found"}.`,
    note,
    ...fixes.slice(-3).map((fix) => `Tried: ${describeFix(fix.call)}.`),
    outcome,
  ];
  return [
    `- **Fired before:** ${url ? `[last time](${url})` : "last time"} was ${elapsed(now - last.at)} earlier`,
    ...(lead ? details.flatMap((detail) => (detail ? [`  - ${detail}`] : [])) : []),
  ].join("\n");
}

/** The note on the thread's incident, or else the last thing that a person wrote there that was not for the bot. */
async function noteOn(
  { store, directory, board }: AlertDeps,
  place: Place,
  thread: Thread,
): Promise<string | undefined> {
  const incident = await incidentIn(store, thread.id);
  const asked = new Set(
    [...thread.runs.values()]
      .filter((run) => run.planner === "command" && !isRemark(run))
      .map(({ request }) => request.place.message),
  );
  const note =
    incident?.note && (await mayShow(directory, incident, { place }))
      ? incident.note
      : (await board.peoplesPosts(place).catch(() => [])).findLast(
          ({ message, text, toBot }) => !toBot && !asked.has(message) && text.split(/\s+/).length > 2,
        );
  return note && `${(await directory.person(note.by)).name} wrote: ${quoted(note.text, 500)}`;
}
