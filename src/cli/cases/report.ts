import type { Policy } from "../../core/policy.ts";
import { clip, clipLine, count } from "../../core/words.ts";
import type { Written } from "./read.ts";
import type { Trial } from "./subject.ts";

/** The runs of one case on one model. A `call` case has no model, and one run. */
export interface CaseResult {
  written: Written;
  model?: string;
  trials: Trial[];
}

const hasFailed = ({ mismatches }: Trial): boolean => mismatches.length > 0;

export function statusOf({ trials }: CaseResult): "passed" | "failed" | "skipped" {
  if (trials.some(hasFailed)) return "failed";
  return trials.some(({ skipped }) => skipped) ? "skipped" : "passed";
}

export function titleOf({ given }: Written): string {
  if (given.name) return given.name;
  if ("call" in given) return clip(`${given.call} ${JSON.stringify(given.with)}`, 100);
  return "say" in given ? clipLine(given.say.join(" / "), 100) : `alert ${given.alert}`;
}

/** Each different way in which a case failed, with the line of the expectation. */
export function failureOf({ written, trials }: CaseResult): string {
  const failed = trials.filter(hasFailed);
  const indented = (text: string): string => text.replaceAll("\n", "\n            ");
  const blocks = failed.flatMap(({ mismatches }) =>
    mismatches.map(
      ({ path, expected, got }) =>
        `${written.file}:${written.lineOf(path)}\n  expected  ${indented(expected)}\n  got       ${indented(got)}`,
    ),
  );
  return [...new Set([...blocks, ...failed.flatMap(({ notes }) => notes.map((note) => `  ${note}`))])].join(
    "\n",
  );
}

export function textReport(results: CaseResult[], policy: Policy): string {
  const having = (status: string): CaseResult[] => results.filter((result) => statusOf(result) === status);
  const place = ({ written }: CaseResult): string => `${written.file}:${written.lineOf()}`;
  const failures = having("failed").map((result) => {
    const { written, model, trials } = result;
    const runs = trials.length > 1 ? `, ${trials.filter(hasFailed).length} of ${trials.length} runs` : "";
    return `FAIL ${place(result)} ${titleOf(written)}${model ? ` (${model}${runs})` : ""}\n${failureOf(result).replace(/^/gm, "  ")}`;
  });
  const skips = having("skipped").map(
    (result) => `skip ${place(result)} ${titleOf(result.written)}: ${result.trials[0]?.skipped}`,
  );
  const reached = new Set(results.flatMap(({ trials }) => trials.flatMap((trial) => trial.reached)));
  const unreached = policy.rules
    .filter(({ need }) => !reached.has(need.source))
    .map(({ need, decision, tools }) => `\n  ${need.source} (${decision} ${tools.join(", ")})`);
  const totals = ["passed", "failed", "skipped"]
    .filter((status) => status === "passed" || having(status).length > 0)
    .map((status) => `${having(status).length.toLocaleString("en")} ${status}`);
  return [
    ...failures,
    skips.join("\n"),
    modelTable(results.filter((result) => result.model && statusOf(result) !== "skipped")),
    unreached.length > 0 && `No case reaches ${count(unreached.length, "rule")}:${unreached.join("")}`,
    `${totals.join(", ")}.`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** Each case's models side by side, then each model over all cases. */
function modelTable(results: CaseResult[]): string {
  if (results.length === 0) return "";
  const row = (title: string, model: string, trials: Trial[]): string[] => {
    const mean = (of: (trial: Trial) => number | undefined, digits = 0): string =>
      (trials.reduce((sum, trial) => sum + (of(trial) ?? 0), 0) / trials.length).toLocaleString("en", {
        minimumFractionDigits: digits,
        maximumFractionDigits: digits,
      });
    const passed = trials.filter((trial) => !hasFailed(trial)).length;
    return [
      clip(title, 40),
      model,
      `${passed}/${trials.length} (${Math.floor((100 * passed) / trials.length)}%)`,
      mean(({ usage }) => usage?.calls, 1),
      mean(({ usage }) => usage?.input),
      mean(({ usage }) => usage?.output),
      mean(({ ms }) => ms / 1000, 2),
    ];
  };
  const models = [...new Set(results.map(({ model = "" }) => model))];
  const trialsOf = (model: string): Trial[] =>
    results.flatMap((each) => (each.model === model ? each.trials : []));
  const rows = [
    ["Mean of a run", "model", "passed", "model calls", "tokens in", "tokens out", "seconds"],
    ...results.map(({ written, model = "", trials }) => row(titleOf(written), model, trials)),
    ...(results.length > models.length
      ? models.map((model) => row("All cases", model, trialsOf(model)))
      : []),
  ];
  const widths =
    rows[0]?.map((_, column) => Math.max(...rows.map((cells) => cells[column]?.length ?? 0))) ?? [];
  const pad = (cell: string, column: number): string =>
    cell[column < 2 ? "padEnd" : "padStart"](widths[column] ?? 0);
  return rows.map((cells) => cells.map(pad).join("  ")).join("\n");
}
