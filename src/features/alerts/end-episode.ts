import type { Place, Requester } from "../../core/request.ts";
import { allCalls, latestCalls, type Run } from "../../core/thread.ts";
import { elapsed } from "../../core/words.ts";
import { threadMailbox, toOutbox } from "../../engine/index.ts";
import type { Change } from "../../storage/index.ts";
import { ENDING_NOTES } from "./alerts-in-thread.ts";
import { requesterFor, type AlertDeps } from "./deps.ts";
import { episodeId, episodeTitle, type Episode } from "./episodes.ts";
import { openAlerts, outageMailbox } from "./outages.ts";

/** Tells an episode's outage, if it has one, of its present state. */
export function tellOutage({ board }: AlertDeps, episode: Episode): Change[] {
  const { first, look, ended, outage, grouping } = episode;
  if (!look || !outage) return [];
  const { place, triage, agent, thread = board.threadAt(place) } = look;
  const id = episodeId(episode, place.channel);
  const member = {
    id,
    name: first.name,
    key: first.key,
    title: episodeTitle(episode),
    at: first.at,
    keys: grouping?.keys ?? [],
    place,
    thread,
    triage,
    agent,
    text: outage.leads && !first.post ? first.text.slice(0, 500) : undefined,
    ended: ended && { at: ended.at, resolved: ended.how !== "replaced" },
  };
  const open = openAlerts(outage.id);
  return [ended ? open.remove(id) : open.add(id, first.at), outageMailbox.send(outage.id, { member })];
}

/** Tells an episode's thread that it is over, and withdraws the cards that it no longer needs. */
export async function close(deps: AlertDeps, episode: Episode): Promise<Change[]> {
  const { first, look, ended, outage } = episode;
  if (!look || !ended) return [];
  const { place } = look;
  const [thread, by] = [deps.board.threadAt(place), requesterFor(first)];
  const resolved = ended.how !== "replaced";
  const source = ended.how === "gone" ? " Alertmanager no longer lists it." : "";
  const news = `${episodeTitle(episode)}, after ${elapsed(ended.at - first.at)}.${source}`;
  const reply = { kind: "reply", place, requester: by, text: `**Alert resolved:** ${news}` } as const;
  const note = `${resolved ? ENDING_NOTES.resolved : ENDING_NOTES.replaced}: ${news}`;
  return [
    ...(resolved && !outage?.quiet ? [toOutbox(thread, reply)] : []),
    threadMailbox.send(look.thread ?? thread, { kind: "note", run: look.triage, text: note }),
    ...(await withdraw(deps, by, place, look.fixes, { at: ended.at, resolved })),
    ...tellOutage(deps, episode),
  ];
}

/** Stops the runs that might still ask for a fix. */
export async function withdraw(
  { board, engine }: AlertDeps,
  by: Requester,
  place: Place,
  fixes: string[],
  { at, resolved }: { at: number; resolved: boolean },
): Promise<Change[]> {
  if (fixes.length === 0) return [];
  const thread = board.threadAt(place);
  const { runs } = await engine.thread(thread);
  const why = resolved
    ? "The alert is over, so this is no longer needed."
    : "The alert has fired anew in another thread, so this is withdrawn.";
  return fixes
    .filter((run) => !hasStartedFix(runs.get(run)))
    .map((run) =>
      threadMailbox.send(thread, { kind: "stop", stop: { id: run, run, thread, by, place, why, at } }),
    );
}

/** A run whose fix has gone ahead is left to check it and report. */
function hasStartedFix(run: Run | undefined): boolean {
  if (!run || latestCalls(run).some(({ state }) => state === "waiting")) return false;
  return allCalls(run).some(({ write }) => write);
}
