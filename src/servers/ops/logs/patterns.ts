import { groupBy } from "../../lists.ts";
import { MINUTE } from "../duration.ts";
import { excerpt } from "../excerpt.ts";
import type { Logs } from "../operations.ts";
import { type Entry, type Level, readLine } from "./read-line.ts";
import { unreachableHost } from "./unreachable.ts";

export interface Pattern {
  level: Level;
  /** The message, with `*` for what varies. */
  pattern: string;
  count: number;
  /** Against the oldest third of what was read. Null if that is too little to compare with. */
  trend: "new" | "grown" | "steady" | null;
  /** False if it has stopped. */
  ongoing: boolean;
  first_seen: string | null;
  /** The newest message. */
  example: string;
  /** The host that it says cannot be reached. */
  unreachable: string | null;
  /** The pods or streams that have it. */
  sources: string[];
}

const BASELINE = 1 / 3;
const LEAST_BASELINE_LINES = 3;
/** Twice the rate, and enough lines that chance is unlikely. */
const GROWN = { factor: 2, lines: 5 };
/** A client that retries with the usual back-off fails again within this time. */
const QUIET = 10 * MINUTE;

const LEVELS: Level[] = ["error", "warning", "info"];

/** Any word with a digit is an id, a count or an address. */
const VARYING = /[\w.:@-]+/g;
const STACK_FRAME = /^\s+(?:at |File "|\.\.\. \d+ more)/;

type Shaped = Entry & { source: string; pattern: string; host: string | undefined };

/** An entry and its place in what was read, from 0 to 1: by time if most lines have one, else by order. */
type Placed = Shaped & { place: number };

/** Groups lines by their shape. Trouble comes first, and within it the new and the grown. */
export function findPatterns(rows: Logs["rows"], now: number): Pattern[] {
  const entries = place(rows.filter(({ line }) => !STACK_FRAME.test(line)).map(toEntry));
  const groups = groupBy(entries, ({ level, pattern, host }) => JSON.stringify([level, pattern, host]));

  const hasBaseline = entries.filter(isBaseline).length >= LEAST_BASELINE_LINES;
  const patterns = groups.map((members): Pattern => {
    const [first] = members;
    const last = members.at(-1) ?? first;
    return {
      level: last.level,
      pattern: excerpt(last.pattern),
      count: members.length,
      trend: hasBaseline ? trendOf(members) : null,
      ongoing: last.time === undefined ? last.place >= BASELINE || !hasBaseline : now - last.time < QUIET,
      first_seen: first.time === undefined ? null : new Date(first.time).toISOString(),
      example: excerpt(last.message),
      unreachable: last.host ?? null,
      sources: [...new Set(members.map(({ source }) => source))],
    };
  });
  const rank = ({ level, trend }: Pattern): number =>
    (level === "info" ? 8 : 0) + (trend === "new" || trend === "grown" ? 0 : 4) + LEVELS.indexOf(level);
  return patterns.sort((a, b) => rank(a) - rank(b) || b.count - a.count);
}

function toEntry({ line, time, source }: Logs["rows"][number]): Shaped {
  const { level, message, time: stated } = readLine(line);
  const host = level === "info" ? undefined : unreachableHost(message);
  const pattern = message.replace(VARYING, (word) => (/[\d@]/.test(word) ? "*" : word));
  return { level, message, source, pattern, host, time: (time && Date.parse(time)) || stated };
}

function place(entries: Shaped[]): Placed[] {
  const times = entries.flatMap(({ time }) => time ?? []);
  const [start, end] = [Math.min(...times), Math.max(...times)];
  const isTimed = end > start && times.length * 2 >= entries.length;
  // A line with no time of its own, such as the rest of a stack trace, goes with the line before it.
  let latest = start;
  return entries
    .map((entry, index) => {
      latest = entry.time ?? latest;
      return { ...entry, place: isTimed ? (latest - start) / (end - start) : index / entries.length };
    })
    .sort((a, b) => a.place - b.place);
}

const isBaseline = (entry: Placed): boolean => entry.place < BASELINE;

function trendOf(members: Placed[]): Pattern["trend"] {
  const before = members.filter(isBaseline).length;
  if (before === 0) return "new";
  const after = members.length - before;
  const hasGrown = after >= GROWN.lines && after / (1 - BASELINE) >= (GROWN.factor * before) / BASELINE;
  return hasGrown ? "grown" : "steady";
}
