import { isAmong, whyRefused } from "../../core/directory.ts";
import { nameOf, personBehind, type Request } from "../../core/request.ts";
import { runId, type Run } from "../../core/thread.ts";
import { notice, type Stop } from "../mail/letters.ts";
import type { Parts } from "../parts.ts";
import { turnAway, waitingRequests } from "./intake.ts";
import type { ThreadWriter } from "./writer.ts";

/** Marks the runs that a Stop applies to, and drops such requests as have not begun. Returns those runs. */
export async function applyStop(parts: Parts, writer: ThreadWriter, stop: Stop): Promise<Run[]> {
  const { by, place } = stop;
  const person = by.kind === "person" ? await parts.directory.person(by.id) : undefined;
  const isAdmin = person !== undefined && (await isAmong(parts.directory, by.id, parts.policy.admins));
  const isMember = person !== undefined && !whyRefused(person, parts.policy.guests);

  const named = (request: Request): boolean =>
    stop.run ? runId(request) === stop.run : request.at <= stop.at;
  const allowed = ({ requester }: Request): boolean => {
    if (nameOf(requester) === nameOf(by)) return true;
    // What an alert or a schedule started is nobody's own, so any member may stop it.
    return isMember && (isAdmin || (personBehind(requester) ?? by.id) === by.id);
  };
  const open = [...writer.thread.open].filter((run) => named(run.request) && !run.stopped);
  const runs = open.filter((run) => allowed(run.request));
  const unbegun = waitingRequests(writer).filter(({ request }) => named(request) && allowed(request));

  const why = stop.why ?? `Stopped by ${person?.name ?? nameOf(by)}.`;
  for (const run of runs) writer.record(run, { type: "stopped", by: nameOf(by), why });
  for (const letter of unbegun) turnAway(parts, writer, letter, why, { stoppedBy: nameOf(by) });
  if (person && runs.length + unbegun.length === 0) {
    const text =
      open.length > 0 ? "Only whoever asked, or an admin, can stop this." : "Nothing is running here.";
    writer.hold.stage(notice(person.id, place, text));
  }
  return runs;
}
