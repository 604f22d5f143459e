import { z } from "zod";
import { defineTool, type Tool } from "../../define-tool.ts";
import { about } from "../catalogue.ts";
import { isOffered, loadOperation } from "../choose-backend.ts";
import { duration, formatDuration } from "../duration.ts";
import type { Logs, Ops } from "../operations.ts";
import { READS } from "./annotations.ts";

const SEARCHED_LINES = 2000;
const MAX_LINE_LENGTH = 1000;

export function serviceLogs(ops: Ops): Tool[] {
  if (!isOffered("service_logs", ops)) return [];
  return [
    defineTool({
      name: "service_logs",
      description: "Gives a service's latest log lines, oldest first.",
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
      },
      async run({ lines, since, contains, previous, ...args }, call) {
        const context = { ...ops, call, target: ops.catalogue.target(args) };
        const query = {
          lines: contains ? SEARCHED_LINES : lines,
          seconds: Math.round(since / 1000),
          previous,
        };
        const logs = await (await loadOperation("service_logs", context))(context, query);
        const rows = logs.rows
          .filter(({ line }) => !contains || line.toLowerCase().includes(contains.toLowerCase()))
          .slice(-lines)
          .map((row) =>
            row.line.length > MAX_LINE_LENGTH
              ? { ...row, line: `${row.line.slice(0, MAX_LINE_LENGTH)}…` }
              : row,
          );
        const notes = [...logs.notes, ...(contains ? [`Searched the last ${logs.rows.length} lines.`] : [])];
        const heading = `Log lines of ${context.target.title} from the last ${formatDuration(since)}: ${rows.length}.`;
        return {
          text: [heading, ...notes, ...format(rows)].join("\n"),
          data: {
            ...about(context.target),
            rows,
            notes,
            display: {
              title: `Logs of ${context.target.title}`,
              columns: (rows[0]?.time ? ["time", "source", "line"] : ["line"]).map((key) => ({
                key,
                format: "text",
              })),
            },
          },
        };
      },
    }),
  ];
}

function format(rows: Logs["rows"]): string[] {
  const severalSources = rows.some((row) => row.source !== rows[0]?.source);
  return rows.map(({ time, source, line }) =>
    [time?.replace(/\.\d+/, ""), severalSources && `[${source}]`, line].filter(Boolean).join(" "),
  );
}
