import { z } from "zod";
import { type Answer, defineTool, type Tool } from "../../define-tool.ts";
import { table } from "../../table-hints.ts";
import { about, type Target } from "../catalogue.ts";
import { loadOperation } from "../choose-backend.ts";
import { duration, formatDuration } from "../duration.ts";
import { shorten } from "../excerpt.ts";
import { findPatterns } from "../logs/patterns.ts";
import type { Logs, Ops } from "../operations.ts";
import { READS } from "./annotations.ts";

const SEARCHED_LINES = 2000;
const MAX_LINE_LENGTH = 1000;
const PATTERNS = { lines: 1000, shown: 20 };

export function serviceLogs(ops: Ops): Tool {
  return defineTool({
    name: "service_logs",
    description: "Gives a service's latest log lines, oldest first, or their patterns with counts.",
    annotations: READS,
    input: {
      ...ops.catalogue.input,
      lines: z.int().min(1).max(500).default(50),
      since: duration("1s", "30d").prefault("1h").describe("How far back, such as 15m"),
      contains: z
        .string()
        .trim()
        .max(200)
        .optional()
        .describe("Keep only lines with this plain text, in any case"),
      previous: z.boolean().default(false).describe("Kubernetes only: the run before the last crash"),
      patterns: z
        .boolean()
        .default(false)
        .describe(`Group the last ${PATTERNS.lines} lines by shape, new and grown errors first`),
    },
    async run({ lines, since, contains, previous, patterns, ...args }, call) {
      const context = { ...ops, call, target: ops.catalogue.target(args) };
      const query = {
        lines: contains ? SEARCHED_LINES : patterns ? PATTERNS.lines : lines,
        seconds: Math.round(since / 1000),
        previous,
        patterns,
      };
      const logs = await (await loadOperation("service_logs", context))(context, query);
      const kept = logs.rows.filter(
        ({ line }) => !contains || line.toLowerCase().includes(contains.toLowerCase()),
      );
      if (patterns) return asPatterns(context.target, { ...logs, rows: kept });
      const rows = kept.slice(-lines).map((row) => ({ ...row, line: shorten(row.line, MAX_LINE_LENGTH) }));
      const notes = [...logs.notes, ...(contains ? [`Searched the last ${logs.rows.length} lines.`] : [])];
      const heading = `Log lines of ${context.target.title} from the last ${formatDuration(since)}: ${rows.length}.`;
      const columns = (rows[0]?.time ? ["time", "source", "line"] : ["line"]).map((key) => ({
        key,
        format: "text",
      }));
      const display = { title: `Logs of ${context.target.title}`, keep: "last", columns };
      return {
        text: [heading, ...notes, ...format(rows)].join("\n"),
        data: { ...about(context.target), rows, notes, display },
      };
    },
  });
}

function asPatterns(target: Target, logs: Logs): Answer {
  const all = findPatterns(logs.rows, Date.now());
  const rows = all.slice(0, PATTERNS.shown);
  const errors = all.reduce((sum, { level, count }) => sum + (level === "error" ? count : 0), 0);
  const notes = [...logs.notes];
  if (all.length > rows.length)
    notes.push(`Only the first ${rows.length} of ${all.length} patterns are shown.`);
  const lines = rows.map(({ count, level, trend, ongoing, first_seen: first, example }) =>
    [`${count}× ${level}`, trend, !ongoing && "stopped", first && `first at ${first}`, example]
      .filter(Boolean)
      .join(" | "),
  );
  const display = table(`Log patterns of ${target.title}`, "pattern", "level", "count", "trend");
  const heading = `Log patterns of ${target.title}. Lines: ${logs.rows.length}; errors: ${errors}.`;
  return {
    text: [heading, ...notes, ...lines].join("\n"),
    data: { ...about(target), lines: logs.rows.length, errors, rows, notes, display },
  };
}

function format(rows: Logs["rows"]): string[] {
  const severalSources = rows.some((row) => row.source !== rows[0]?.source);
  return rows.map(({ time, source, line }) =>
    [time?.replace(/\.\d+/, ""), severalSources && `[${source}]`, line].filter(Boolean).join(" "),
  );
}
