import { allCalls, type Call, type Run, type Step, type Thread } from "../core/thread.ts";
import { clip, count } from "../core/words.ts";
import { chooseShown, hasRows, readMarkers } from "./choose.ts";
import { datasetOf, hasSources, offerOf, resultOf, toExhibit } from "./exhibit.ts";
import { type CheckedFigure, type Examined, examine } from "./figures/check.ts";
import { type CrossCheck, crossCheckOf, mayNeedCrossCheck } from "./figures/cross-check/index.ts";
import { markUnverified, summarise } from "./figures/marks.ts";
import { withDocuments } from "./sources.ts";

/** At most this many tables that are not drawn get a button. */
const MOST_OFFERED = 3;

/** Reaches the model for one answer's cross-check. */
export interface CrossChecker {
  callsShown(): Promise<Call[]>;
  /** `memo` is the answer's, with what this has cost. The `reply` is empty if the model could not be asked. */
  ask(check: CrossCheck): Promise<{ memo: Step["memo"]; reply: string }>;
}

/** What people wrote in the thread. The bot's earlier answers are left out, as they are not evidence. */
function wordsOfPeople({ events }: Thread): string[] {
  return events.flatMap((event) => {
    if (event.type !== "request" && event.type !== "note") return [];
    const remarks = (event.earlier ?? []).filter(({ trusted }) => trusted).map(({ text }) => text);
    return event.type === "request" ? [event.request.text, ...remarks] : remarks;
  });
}

async function crossChecked(
  text: string,
  examined: Examined,
  calls: Call[],
  checker: CrossChecker | undefined,
): Promise<{ figures: CheckedFigure[]; memo?: Step["memo"]; caveat?: string }> {
  const byRule = examined.findings.map(({ figure }) => figure);
  if (!checker || !mayNeedCrossCheck(examined)) return { figures: byRule };
  const shown = new Set(await checker.callsShown());
  const results = calls.map((call) => (shown.has(call) ? resultOf(call) : undefined));
  const check = crossCheckOf(text, examined, results);
  if (!check) return { figures: byRule };
  const { memo, reply } = await checker.ask(check);
  const { figures, unsettled } = check.judge(reply);
  const caveat = `With no second reading of the documents, rules alone checked ${count(unsettled, "figure")}.`;
  return { figures, memo, caveat: unsettled > 0 ? caveat : undefined };
}

/** Marks a model's unverified figures, and puts under its answer the tables that it is based on. */
export async function annotateAnswer(
  answer: Step,
  { thread, run }: { thread: Thread; run: Run },
  wanted: { check: boolean; tables: boolean; crossChecker?: CrossChecker | undefined },
): Promise<Step> {
  const { text, marked: asked } = readMarkers(answer.text ?? "", thread, run);
  const marked = wanted.tables ? asked : [];
  const tables = wanted.tables ? allCalls(run).filter(hasRows) : [];
  const hasTables = tables.length + marked.length > 0;
  // If the answer was only a table marker, removing it would leave an empty message.
  const plain = { ...answer, text: text || (answer.text && "There is no such table to show.") };
  if (!wanted.check && !hasTables) return plain;

  const calls = wanted.check ? [...thread.calls.values()] : allCalls(run);
  const examined = examine(text, { results: calls.map(resultOf), userTexts: wordsOfPeople(thread) });
  const checked = await crossChecked(text, examined, calls, wanted.crossChecker);
  const { figures: found, memo = answer.memo, caveat } = checked;
  const figures = wanted.check ? found : [];
  if (figures.length === 0 && !hasTables) return plain;

  const quoted = found.map(({ match }) => calls[match?.result ?? -1]);
  const shown = chooseShown(run, tables, marked, quoted);
  const offered = tables.filter((call) => !shown.includes(call)).slice(-MOST_OFFERED);
  const named = (prefix: string, call: Call): string =>
    clip(`${prefix}: ${datasetOf(call)?.hints.title ?? call.tool}`, 40);
  const cited = figures.length > 0 || shown.some(hasSources);
  const listed = withDocuments(figures, calls);
  const { warning, note } = summarise(figures);
  return {
    ...answer,
    memo,
    // The warning comes first, so that it is in the notification and is read before any figure or chart.
    text: [warning, markUnverified(shown.length > 0 ? text : (plain.text ?? ""), figures)]
      .filter(Boolean)
      .join("\n\n"),
    exhibits: [
      ...(figures.length > 0
        ? [{ notes: [note, caveat].flatMap((each) => each || []), figures: listed }]
        : []),
      ...shown.flatMap((call) => toExhibit(resultOf(call)) ?? []),
    ],
    offers: [
      ...(answer.offers ?? []),
      ...(cited ? [offerOf(run, "Sources", "sources", run.id)] : []),
      ...shown.map((call) => offerOf(run, shown.length > 1 ? named("CSV", call) : "CSV", "csv", call.id)),
      ...offered.map((call) => offerOf(run, named("Table", call), "table", call.id)),
    ],
  };
}
