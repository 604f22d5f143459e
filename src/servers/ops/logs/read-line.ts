import { z } from "zod";
import { parseJson } from "../parse-json.ts";

export type Level = "error" | "warning" | "info";

export interface Entry {
  level: Level;
  /** The line without its time, and for JSON without its other fields. */
  message: string;
  /** Epoch milliseconds, if the line has a time with a zone. */
  time?: number;
}

/** No more of a message is read, which bounds the work of the regular expressions. */
const LONGEST_TEXT = 1000;

const ERROR = "err|error|eror|fatal|crit|critical|severe|panic|dpanic|emerg|emergency";
const WARNING = "wrn|warn|warning";
const ANY = `${ERROR}|${WARNING}|inf|info|information|notice|log|dbg|debug|trace`;

/** The ways in which a text line states its level. The earliest in the line counts. */
const STATED = [
  new RegExp(String.raw`\b(?:level|lvl|severity)="?(${ANY})\b`, "i"),
  new RegExp(String.raw`(?<![\w=/.-])(${ANY.toUpperCase()})(?![\w=/.-])`),
  new RegExp(String.raw`[[<(](?:\w+[:.])?(${ANY})\s*[\]>)]|\.(${ANY}):\s`, "i"),
  new RegExp(String.raw`^[\d\s:.,TZ+/[\]-]*(${ANY})(?::|\s)`, "i"),
  // Kubernetes' klog, as in E0102 15:04:05.
  /^([EFWI])\d{4} \d\d:/,
];

/** What marks a failure in a line that states no level. */
const FAILURE =
  /\b\w*(?:Error|Exception)(?::|$| in thread)|^Traceback |\bpanic:|\bE(?:CONN[A-Z]+|NOTFOUND|TIMEDOUT|HOSTUNREACH|NOSPC|MFILE)\b|[Cc]onnection refused|[Nn]o space left|HTTP\/[\d.]+" 5\d\d\b|\b(?:err|error)=(?!"?(?:null|nil|<nil>|none|false|0)?"?(?:\s|$))/;

const TIME = /\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d+)?(Z|[+-]\d\d:?\d\d)?/;

const FIELDS = {
  level: ["level", "severity", "severity_text", "SeverityText", "levelname", "lvl", "log.level", "@l"],
  message: ["msg", "message", "event", "body", "@m", "@mt"],
  error: ["error", "err", "exception", "exc_info", "error.message", "@x"],
  status: ["status", "status_code", "statusCode"],
  time: ["time", "timestamp", "ts", "@timestamp", "@t"],
};

const jsonObject = z.record(z.string(), z.unknown());

/** Reads a line of JSON, logfmt or plain text. A stated level always outranks the words of the message. */
export function readLine(line: string): Entry {
  const start = line.indexOf("{");
  const prefix = line.slice(0, Math.min(start, LONGEST_TEXT));
  const isJson = start >= 0 && line.trimEnd().endsWith("}") && statedLevel(prefix) === undefined;
  const fields = isJson && !FAILURE.test(prefix) ? parseJson(line.slice(start), jsonObject).data : undefined;
  if (fields) {
    const entry = readFields(fields, line.slice(start));
    return { ...entry, time: timeOf(prefix) ?? entry.time };
  }
  const text = line.slice(0, LONGEST_TEXT);
  return {
    level: levelOfText(text),
    message: text.replace(TIME, "").trim(),
    time: timeOf(text.slice(0, 80)),
  };
}

function readFields(fields: Record<string, unknown>, json: string): Entry {
  const field = (name: keyof typeof FIELDS): unknown => FIELDS[name].map((key) => fields[key]).find(Boolean);
  const error = wordsOf(field("error"));
  const words = [wordsOf(field("message")), error].filter(Boolean).join(": ").slice(0, LONGEST_TEXT);
  const stated = field("level") ?? jsonObject.safeParse(fields.log).data?.level;
  const status = Number(field("status"));
  const failed = error !== "" || (status >= 500 && status < 600);
  return {
    level:
      levelNamed(stated) ?? levelNamed(field("status"), false) ?? (failed ? "error" : levelOfText(words)),
    message: words || json.slice(0, LONGEST_TEXT).replace(TIME, ""),
    time: timeOf(field("time")),
  };
}

/** An error field holds text or an object. An empty one, or the word for nothing, is no error. */
function wordsOf(value: unknown): string {
  if (typeof value === "string") return /^(?:null|<?nil>?|none|false)$/i.test(value) ? "" : value;
  if (typeof value !== "object" || value === null || Object.keys(value).length === 0) return "";
  const { message } = value as { message?: unknown };
  return typeof message === "string" ? message : JSON.stringify(value);
}

function levelNamed(name: unknown, mayBeNumber = true): Level | undefined {
  // Pino and Bunyan count from 10 to 60, and syslog down from 7 to 0.
  if (typeof name === "number" && mayBeNumber) {
    if (name >= 50 || name <= 3) return "error";
    return name === 40 || name === 4 ? "warning" : "info";
  }
  if (typeof name !== "string") return undefined;
  if (new RegExp(`^(?:${ERROR}|alert|e|f)$`, "i").test(name)) return "error";
  if (new RegExp(`^(?:${WARNING}|w)$`, "i").test(name)) return "warning";
  return new RegExp(`^(?:${ANY}|i)$`, "i").test(name) ? "info" : undefined;
}

function statedLevel(text: string): Level | undefined {
  const [first] = STATED.flatMap((pattern) => {
    const match = pattern.exec(text);
    return match ? [{ at: match.index, name: match[1] ?? match[2] }] : [];
  }).sort((a, b) => a.at - b.at);
  return levelNamed(first?.name);
}

function levelOfText(text: string): Level {
  return statedLevel(text) ?? (FAILURE.test(text) ? "error" : "info");
}

function timeOf(value: unknown): number | undefined {
  // Seconds since 1970 stay under 1e11 for three thousand years, and milliseconds passed it in 1973.
  if (typeof value === "number") return value < 1e11 ? value * 1000 : value < 1e14 ? value : undefined;
  const [text, zone] = (typeof value === "string" && TIME.exec(value)) || [];
  return (text && zone && Date.parse(text.replace(",", "."))) || undefined;
}
