import { isObject, type JsonObject } from "../../core/json.ts";
import { getOrInsert } from "../../core/maps.ts";
import {
  currencyOf,
  dataOf,
  type Dataset,
  fieldOf,
  formulaOf,
  inputsOf,
  labelFor,
  LINK_KEYS,
  linkOf,
  numberOf,
  provenanceOf,
  readDataset,
  textOf,
  textsOf,
  type ToolResult,
} from "../dataset.ts";
import type { Field } from "../hints.ts";
import { lineOf } from "./glossary.ts";
import { shifted, type When, whenOf } from "./periods.ts";
import { announcedScales, scan, YEAR } from "./scan.ts";

/** What a figure was matched to. */
export interface Match {
  /** Only `tool` is checked. `user` repeats what was said, and `unsure` fits one of several ways to read its words. */
  from: "tool" | "user" | "unsure";
  /** A percentage is in percent. */
  value: number;
  /** Who or what the figure is about, such as a company. */
  subject?: string | undefined;
  segment?: string | undefined;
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
  /** For a number in text, the currencies that its sign may stand for. */
  currencies?: readonly string[] | undefined;
  /** Every name of its subject. */
  subjects: string[];
  segment?: string | undefined;
  /** The segments of one axis, such as geography, make up the company. */
  axis?: string | undefined;
  /** The line, as the glossary knows it, and what its result calls it. */
  line?: string | undefined;
  lineNames: string[];
  /** It is its line's change, and not its level. */
  change?: "yearly" | "compound" | "gap" | undefined;
  when: When;
  /** For a number in prose, where it stands: the words around it say what it is. */
  prose?: { text: string; start: number } | undefined;
  /** For a cell of a table in text, what it was multiplied by: a million under "in millions". */
  scale?: number;
  /** For a calculator's result, the evidence that went into it. */
  operands?: Evidence[];
}

type Origin = Omit<Evidence, "kind" | "match"> & { match: Omit<Match, "value"> };

const SUBJECT_KEYS = ["ticker", "symbol", "company", "company_name", "name", "service"];
const PERIOD_KEYS = ["fiscal_period", "report_period", "period_end", "date", "time", "year"];
const NOT_AN_AMOUNT = /(^|_)(id|cik|year|timestamp|milliseconds|accession_number)$/i;
const LABEL_KEY = /(^|_)(period|date|time|url|link)$|^period_|^form_type$|^accession_number$/;
const IN_PERCENT = /percent|pct/i;
const MAYBE_A_RATE = /margin|growth|rate|ratio|return|yield|weight$|share$|change|ro[aei]\b/i;
const MAX_DEPTH = 12;
const MONTH_MS = 2_629_800_000;
/** The XBRL concepts that derived values are most often made of, by their names in words. */
const CONCEPTS: [RegExp, string][] = [
  [/^(?:sales )?revenue/i, "revenue"],
  [/^cost of (?:revenue|goods|sales)/i, "cost_of_revenue"],
  [/^operating income loss$/i, "operating_income"],
  [/^net income loss$/i, "net_income"],
  [/^stockholders equity$/i, "equity"],
  [/^assets current$/i, "current_assets"],
  [/^liabilities current$/i, "current_liabilities"],
  [/operating activities$/i, "operating_cash_flow"],
  [/^payments to acquire (?:property|productive)/i, "capex"],
  [/^cash and cash equivalents/i, "cash"],
  [/^long term debt/i, "long_term_debt"],
];

export function bare(from: Match["from"]): Origin {
  return { match: { from }, subjects: [], lineNames: [], when: whenOf([]) };
}

/** Text with plain line ends, bars between its cells and no bold type. */
const tidied = (text: string): string =>
  text
    .replace(/\r\n?/g, "\n")
    .replaceAll("**", "")
    .replace(/(?<=[^\s|])\t+(?=[^\s|])/g, " | ");

export function inText(given: string, origin: Origin): Evidence[] {
  const text = tidied(given);
  const scales = announcedScales(text);
  const { subjects, segment, axis, when, lineNames } = origin;
  const { from, subject, line, period, url, formula } = origin.match;
  return scan(text).flatMap(({ kind, size, sign, scaled, currencies, text: written, start }) => {
    if (YEAR.test(written)) return [];
    const factors = scaled || kind === "percent" ? [1] : [1, ...scales];
    // This runs for every number, and spreading `origin` would take most of the check's time.
    return factors.map((factor) => ({
      subjects,
      segment,
      axis,
      when,
      lineNames,
      prose: { text, start },
      kind: kind === "money" || kind === "percent" ? kind : "any",
      currency: currencies?.length === 1 ? currencies[0] : undefined,
      currencies,
      match: {
        from,
        subject,
        segment: origin.match.segment,
        line,
        period,
        url,
        formula,
        value: size * factor * (sign || 1),
      },
    }));
  });
}

/** The ways to read a value. Without a hint, only the field's name says whether 0.46 may be 46%. */
function readings(value: number, { key, format }: Field): [Evidence["kind"], number][] {
  const asPercent: [Evidence["kind"], number] = ["percent", value * 100];
  if (format === "fraction") return [asPercent, ["count", value]];
  if (format === "percent" || (!format && IN_PERCENT.test(key))) return [["percent", value]];
  if (format === "money" || format === "price") return [["money", value]];
  if (format === "number") return [["count", value], ...(/ratio|_to_/.test(key) ? [asPercent] : [])];
  if (NOT_AN_AMOUNT.test(key)) return [];
  return MAYBE_A_RATE.test(key) ? [["any", value], ["percent", value], asPercent] : [["any", value]];
}

