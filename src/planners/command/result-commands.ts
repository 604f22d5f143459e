import { Problem } from "../../core/errors.ts";
import type { StoredFile } from "../../core/files.ts";
import type { Command, Finisher, PlanContext } from "../../core/planner.ts";
import { personBehind, type Request } from "../../core/request.ts";
import type { Store } from "../../core/store.ts";
import type { Call, Run, Step, Thread } from "../../core/thread.ts";
import { callsOf, resultOf, sourcesOf, toCsv, toStore, toTable } from "../../present/index.ts";
import { showResult } from "./run-command.ts";

export interface ResultParts {
  store: Store;
  retention: number;
  thread: (id: string) => Promise<Thread>;
}

/** Nothing, for the latest, or as buttons give it: the id of a run or a call, then perhaps that of its thread. */
const REFERENCE = /^(?:please\W*|(([\da-f]{20})(?:-\d+-\d+)?)(?: (\S+))?)?$/i;

const isTabular = (call: Call): boolean => toTable(resultOf(call)) !== undefined;

/** The calls whose tables stand under an answer, which are those with a CSV button there. */
function shownUnder({ offers = [] }: Step, thread: Thread): Call[] {
  return offers.flatMap(({ command }) => thread.calls.get(/^csv (\S+)/.exec(command)?.[1] ?? "") ?? []);
}

const answerOf = (run: Run): Step => run.steps.at(-1) ?? {};

/** The runs that a command may be about, newest first, and the one call if it names one. */
type Found = { thread: Thread; runs: Run[]; call?: Call };

const everythingIn = (thread: Thread): Found => ({ thread, runs: [...thread.runs.values()].reverse() });

/** An id must not carry a result out of the channel that it was shown in, except to whoever asked for it. */
function maySee({ requester, place }: Request, origin: Request): boolean {
  const wasShownHere = origin.place.channel === place.channel && !origin.quiet;
  return requester.kind === "person" && (wasShownHere || personBehind(origin.requester) === requester.id);
}

async function lookUp(parts: ResultParts, rest: string, context: PlanContext): Promise<Found> {
  const [, id, runId, threadId] = REFERENCE.exec(rest) ?? [];
  if (!id || !runId) return everythingIn(context.thread);
  const thread = threadId ? await parts.thread(threadId) : context.thread;
  const run = thread.runs.get(runId);
  if (!run || (threadId && !maySee(context.run.request, run.request)))
    throw new Problem("no_result", "That result is not kept here any more. Ask for it again.");
  return { thread, runs: [run], call: thread.calls.get(id) };
}

/** The tables of the newest run that has any: those it showed, or else its last. */
function latestTables({ thread, runs }: Found): Call[] {
  for (const run of runs) {
    const shown = shownUnder(answerOf(run), thread);
    const tables = shown.length > 0 ? shown : callsOf(run).filter(isTabular).slice(-1);
    if (tables.length > 0) return tables;
  }
  return [];
}

function tablesIn(found: Found): [Call, ...Call[]] {
  const [first, ...others] = found.call ? [found.call].filter(isTabular) : latestTables(found);
  if (first) return [first, ...others];
  throw new Problem("no_table", "There is no table in this thread yet. Ask in the thread that has one.");
}

async function storeCsv({ store, retention: ttl }: ResultParts, calls: Call[]): Promise<StoredFile[]> {
  const files = calls.flatMap((call) => {
    const table = toTable(resultOf(call));
    const words = (table?.title ?? call.tool).match(/[\p{L}\p{N}]+/gu) ?? ["table"];
    return table
      ? [{ name: `${words.join("-").slice(0, 80)}.csv`, key: `csv:${call.id}`, value: toCsv(table) }]
      : [];
  });
  await store.commit(
    [],
    files.map(({ key, value }) => ({ do: "put", key, value, ttl })),
  );
  return files.map(({ name, key, value }) => ({
    name,
    key,
    mimeType: "text/csv",
    bytes: Buffer.byteLength(value),
  }));
}

/** The commands behind the buttons under a table. Typed alone, each is about the latest. */
export function resultCommands(parts: ResultParts): Command[] {
  const command = (name: string, summary: string, next: Command["next"]): Command => ({
    name,
    usage: name,
    summary,
    takes: (rest) => REFERENCE.test(rest),
    next,
  });
  return [
    command("table", "shows this thread's latest table", async (rest, context) => {
      const found = await lookUp(parts, rest, context);
      const [table] = tablesIn(found);
      return showResult(found.runs.find((run) => callsOf(run).includes(table)) ?? context.run, table);
    }),
    command("csv", "sends it as a file, with exact values", async (rest, context) => ({
      files: await storeCsv(parts, tablesIn(await lookUp(parts, rest, context))),
    })),
    command("sources", "lists where the latest figures came from", async (rest, context) => {
      const { thread, runs, call } = await lookUp(parts, rest, context);
      for (const answer of runs.map(answerOf)) {
        const exhibits = call ? sourcesOf({}, [call]) : sourcesOf(answer, shownUnder(answer, thread));
        if (exhibits.length > 0) return { exhibits: toStore(exhibits) };
      }
      throw new Problem(
        "no_sources",
        "Nothing in this thread has sources yet. Ask in the thread that has the figures.",
      );
    }),
  ];
}

/** Attaches the latest tables to an answer whose question asks for CSV in plain words. */
export function csvOnRequest(parts: ResultParts): Finisher {
  return async (answer, { thread, run }) => {
    if (!/(?<![.\w])csv\b/i.test(run.request.text)) return answer;
    const shown = shownUnder(answer, thread);
    const tables = shown.length > 0 ? shown : latestTables(everythingIn(thread));
    if (tables.length === 0) return answer;
    return { ...answer, files: [...(answer.files ?? []), ...(await storeCsv(parts, tables))] };
  };
}
