import { Problem } from "../../core/errors.ts";
import { ownsResults } from "../../core/ownership.ts";
import type { PlanContext } from "../../core/planner.ts";
import { allCalls, type Call, type Run, type Step, type Thread } from "../../core/thread.ts";
import type { Engine } from "../../engine/index.ts";
import { readDataset, resultOf, shownPart } from "../../present/index.ts";

/** Finds the results that a command is about. A person gets the whole of their own, and of others' what was shown. */

/** Nothing, for the latest, or as buttons give it: the id of a run or a call, then perhaps that of its thread. */
export const REFERENCE = /^(?:(([\da-f]{20})(?:-\d+-\d+)?)(?: (\S+))?)?$/i;

/** The runs that a command may be about, newest first, and the one call if it names one. */
export type Found = { thread: Thread; runs: Run[]; call?: Call };

/** The part of a table that the requester may see. `cut` is set if its owner would see more. */
export type Visible = { run: Run; call: Call; own: boolean; cut: boolean };

export const answerOf = (run: Run): Step => run.steps.at(-1) ?? {};

/** A person's direct messages are one conversation, but in one of its threads only that thread's runs are meant. */
export function everythingHere({ thread, run: { request } }: PlanContext): Found {
  const { direct, thread: under, message } = request.place;
  const isInThread = direct === true && under !== undefined && under !== message;
  const runs = [...thread.runs.values()].filter((run) => !isInThread || run.request.place.thread === under);
  return { thread, runs: runs.reverse() };
}

const isTabular = (call: Call): boolean => readDataset(resultOf(call)) !== undefined;

/** The calls whose tables stand under an answer, which are those with a CSV button there. */
export function shownUnder({ offers = [] }: Step, thread: Thread): Call[] {
  return offers.flatMap(({ command }) => thread.calls.get(/^csv (\S+)/.exec(command)?.[1] ?? "") ?? []);
}

/** Whether all who read the asker's channel could see a run's answer. */
function wasPostedHere(run: Run, { run: { request } }: PlanContext): boolean {
  return run.request.place.channel === request.place.channel && !run.request.quiet && !answerOf(run).private;
}

export async function findResults(engine: Engine, rest: string, context: PlanContext): Promise<Found> {
  const [, id, runId, threadId] = REFERENCE.exec(rest) ?? [];
  if (!id || !runId) return everythingHere(context);
  const thread = threadId ? await engine.thread(threadId) : context.thread;
  const run = thread.runs.get(runId);
  const { request } = context.run;
  // An id must not carry a result out of the channel that it was shown in, except to whoever asked for it.
  const mayReach = (origin: Run): boolean =>
    request.requester.kind === "person" &&
    (wasPostedHere(origin, context) || ownsResults(request, origin.request));
  if (!run || (threadId && !mayReach(run)))
    throw new Problem("no_result", "That result is not kept here any more. Ask for it again.");
  return { thread, runs: [run], call: thread.calls.get(id) };
}

/** Those of some calls' tables that the asker may have. */
export function visibleOf(calls: Call[], thread: Thread, context: PlanContext): Visible[] {
  const wasShown = (call: Call): boolean =>
    [...thread.runs.values(), ...context.thread.runs.values()].some(
      (run) => wasPostedHere(run, context) && shownUnder(answerOf(run), thread).includes(call),
    );
  return calls.filter(isTabular).flatMap((call): Visible[] => {
    const run = [...thread.runs.values()].find((each) => allCalls(each).includes(call));
    if (!run) return [];
    if (ownsResults(context.run.request, run.request)) return [{ run, call, own: true, cut: false }];
    const part = wasShown(call) && shownPart(call);
    return part ? [{ run, own: false, ...part }] : [];
  });
}

/** The tables of the newest run that has any for the asker: those it showed, or else its last. */
export function latestTables({ thread, runs }: Found, context: PlanContext): Visible[] {
  for (const run of runs) {
    const shown = shownUnder(answerOf(run), thread);
    const calls = shown.length > 0 ? shown : allCalls(run).filter(isTabular).slice(-1);
    const tables = visibleOf(calls, thread, context);
    if (tables.length > 0) return tables;
  }
  return [];
}

export function tablesIn(found: Found, context: PlanContext): [Visible, ...Visible[]] {
  const { thread, runs, call } = found;
  const [first, ...others] = call ? visibleOf([call], thread, context) : latestTables(found, context);
  if (first) return [first, ...others];
  if ((call ? [call] : runs.flatMap(allCalls)).some(isTabular))
    throw new Problem(
      "not_shown",
      "That table was looked up for someone else and has not been shown here. Ask for it yourself, or they can show it.",
    );
  throw new Problem("no_table", "There is no table in this thread yet. Ask in the thread that has one.");
}
