import { ownsResults } from "../core/ownership.ts";
import { allCalls, type Call, type Run, type Thread } from "../core/thread.ts";
import { datasetOf } from "./exhibit.ts";

/** Which tables stand under a model's answer. A look-up may hold far more than was asked, so none does by default. */

/** With more tables, the answer's text would be hard to find. */
const MOST_SHOWN = 2;
/** How the system prompt tells a model to ask for a table. */
const MARKER = /^[ \t]*`?\[table:([^\]\n]{1,200})\]`?[ \t\r]*$\n?/gim;
const ASKS_FOR_CHART = /\b(?:chart|graph|plot)\b/i;

/** A table of one row is not shown, because the answer can simply quote it. */
export const hasRows = (call: Call): boolean => (datasetOf(call)?.rows.length ?? 0) > 1;

/** A model knows `bank.list` as `bank__list`. */
const plain = (tool: string): string => tool.toLowerCase().replace(/[^a-z\d]/g, "");

/** An answer without its markers, and the tables that they name. They reach only the requester's own look-ups. */
export function readMarkers(answer: string, thread: Thread, run: Run): { text: string; marked: Call[] } {
  const names = [...answer.matchAll(MARKER)].map(([, name = ""]) => plain(name));
  if (names.length === 0) return { text: answer, marked: [] };
  const own = [...thread.runs.values()].filter(
    (other) => other !== run && ownsResults(run.request, other.request),
  );
  const calls = [...own, run].flatMap(allCalls);
  const marked: Call[] = [];
  for (const name of names.slice(0, MOST_SHOWN)) {
    const call = calls.findLast((each) => plain(each.tool) === name && !marked.includes(each));
    if (call && datasetOf(call)) marked.push(call);
  }
  return { text: answer.replace(MARKER, "").trim(), marked };
}

/**
 * The tables that the model named. Failing those, the series over time that it quotes, and the charts that it
 * fetched last if one was asked for or no person asked. One figure from any other list does not draw the rest.
 */
export function chooseShown(run: Run, tables: Call[], marked: Call[], quoted: (Call | undefined)[]): Call[] {
  if (marked.length > 0) {
    const calls = allCalls(run);
    return marked.toSorted((a, b) => calls.indexOf(a) - calls.indexOf(b));
  }
  const { requester, text } = run.request;
  const fresh = requester.kind !== "person" || ASKS_FOR_CHART.test(text) ? run.steps.at(-1)?.calls : [];
  const quotes = (call: Call): number => quoted.filter((each) => each === call).length;
  const isUsed = (call: Call): boolean => {
    const { period, chart } = datasetOf(call)?.hints ?? {};
    if (chart && fresh?.includes(call)) return true;
    return quotes(call) > 0 && (period !== undefined || chart?.type === "line");
  };
  const best = tables
    .filter(isUsed)
    .sort((a, b) => quotes(b) - quotes(a))
    .slice(0, MOST_SHOWN);
  return tables.filter((call) => best.includes(call));
}
