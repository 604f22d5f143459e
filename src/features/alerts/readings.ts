import { z } from "zod";

/** The parts of the ops server's results that triage reads. */

const text = z.string().nullish();

export const Causes = z.object({ cause: text });

export const Logs = z.object({
  lines: z.number(),
  errors: z.number(),
  rows: z.array(
    z.object({
      level: z.string(),
      count: z.number(),
      trend: text,
      ongoing: z.boolean(),
      first_seen: text,
      example: z.string(),
      unreachable: text,
    }),
  ),
});
export type Logs = z.infer<typeof Logs>;

/** Below this share of the errors, failures to connect are a sideshow, such as a tracing agent that is away. */
const LEAST_SHARE = 1 / 3;

/** The host that a good part of the errors which still go on say cannot be reached. */
export function unreachableIn(logs: Logs | undefined): { host: string; lines: number } | undefined {
  const ongoing = logs?.rows.filter(({ level, ongoing: goesOn }) => level !== "info" && goesOn) ?? [];
  const errors = ongoing.filter(({ level }) => level === "error");
  const all = errors.length > 0 ? errors : ongoing;
  // What was there all along does not explain a change, if something else has changed.
  const changed = all.filter(({ trend, count }) => trend !== "steady" && count > 2);
  const rows = changed.length > 0 ? changed : all;
  const sum = (some: Logs["rows"]): number => some.reduce((total, { count }) => total + count, 0);
  const [top] = [...new Set(rows.flatMap(({ unreachable }) => unreachable ?? []))]
    .map((host) => ({ host, lines: sum(rows.filter(({ unreachable }) => unreachable === host)) }))
    .sort((a, b) => b.lines - a.lines);
  return top && top.lines >= sum(rows) * LEAST_SHARE ? top : undefined;
}
