import type { Answer } from "../../define-tool.ts";
import { uniqueBy } from "../../lists.ts";
import { table } from "../../table-hints.ts";
import { about, type Target } from "../catalogue.ts";
import { isoTime } from "../series.ts";
import { type Change, findChanges } from "./changes.ts";
import { Graph } from "./graph.ts";
import type { Measured } from "./measure.ts";
import { confidenceIn, rank, type Ranked } from "./rank.ts";

const MAX_ROWS = 10;
const MAX_CHANGES = 6;
const MAX_NAMES = 20;
const COLUMNS = ["service", "onset", "evidence", "explained_by"];

/** Ranks the services, and says what that rests on. */
export function reportCause(target: Target, measured: Measured): Answer {
  const { range, signals, series, failed } = measured;
  const timeOf = (index: number) => isoTime(range.start + index * range.step);
  const graph = new Graph(measured.edges);
  const findings = findChanges(series, range.step);
  const suspects = rank(target.service, findings, graph, range);
  const confidence = confidenceIn(suspects, graph.reaches(target.service, suspects[0]?.service ?? ""));

  const rows = suspects
    .slice(0, MAX_ROWS)
    .map((suspect) => toRow(suspect, graph.path(target.service, suspect.service), timeOf));
  const cause = confidence ? rows[0] : undefined;
  const charted = suspects[0]?.changes[0];
  const related = graph.below(target.service);
  const normal = (related.length > 1 ? related : [...findings.keys()]).flatMap((service) => {
    const found = findings.get(service);
    return found?.changes.length === 0
      ? [{ service, signals: [...new Set(found.compared.map(({ signal }) => signal))] }]
      : [];
  });
  const compared = new Set(
    [...findings.values()].flatMap((found) => found.compared.map(({ signal }) => signal)),
  );
  const noData = {
    services: related.filter((service) => !findings.has(service)),
    signals: signals.filter((signal) => !compared.has(signal)),
  };
  const notes = [
    ...failed.map(({ signal, problem }) => `Could not read ${signal}: ${problem}`),
    ...(related.length === 1 && findings.size > 1 ? [`No dependencies of ${target.service} are known.`] : []),
    ...(suspects.length > rows.length
      ? [`Only the first ${rows.length} of ${suspects.length} are shown.`]
      : []),
  ];
  function verdict(): string {
    if (cause && confidence === "low")
      return `${cause.service} stands out, but nothing known ties it to ${target.title}: a lead to check (confidence: low).`;
    if (cause)
      return `The likeliest cause for ${target.title} is ${cause.service} (confidence: ${confidence}).`;
    if (findings.size > 0) return `Nothing stands out for ${target.title}, so the cause is not known.`;
    return `The cause is not known: there is too little data for ${target.title} to compare. That is not a sign of health.`;
  }
  return {
    text: [
      verdict(),
      ...rows.map(
        (row) =>
          `${row.service}, since ${row.onset}: ${row.evidence}${row.explained_by ? `; explained by ${row.explained_by}` : ""}`,
      ),
      ...listed(
        "As usual",
        normal.map(({ service }) => service),
      ),
      ...listed("Services with no data", noData.services),
      ...listed("Signals with no data", noData.signals),
      ...notes,
    ].join("\n"),
    data: {
      ...about(target),
      at: isoTime(range.end),
      cause: cause?.service ?? null,
      confidence,
      rows,
      chart: cause && charted ? chartOf(charted, timeOf) : null,
      compared: {
        services: findings.size,
        signals: [...compared],
        since: timeOf(0),
        step_seconds: range.step,
      },
      normal,
      no_data: noData,
      notes,
      display: table(cause ? "Likeliest causes" : "Small changes", ...COLUMNS),
    },
  };
}

function toRow(suspect: Ranked, path: string[] | undefined, timeOf: (index: number) => string) {
  const { service, changes, score, explainedBy } = suspect;
  // It began with the first of the changes that matter.
  const strongest = changes[0]?.strength ?? 0;
  const onset = Math.min(
    ...changes.filter(({ strength }) => strength >= strongest / 2).map((change) => change.onset),
  );
  const oneForEachSignal = uniqueBy(changes, ({ series }) => series.signal);
  return {
    service,
    onset: timeOf(onset),
    evidence: oneForEachSignal.map(describe).join("; "),
    score: round(score),
    path: path ?? null,
    explained_by: explainedBy ?? null,
    changes: oneForEachSignal.slice(0, MAX_CHANGES).map((change) => ({
      signal: change.series.signal,
      caller: change.series.caller ?? null,
      direction: change.direction,
      unit: change.series.unit ?? null,
      before: round(change.before),
      after: change.direction === "stopped" ? null : round(change.after),
      onset: timeOf(change.onset),
    })),
  };
}

function describe(change: Change): string {
  if (change.direction === "stopped") return `${nameOf(change)} stopped being reported`;
  const { signal, unit } = change.series;
  const show = (value: number) =>
    signal === "errors"
      ? `${round(value * 100)}%`
      : value.toLocaleString("en", { maximumSignificantDigits: 3 }) + (unit ? ` ${unit}` : "");
  return `${nameOf(change)} ${change.direction === "up" ? "rose" : "fell"} from ${show(change.before)} to ${show(change.after)}`;
}

function nameOf({ series: { signal, caller, service } }: Change): string {
  return caller ? `${signal} of calls from ${caller} to ${service}` : signal;
}

function chartOf(change: Change, timeOf: (index: number) => string) {
  const { values, service, caller, unit } = change.series;
  const series = caller ? nameOf(change) : `${nameOf(change)} of ${service}`;
  const rows = Array.from(values, (value, index) => ({
    series,
    time: timeOf(index),
    value: Number.isNaN(value) ? null : value,
  }));
  return {
    title: unit ? `${series} (${unit})` : series,
    onset: timeOf(change.onset),
    rows: rows.slice(values.findIndex(Number.isFinite)),
  };
}

function listed(title: string, names: string[]): string[] {
  const more = names.length > MAX_NAMES ? ` and ${names.length - MAX_NAMES} more` : "";
  return names.length > 0 ? [`${title}: ${names.slice(0, MAX_NAMES).join(", ")}${more}.`] : [];
}

function round(value: number): number {
  return Number(value.toPrecision(3));
}
