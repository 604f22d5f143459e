import {
  currencyOf,
  dataOf,
  type Dataset,
  fieldOf,
  formulaOf,
  isObject,
  type Json,
  labelFor,
  linkOf,
  numberOf,
  provenanceOf,
  readDataset,
  textOf,
  textsOf,
  type ToolResult,
} from "../dataset.ts";
import type { Field } from "../hints.ts";
import { announcedScales, scan } from "./scan.ts";

/** What a figure was matched to. */
export interface Match {
  from: "tool" | "user";
  /** A percentage is in percent. */
  value: number;
  /** Who or what the figure is about, such as a company. */
  subject?: string | undefined;
  line?: string | undefined;
  period?: string | undefined;
  url?: string | undefined;
  /** How a derived value was worked out. */
  formula?: string | undefined;
  /** The index of the result that it is in, or of the last if several have it. */
  result?: number;
}

/** A number that an answer may quote. */
export interface Evidence {
  match: Match;
  /** `any` is a number whose result does not say what it measures. */
  kind: "money" | "percent" | "count" | "any";
  currency?: string | undefined;
  /** Every name of its subject, its line and its period. */
  subjects: string[];
  lines: string[];
  periods: string[];
  /** For a number that is not a line of its own, the words that a tool put beside it. */
  nearby?: string | undefined;
}

type Origin = Omit<Evidence, "kind" | "match"> & { match: Omit<Match, "value"> };

const SUBJECT_KEYS = ["ticker", "symbol", "company", "company_name", "name", "service"];
const PERIOD_KEYS = ["fiscal_period", "report_period", "period_end", "date", "time", "year"];
const LINK_KEYS = ["filing_url", "url", "link"];
const NOT_AN_AMOUNT = /(^|_)(id|cik|year|timestamp|milliseconds|accession_number)$/i;
const IN_PERCENT = /percent|pct/i;
const MAYBE_A_RATE = /margin|growth|rate|ratio|return|yield|weight$|share$|change|ro[aei]\b/i;
const MAX_DEPTH = 12;
const NEARBY = 200;

const bare = (from: Match["from"]): Origin => ({ match: { from }, subjects: [], lines: [], periods: [] });

function lineAround(text: string, start: number, end: number): string {
  const before = text
    .slice(Math.max(0, start - NEARBY), start)
    .split("\n")
    .at(-1);
  return `${before} ${text.slice(end, end + NEARBY).split("\n", 1)[0]}`;
}

function inText(text: string, origin: Origin): Evidence[] {
  const scales = announcedScales(text);
  return scan(text).flatMap(({ kind, size, sign, scaled, currencies, text: written, start, end }) => {
    if (/^(19|20)\d\d$/.test(written)) return [];
    const nearby = origin.match.from === "tool" ? lineAround(text, start, end) : undefined;
    const factors = scaled || kind === "percent" ? [1] : [1, ...scales];
    return factors.map((factor) => ({
      ...origin,
      nearby,
      kind: kind === "money" || kind === "percent" ? kind : "any",
      currency: currencies?.length === 1 ? currencies[0] : undefined,
      match: { ...origin.match, value: size * factor * (sign || 1) },
    }));
  });
}

/** The ways to read a value. Without a hint, only the field's name says whether 0.46 may be 46%. */
function readings(value: number, { key, format }: Field): [Evidence["kind"], number][] {
  if (format === "fraction")
    return [
      ["percent", value * 100],
      ["count", value],
    ];
  if (format === "percent" || (!format && IN_PERCENT.test(key))) return [["percent", value]];
  if (format === "money" || format === "price") return [["money", value]];
  if (format === "number")
    return /ratio|_to_/.test(key)
      ? [
          ["count", value],
          ["percent", value * 100],
        ]
      : [["count", value]];
  if (NOT_AN_AMOUNT.test(key)) return [];
  return MAYBE_A_RATE.test(key)
    ? [
        ["any", value],
        ["percent", value],
        ["percent", value * 100],
      ]
    : [["any", value]];
}

function inField(value: unknown, field: Field, row: Origin, source: Json = {}): Evidence[] {
  const number = numberOf(value);
  const match = {
    ...row.match,
    line: field.label,
    url: linkOf(source.url) ?? row.match.url,
    formula: formulaOf(source),
  };
  if (number === undefined) return typeof value === "string" ? inText(value, { ...row, match }) : [];
  const lines = [field.label, ...(field.aliases ?? [])];
  return readings(number, field).map(([kind, size]) => ({
    ...row,
    kind,
    lines,
    match: { ...match, value: size },
  }));
}

