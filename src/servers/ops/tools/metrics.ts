import { z } from "zod";
import { defineTool, type Tool } from "../../define-tool.ts";
import { duration, formatDuration } from "../duration.ts";
import { formatLabels } from "../labels.ts";
import type { Ops } from "../operations.ts";
import type { Range, Series } from "../series.ts";
import { READS } from "./annotations.ts";
import { charted, describeSeries } from "./show-series.ts";

const STEPS = 60;
const MAX_SERIES = { range: 10, instant: 100 };
const MAX_POINTS = 120;

export function queryMetrics(ops: Ops): Tool {
  return defineTool({
    name: "query_metrics",
    description:
      "Runs a PromQL query. A range gives a chart over time; a range of 0s gives the present values.",
    annotations: READS,
    input: {
      query: z
        .string()
        .trim()
        .min(1)
        .max(4000)
        .describe("Such as sum by (code) (rate(http_requests_total[5m]))"),
      range: duration("0s", "90d").prefault("1h").describe("How far back from now"),
    },
    async run({ query, range }, call) {
      const { runQuery } = await import("../backends/prometheus.ts");
      const span = range > 0 ? rangeUpToNow(range) : undefined;
      const reply = await runQuery({ ...ops, call }, straightenQuotes(query), span);
      const shown = reply.series
        .toSorted((a, b) => peak(b) - peak(a))
        .slice(0, MAX_SERIES[range > 0 ? "range" : "instant"])
        .map((series) => ({ name: nameOf(series), points: series.points.slice(-MAX_POINTS) }));

      const notes = [...reply.warnings, ...remarks(reply.series, shown.length)];
      const overTime = shown.some(({ points }) => points.length > 1);
      const title = range > 0 ? `${query}, last ${formatDuration(range)}` : query;
      const { rows, display } = charted(title, shown, { format: formatOf(query), overTime });
      const value = reply.series.length === 1 ? (rows.at(-1)?.value ?? null) : null;
      return {
        text: [title, ...shown.map(describeSeries), ...notes].join("\n"),
        data: { value, total_series: reply.series.length, rows, notes, display },
      };
    },
  });
}

/**
 * Prometheus names a metric after its unit. The unit is known to hold only for the metric itself, or a sum, an average
 * or an extreme of it. A metric such as `process_start_time_seconds` is a moment, not a duration.
 */
function formatOf(query: string): "bytes" | "seconds" | "number" {
  const metric = query
    .replace(/\{[^{}]*\}|\b(?:by|without)\s*\([^()]*\)/g, "")
    .replace(/\b(?:sum|avg|min|max)\s*\(|[)\s]/g, "");
  if (/^\w+_bytes(?:_total)?$/.test(metric)) return "bytes";
  return /^\w+_(?:duration|latency|age|uptime|lag)_seconds$/.test(metric) ? "seconds" : "number";
}

/** Undoes a keyboard's curly quotes. Beside straight ones they are somebody's text, and stay. */
function straightenQuotes(query: string): string {
  return /["'`]/.test(query) ? query : query.replace(/[“”]/g, '"').replace(/[‘’]/g, "'");
}

function rangeUpToNow(ms: number): Range {
  const end = Math.floor(Date.now() / 1000);
  const step = Math.ceil(ms / 1000 / STEPS);
  // A whole number of steps, so that the last point is now.
  return { start: end - Math.floor(ms / 1000 / step) * step, end, step };
}

function nameOf({ labels: { __name__: metric = "", ...labels } }: Series): string {
  return metric + (Object.keys(labels).length > 0 ? formatLabels(labels) : "") || "value";
}

function peak({ points }: Series): number {
  return points.reduce((most, { value }) => Math.max(most, value ?? most), -Number.MAX_VALUE);
}

function remarks(all: Series[], shown: number): string[] {
  if (all.length === 0) return ["No data: nothing matches the query. That is not a sign of health."];
  return [
    all.length > shown && `Only the ${shown} highest of ${all.length} series are shown; narrow the query.`,
    all.some(({ points }) => points.length > MAX_POINTS) && `Only the last ${MAX_POINTS} points are shown.`,
    all.some(({ points }) => points.some(({ value }) => value === null)) &&
      "Values that are NaN or infinite are left empty.",
  ].filter((remark) => remark !== false);
}
