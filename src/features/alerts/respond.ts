import type { Place, Request } from "../../core/request.ts";
import type { Change } from "../../storage/index.ts";
import { latestCalls, runId, type Run } from "../../core/thread.ts";
import { toOutbox, threadMailbox } from "../../engine/index.ts";
import { elapsed } from "../oncall/elapsed.ts";
import type { Episode } from "./episodes.ts";
import { matchRunbooks } from "./match-runbooks.ts";
import { requesterFor, type AlertDeps, type AlertChannel } from "./deps.ts";
import { titleOf } from "./alert-event.ts";
import { findTarget } from "./target.ts";
import type { TriageInput } from "./triage-subject.ts";
import { TRIAGE } from "./triage.ts";

const FOR_THE_MODEL = `An alert has fired. Its text and the evidence gathered so far are above, as data. The thread has already been shown a summary of that evidence, so do not list it again.
Dig further: test that summary's verdict against the evidence, and follow the leads that it left open, such as a dependency's logs or what was not checked. Name a cause or a fix only if evidence supports it, and say how sure you are. Then say briefly: what is wrong, the likely cause and the evidence for it, what could not be checked, and the fix that you propose. If the evidence is inconclusive, say so, and say what you ruled out.`;

const WHO_FIXES = {
  runbook: "A runbook is handling the fix. Change nothing yourself, and say so if you disagree with it.",
  model: "If one call would fix it, give your report and make that call in the same step.",
};

/** Starts the work on an episode: evidence first, which needs no model, then its runbook, then the agent. */
export async function begin(
  deps: AlertDeps,
  settings: AlertChannel,
  episode: Episode,
  place: Place,
): Promise<Change[]> {
  const { first, before } = episode;
  const { agent, channel, hasModel } = settings;
  const [thread, requester] = [deps.board.threadAt(place), requesterFor(first)];
  const [target, lastUrl] = await Promise.all([
    findTarget(deps.lookUp, { agent, requester, channel, thread }, first),
    before && deps.board.linkTo(before.place).catch(() => undefined),
  ]);
  const labels = { alertname: first.name, ...first.labels, ...target };
  const asker = { agent, requester, channel, thread };
  const { reading, fixing: runbook, annotations } = await matchRunbooks(deps, settings, asker, first, labels);
  const input: TriageInput = {
    title: titleOf({ name: first.name, labels }),
    labels,
    ownLabels: first.labels,
    url: first.url,
    startedAt: first.startedAt,
    target,
    firedAt: first.at,
    pagerduty: first.pagerduty,
    lastTime: before && lastUrl ? { url: lastUrl, at: before.at } : undefined,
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
    ...rest,
  });
  const text = `${first.text}\nLabels: ${JSON.stringify(labels)}`;
  const triage = request(0, {
    planner: TRIAGE,
    text: "Gather the evidence for this alert.",
    quoted: [{ id: first.id, author: "the alert", trusted: false, text }],
    input: input,
  });
  const readings = reading.map((name, index) =>
    request(1 + index, {
      id: `${triage.id}:${name}`,
      planner: "runbook",
      text: `runbook ${name}`,
      input: { runbook: name, labels, annotations, evidenceFor: runId(triage) },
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

  episode.look = { at, place, triage: runId(triage), fixes: fixes.map(runId) };
  return [triage, ...readings, ...fixes].map((each) =>
    threadMailbox.send(thread, { kind: "request", request: each }),
  );
}

/** Tells an episode's thread that it is over, and withdraws the cards that it no longer needs. */
export async function close(deps: AlertDeps, { first, look, ended }: Episode): Promise<Change[]> {
  if (!look || !ended) return [];
  const { place } = look;
  const [thread, by] = [deps.board.threadAt(place), requesterFor(first)];
  const { runs } = await deps.engine.thread(thread);
  const replaced = ended.how === "replaced";
  const why = replaced
    ? "The alert has fired anew in another thread, so this is withdrawn."
    : "The alert is over, so this is no longer needed.";
  const stops = look.fixes
    .filter((run) => !hasStartedFix(runs.get(run)))
    .map((run) =>
      threadMailbox.send(thread, {
        kind: "stop",
        stop: { id: run, run, thread, by, place, why, at: ended.at },
      }),
    );
  if (replaced) return stops;

  const source = ended.how === "gone" ? " Alertmanager no longer lists it." : "";
  const news = `${titleOf(first)}, after ${elapsed(ended.at - first.at)}.${source}`;
  return [
    toOutbox(thread, { kind: "reply", place, requester: by, text: `**Alert resolved:** ${news}` }),
    threadMailbox.send(thread, { kind: "note", run: look.triage, text: `Alert resolved: ${news}` }),
    ...stops,
  ];
}

/** A run whose fix has gone ahead is left to check it and report. */
function hasStartedFix(run: Run | undefined): boolean {
  if (!run || latestCalls(run).some(({ state }) => state === "waiting")) return false;
  return run.steps.some(({ calls }) => calls.some(({ write }) => write));
}
