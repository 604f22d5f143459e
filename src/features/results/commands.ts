import { Problem } from "../../core/errors.ts";
import { ownsResults } from "../../core/ownership.ts";
import type { Command, AnswerProcessor } from "../../core/planner.ts";
import { blob } from "../../storage/index.ts";
import type { Step } from "../../core/thread.ts";
import { offersFor, resultOf, sourcesOf, toCsv, toExhibit, toTable } from "../../present/index.ts";
import { withheldCalls } from "../../planners/agent/withheld.ts";
import { showResult } from "../../planners/command/run-command.ts";
import type { Uses } from "../dependencies.ts";
import {
  answerOf,
  everythingHere,
  latestTables,
  findResults,
  REFERENCE,
  shownUnder,
  tablesIn,
  visibleOf,
  type Visible,
} from "./visible-results.ts";

type ResultDeps = Uses<"engine" | "store">;

const ONLY_SHOWN = "This has only what was shown here. For the rest, ask for it yourself.";

/** "As CSV" and "send me a CSV" ask for one. "No CSV", "report.csv" and "what is in the CSV?" do not. */
const ASKS_FOR_CSV =
  /\b(?:(?:as|in|into|to) (?:an? )?|(?:send|give|get|have|want|need|like|make|export|attach|download)\b[^.?!\n]{0,40} )csv\b|(?<![.\w])csv(?: file)?,? (?:please|of|too)\b/i;
const DECLINES_CSV = /(?:\b(?:no|not|never|without|dont)|n['’]t)\b[^.,;?!\n]{0,30}\bcsv\b/i;

/** An answer with tables attached as CSV files. */
async function withCsv(deps: ResultDeps, answer: Step, tables: Visible[]): Promise<Step> {
  const stored = tables.flatMap(({ call, own }) => {
    const table = toTable(resultOf(call), { exact: true });
    if (!table) return [];
    const words = (table.title ?? call.tool).match(/[\p{L}\p{N}]+/gu) ?? ["table"];
    const name = `${words.join("-").slice(0, 80)}.csv`;
    const key = `csv:${call.id}${own ? "" : ":shown"}`;
    return { name, key, csv: toCsv(table) };
  });
  // Not through `storeFile`, which would drop the byte order mark that Excel needs.
  await deps.store.write(...stored.map(({ key, csv }) => blob(key).put(csv)));
  const files = stored.map(({ csv, ...file }) => ({
    ...file,
    mimeType: "text/csv",
    bytes: Buffer.byteLength(csv),
  }));
  const text = [answer.text, tables.some(({ cut }) => cut) && ONLY_SHOWN].filter(Boolean).join("\n\n");
  return { ...answer, text, files: [...(answer.files ?? []), ...files] };
}

/** The commands behind the buttons under a table. Typed alone, each is about the latest. */
export function resultCommands(deps: ResultDeps): Command[] {
  const command = (name: string, summary: string, next: Command["next"]): Command => ({
    name,
    usage: name,
    group: "Results",
    summary,
    takes: (rest) => REFERENCE.test(rest),
    next,
  });
  return [
    command("table", "shows this thread's latest table", async (rest, context) => {
      const [{ run, call, own, cut }] = tablesIn(await findResults(deps.engine, rest, context), context);
      if (own) return showResult(run, call);
      const exhibits = [toExhibit(resultOf(call)) ?? []].flat();
      return { text: cut ? ONLY_SHOWN : "", exhibits, offers: offersFor(run, call) };
    }),
    command("csv", "sends that table as a file, with exact values", async (rest, context) =>
      withCsv(deps, {}, tablesIn(await findResults(deps.engine, rest, context), context)),
    ),
    command("sources", "lists where the latest figures came from", async (rest, context) => {
      const found = await findResults(deps.engine, rest, context);
      const { thread, runs } = found;
      const withheld = await withheldCalls({ ...context, thread });
      for (const run of runs) {
        const answer = found.call ? {} : answerOf(run);
        const tables = found.call
          ? tablesIn(found, context)
          : visibleOf(shownUnder(answer, thread), thread, context);
        const exhibits = sourcesOf(
          answer,
          tables.map(({ call }) => call),
          ownsResults(context.run.request, run.request) ? "own" : withheld.size > 0 ? "withheld" : "readable",
        );
        if (exhibits.length > 0) return { exhibits };
      }
      throw new Problem(
        "no_sources",
        "Nothing in this thread has sources yet. Ask in the thread that has the figures.",
      );
    }),
  ];
}

/** Attaches the latest tables to an answer whose question asks for CSV in plain words. */
export function csvOnRequest(deps: ResultDeps): AnswerProcessor {
  return (answer, context) => {
    const { thread, run } = context;
    if (!ASKS_FOR_CSV.test(run.request.text) || DECLINES_CSV.test(run.request.text)) return answer;
    const shown = visibleOf(shownUnder(answer, thread), thread, context);
    const tables = shown.length > 0 ? shown : latestTables(everythingHere(context), context);
    return tables.length > 0 ? withCsv(deps, answer, tables) : answer;
  };
}