function inField(value: unknown, field: Field, row: Origin, source?: JsonObject): Evidence[] {
  const number = numberOf(value);
  if (typeof value === "string" ? !/\d/.test(value) || LABEL_KEY.test(field.key) : number === undefined)
    return [];
  const { subjects, segment, axis, when, currency } = row;
  const { from, subject, period } = row.match;
  const [url, formula] = source ? [linkOf(source.url) ?? row.match.url, formulaOf(source)] : [row.match.url];
  if (number === undefined)
    return inText(String(value), { ...row, match: { ...row.match, line: field.label, url, formula } });
  const { line, change } = lineOf(field.label);
  const lineNames = [field.label, ...(field.aliases ?? [])];
  // This runs for every cell, and spreading `row` would take most of the check's time.
  return readings(number, field).map(([kind, value]) => {
    const match = {
      from,
      subject,
      segment: row.match.segment,
      period,
      line: field.label,
      url,
      formula,
      value,
    };
    return { subjects, segment, axis, when, currency, line, change, lineNames, kind, match };
  });
}

/** What a row says about itself. Where it says nothing, what holds it may. */
function describe(row: JsonObject, outer: Origin, hints: Dataset["hints"] = {}): Origin {
  const own = (keys: string[], inherited: string[]): string[] => {
    const texts = textsOf(row, keys);
    return texts.length > 0 ? texts : inherited;
  };
  const [segment = outer.segment] = textsOf(row, ["segment"]);
  const subjects = own(
    (hints.subject ?? SUBJECT_KEYS).filter((key) => key !== "segment" && key !== "axis"),
    own(["ticker", "company"], outer.subjects),
  );
  const periods = textsOf(row, hints.period ?? PERIOD_KEYS);
  const period = periods.join(", ") || outer.match.period;
  const [[calendar], [kind]] = [textsOf(row, ["calendar_period"]), textsOf(row, ["period"])];
  const url = linkOf(textsOf(row, hints.link ? [hints.link] : LINK_KEYS)[0]) ?? outer.match.url;
  return {
    subjects,
    segment: /^(?:total|consolidated)$/i.test(segment ?? "") ? undefined : segment,
    // A segment that overlaps others is no part of their sum.
    axis: row.overlap ? undefined : textsOf(row, ["axis"])[0],
    when: periods.length > 0 ? whenOf(periods, calendar, kind) : outer.when,
    lineNames: [],
    currency: currencyOf(row) ?? outer.currency,
    match: { from: "tool", subject: subjects[0], segment, period, url },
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
function inInputs(source: JsonObject, field: Field, row: Origin): Evidence[] {
  return (inputsOf(source) ?? []).flatMap((input): Evidence[] => {
    const value = numberOf(input.value);
    if (value === undefined) return [];
    const periods = textsOf(input, ["start", "end"]);
    const concept = labelFor(textsOf(input, ["concept"])[0]?.replace(/.*:/, "") ?? "");
    const line = concept || `Input to ${field.label}`;
    const match = { ...row.match, value, line, period: periods.join(" to "), url: linkOf(input.url) };
    const known = CONCEPTS.find(([name]) => name.test(concept))?.[1];
    // A part of a year, from which a quarter was worked out, is no period that a sentence names.
    const months = Math.round((Date.parse(periods.at(-1) ?? "") - Date.parse(periods[0] ?? "")) / MONTH_MS);
    if (![0, 3, 12].includes(months)) return [];
    const isOwn =
      row.when.dates[0]?.toISOString().startsWith(periods.at(-1) ?? "") &&
      months !== (row.when.span === "quarter" ? 12 : 3);
    const when = isOwn ? row.when : shifted(row.when, periods.at(-1) ?? "", months);
    return [{ ...row, kind: "any", line: known ?? lineOf(line).line, lineNames: [line], when, match }];
  });
}

function inDataset(dataset: Dataset): Evidence[] {
  const fields = new Map<string, Field>();
  const cells = dataset.rows.flatMap((row, index) => {
    const origin = describe(row, bare("tool"), dataset.hints);
    return Object.entries(row).flatMap(([key, value]) => {
      if (typeof value === "object") return value ? inJson(value, origin, key) : [];
      const field = getOrInsert(fields, key, () => fieldOf(dataset, key));
      const source = provenanceOf(dataset, index, key);
      // A price beside a period's figures has a time of its own.
      const times = key === "price" ? textsOf(row, ["price_time"]) : [];
      const own = times.length > 0 ? { ...origin, when: whenOf(times) } : origin;
      return inField(value, field, own, source).concat(inInputs(source, field, origin));
    });
  });
  const origin: Origin = { ...bare("tool"), match: { from: "tool", line: dataset.hints.title } };
  return [...cells, ...dataset.notes.flatMap((note) => inText(note, origin))];
}

export function inResult(result: ToolResult): Evidence[] {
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
