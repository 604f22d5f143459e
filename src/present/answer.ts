import type { Call, Run, Step, Thread } from "../core/thread.ts";
import { clip, count } from "../core/words.ts";
import { readDataset } from "./dataset.ts";
import { type Exhibit, hasSources, offerOf, resultOf, toExhibit, toStore } from "./exhibit.ts";
import { type CheckedFigure, checkFigures, markUnverified } from "./figures/check.ts";

/** Kept with an answer, for its list of sources. */
export interface Findings extends Exhibit {
  figures: CheckedFigure[];
}

/** More would bury the answer, so the next few get a button. */
const MOST = { shown: 2, offered: 3 };

export const callsOf = (run: Run): Call[] => run.steps.flatMap(({ calls }) => calls);

/** What people wrote in the thread. The bot's own earlier answers prove nothing. */
function wordsOfPeople({ events }: Thread): string[] {
  return events.flatMap((event) =>
    event.type === "request"
      ? [event.request.text, ...event.earlier.filter(({ trusted }) => trusted).map(({ text }) => text)]
      : [],
  );
}

function findingsOf(figures: CheckedFigure[]): Findings {
  const unverified = figures.filter(({ match }) => !match).length;
  const summary =
    unverified === 0
      ? `${count(figures.length, "figure")} checked and matched.`
      : `⚠️ ${unverified} of ${count(figures.length, "figure")} matched no tool result and nothing that you wrote.`;
  return { notes: [summary], figures };
}

/** The tables that an answer rests on: those it quotes, and charts that it fetched last. Failing both, its last lookup. */
function chooseShown(run: Run, tables: Call[], quoted: (Call | undefined)[]): Call[] {
  const quotes = (call: Call): number => quoted.filter((each) => each === call).length;
  const lastStep = run.steps.at(-1)?.calls ?? [];
  const isFreshChart = (call: Call): boolean =>
    lastStep.includes(call) && readDataset(resultOf(call))?.hints.chart !== undefined;
  const best = tables
    .filter((call) => quotes(call) > 0 || isFreshChart(call))
    .sort((a, b) => quotes(b) - quotes(a))
    .slice(0, MOST.shown);
  if (best.length > 0 || quoted.some(Boolean)) return tables.filter((call) => best.includes(call));
  return tables.filter((call) => call === lastStep.at(-1));
}

/** Marks a model's unverified figures, and puts under its answer the tables that it rests on. */
export function dressAnswer(
  answer: Step,
  { thread, run }: { thread: Thread; run: Run },
  wanted: { check: boolean; tables: boolean },
): Step {
  // One row says no more than the sentence that quotes it.
  const tables = wanted.tables
    ? callsOf(run).filter((call) => (readDataset(resultOf(call))?.rows.length ?? 0) > 1)
    : [];
  if (!wanted.check && tables.length === 0) return answer;

  const { text = "" } = answer;
  const calls = wanted.check ? [...thread.calls.values()] : callsOf(run);
  const found = checkFigures(text, { results: calls.map(resultOf), userTexts: wordsOfPeople(thread) });
  const figures = wanted.check ? found : [];
  if (figures.length === 0 && tables.length === 0) return answer;

  const quoted = found.map(({ match }) => calls[match?.result ?? -1]);
  const shown = chooseShown(run, tables, quoted);
  const offered = tables.filter((call) => !shown.includes(call)).slice(-MOST.offered);
  const named = (prefix: string, call: Call): string =>
    clip(`${prefix}: ${readDataset(resultOf(call))?.hints.title ?? call.tool}`, 40);
  const cited = figures.length > 0 || shown.some(hasSources);
  return {
    ...answer,
    text: markUnverified(text, figures),
    exhibits: toStore([
      ...(figures.length > 0 ? [findingsOf(figures)] : []),
      ...shown.flatMap((call) => toExhibit(resultOf(call)) ?? []),
    ]),
    offers: [
      ...(answer.offers ?? []),
      ...(cited ? [offerOf(run, "Sources", "sources", run.id)] : []),
      ...shown.map((call) => offerOf(run, shown.length > 1 ? named("CSV", call) : "CSV", "csv", call.id)),
      ...offered.map((call) => offerOf(run, named("Table", call), "table", call.id)),
    ],
  };
}
