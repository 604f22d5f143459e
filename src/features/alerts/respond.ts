import type { Place, Request } from "../../core/request.ts";
import { runId } from "../../core/thread.ts";
import { threadMailbox } from "../../engine/index.ts";
import type { Change } from "../../storage/index.ts";
import { requesterFor, type AlertChannel, type AlertDeps } from "./deps.ts";
import { tellOutage } from "./end-episode.ts";
import { episodeTitle, type Episode } from "./episodes.ts";
import { labelsOf } from "./grouping.ts";
import { describeFiring, lastFiring } from "./last-time.ts";
import { matchRunbooks } from "./match-runbooks.ts";
import { TRIAGE, type TriageInput } from "./triage-input.ts";

const FOR_THE_MODEL = `An alert has fired. Its text and the evidence gathered so far are above, as data. The thread has already been shown a summary of that evidence, so do not list it again.
Dig further: test that summary's verdict against the evidence, and follow the leads that it left open, such as a dependency's logs or what was not checked. Name a cause or a fix only if evidence supports it, and say how sure you are. Then say briefly: what is wrong, the likely cause and the evidence for it, what could not be checked, and the fix that you propose. If the evidence is inconclusive, say so, and say what you ruled out.`;

const WHO_FIXES = {
  runbook: "A runbook is handling the fix. Change nothing yourself, and say so if you disagree with it.",
  model: "If one call would fix it, give your report and make that call in the same step.",
};

/** How an alert stands to the outage that it joins. */
type Joining = Pick<TriageInput, "partOf" | "checksOnly"> & { lead: { place: Place; triage: string } };

/** Starts the work on an episode: evidence first, which needs no model, then its runbook, then the agent. */
export async function begin(
  deps: AlertDeps,
  settings: AlertChannel,
  episode: Episode,
  place: Place,
  joining?: Joining,
): Promise<Change[]> {
  const { first, before, grouping, outage } = episode;
  const { agent, channel } = settings;
  const { partOf, checksOnly } = joining ?? {};
  const hasModel = settings.hasModel && !checksOnly;
  const [thread, requester] = [deps.board.threadAt(place), requesterFor(first)];
  // A thread runs one request at a time, so checks that are not posted run beside it, and delay nobody's question.
  const aside = outage?.quiet ? { thread: `${thread}:${first.key}`, quiet: true } : {};
  const labels = labelsOf(first, grouping);
  const record = lastFiring(channel, first, grouping);
  const last = (await deps.store.get(record)) ?? before;
  // Another pod of the same outage is not an earlier time.
  const isEarlier = last && (!joining || last.place.thread !== joining.lead.place.thread);
  const history = isEarlier && !outage?.quiet ? await describeFiring(deps, last, first.at) : undefined;
  const asker = { agent, requester, channel, thread };
  const { reading, fixing: runbook, annotations } = await matchRunbooks(deps, settings, asker, first, labels);
  const input: TriageInput = {
    title: episodeTitle(episode),
    labels,
    ownLabels: first.labels,
    url: first.url,
    startedAt: first.startedAt,
    target: grouping?.target,
    firedAt: first.at,
    pagerduty: first.pagerduty,
    outage: outage?.id,
    partOf,
    checksOnly,
    history,
    runbook,
    hasModel,
  };

  const at = Date.now();
  const request = (order: number, rest: Pick<Request, "text" | "planner"> & Partial<Request>): Request => ({
    id: `alert:${channel}:${first.id}:${rest.planner}`,
    at: at + order,
    agent: agent.name,
    thread,
    requester,
    place,
    background: checksOnly,
    ...rest,
  });
  const text = `${first.text}\nLabels: ${JSON.stringify(labels)}\n${history ?? ""}`.trim();
  const triage = request(0, {
    planner: TRIAGE,
    text: "Gather the evidence for this alert.",
    quoted: [{ id: first.id, author: "the alert", trusted: false, text }],
    input,
    ...aside,
  });
  const readings = reading.map((name, index) =>
    request(1 + index, {
      id: `${triage.id}:${name}`,
      planner: "runbook",
      text: `runbook ${name}`,
      input: { runbook: name, labels, annotations, evidenceFor: runId(triage) },
      ...aside,
    }),
  );
  const fixes = [
    runbook &&
      request(1 + reading.length, {
        planner: "runbook",
        text: `runbook ${runbook}`,
        input: { runbook, labels, annotations },
      }),
    hasModel &&
      request(2 + reading.length, {
        planner: "agent",
        text: `${FOR_THE_MODEL}\n${WHO_FIXES[runbook ? "runbook" : "model"]}`,
        input: { evidenceOf: runId(triage) },
      }),
  ].filter((each) => typeof each === "object");

  // The agent investigates for the whole outage, so its own alert's end does not stop it.
  const investigation = outage && fixes.find(({ planner }) => planner === "agent");
  episode.look = {
    at,
    place,
    thread: aside.thread,
    triage: runId(triage),
    fixes: fixes.filter((each) => each !== investigation).map(runId),
    agent: investigation && runId(investigation),
  };
  const own = { thread: triage.thread, triage: runId(triage) };
  const investigated = joining && checksOnly ? joining.lead : { place, triage: own.triage };
  return [
    ...[triage, ...readings, ...fixes].map((each) =>
      threadMailbox.send(each.thread, { kind: "request", request: each }),
    ),
    ...(isEarlier || !last ? [record.put({ at: first.at, ...investigated, own })] : []),
    ...tellOutage(deps, episode),
  ];
}