/** What a row says about itself. Where it says nothing, what holds it may. */
function describe(row: Json, outer: Origin, hints: Dataset["hints"] = {}): Origin {
  const own = (keys: string[], inherited: string[]): string[] => {
    const texts = textsOf(row, keys);
    return texts.length > 0 ? texts : inherited;
  };
  const subjects = own(hints.subject ?? SUBJECT_KEYS, outer.subjects);
  const periods = own(hints.period ?? PERIOD_KEYS, outer.periods);
  const url = linkOf(textsOf(row, hints.link ? [hints.link] : LINK_KEYS)[0]) ?? outer.match.url;
  return {
    subjects,
    periods,
    lines: [],
    currency: currencyOf(row) ?? outer.currency,
    match: { from: "tool", subject: subjects[0], period: periods.join(", ") || undefined, url },
  };
}

function inJson(data: unknown, origin: Origin, key = "", depth = 0): Evidence[] {
  if (depth > MAX_DEPTH) return [];
  if (Array.isArray(data)) return data.flatMap((item) => inJson(item, origin, key, depth + 1));
  if (!isObject(data)) return inField(data, { key, label: labelFor(key) }, origin);
  const inner = describe(data, origin);
  return Object.entries(data).flatMap(([name, value]) => inJson(value, inner, name, depth + 1));
}

/** The reported numbers that a derived value was worked out from, which an answer may show. */
function inInputs(source: Json, field: Field, row: Origin): Evidence[] {
  const inputs = Array.isArray(source.inputs) ? source.inputs.filter(isObject) : [];
  return inputs.flatMap((input): Evidence[] => {
    const value = numberOf(input.value);
    if (value === undefined) return [];
    const periods = textsOf(input, ["start", "end"]);
    const concept = labelFor(textsOf(input, ["concept"])[0]?.replace(/.*:/, "") ?? "");
    const line = concept || `Input to ${field.label}`;
    const nearby = `${field.label} ${concept}`;
    const match = { ...row.match, value, line, period: periods.join(" to "), url: linkOf(input.url) };
    return [{ ...row, kind: "any", periods, nearby, match }];
  });
}

function inDataset(dataset: Dataset): Evidence[] {
  const cells = dataset.rows.flatMap((row, index) => {
    const origin = describe(row, bare("tool"), dataset.hints);
    return Object.entries(row).flatMap(([key, value]) => {
      if (typeof value === "object") return inJson(value, origin, key);
      const field = fieldOf(dataset, key);
      const source = provenanceOf(dataset, index, key);
      return [...inField(value, field, origin, source), ...inInputs(source, field, origin)];
    });
  });
  const { title } = dataset.hints;
  return [
    ...cells,
    ...dataset.notes.flatMap((note) =>
      inText(note, { ...bare("tool"), match: { from: "tool", line: title } }),
    ),
  ];
}

function inResult(result: ToolResult): Evidence[] {
  // An error can repeat the model's own arguments, which prove nothing.
  if (result.isError) return [];
  const dataset = readDataset(result);
  if (dataset?.hints.columns) return inDataset(dataset);
  const data = dataOf(result);
  const inData = inJson(data, bare("tool"));
  // Text that repeats the data would let any figure match with no name attached.
  const known = new Set(inData.map(({ match }) => Math.abs(match.value)));
  const isJson = data !== result.structuredContent;
  const prose = isJson ? [] : inText(textOf(result), bare("tool"));
  return [...inData, ...prose.filter(({ match }) => !known.has(Math.abs(match.value)))];
}

/** Every number that may be quoted, once: a thread often fetches the same figures again. */
export function gatherEvidence(results: readonly ToolResult[], userTexts: readonly string[]): Evidence[] {
  const fromTools = results.flatMap((each, result) =>
    inResult(each).map((evidence) => ({ ...evidence, match: { ...evidence.match, result } })),
  );
  const all = [...fromTools, ...userTexts.flatMap((text) => inText(text, bare("user")))];
  const identity = ({ kind, currency, nearby, match }: Evidence): string =>
    [kind, currency, nearby, match.value, match.subject, match.line, match.period].join("\n");
  return [...new Map(all.map((each) => [identity(each), each])).values()];
}
