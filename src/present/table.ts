import { isLongInteger } from "../core/exact-json.ts";
import type { JsonObject } from "../core/json.ts";
import {
  currencyOf,
  type Dataset,
  formulaOf,
  inputsOf,
  linkOf,
  numberOf,
  provenanceOf,
  readDataset,
  textsOf,
  type ToolResult,
} from "./dataset.ts";
import { formatNumber } from "./format.ts";
import { MEASURES, type Field } from "./hints.ts";
import { withNamedMeasure } from "./measures.ts";

export interface Cell {
  /** Formatted for reading, and never empty. It is plain text, which the caller must escape. */
  text: string;
  /** Exactly what the tool returned. */
  raw: string | number | boolean | null;
  /** The value's source, or the value itself if it is a link. */
  url?: string;
  /** How a derived value was worked out. */
  formula?: string;
}

export interface Table {
  title?: string;
  columns: { label: string; align: "left" | "right" }[];
  rows: Cell[][];
  notes: string[];
  /** Each distinct link behind the rows. */
  sources: { label: string; url: string }[];
}

export const MISSING = "–";

function rawOf(value: unknown): Cell["raw"] {
  if (typeof value === "string" || typeof value === "number" || typeof value === "boolean") return value;
  return value === null || value === undefined ? null : JSON.stringify(value);
}

function toCell(row: JsonObject, field: Field, source: JsonObject): Cell {
  const raw = rawOf(Object.hasOwn(row, field.key) ? row[field.key] : null);
  // Without a hint a number may be a year or an id, so it is left as it is. So is one that formatting would change.
  const isFormatted = (field.format ?? field.unit) && field.format !== "text" && !isLongInteger(String(raw));
  const number = isFormatted ? numberOf(raw) : undefined;
  const text =
    number === undefined ? String(raw ?? "") : formatNumber(number, { ...field, currency: currencyOf(row) });
  const url = linkOf(source.url) ?? linkOf(raw);
  const formula = formulaOf(source);
  return { text: text.trim() || MISSING, raw, ...(url && { url }), ...(formula && { formula }) };
}

export function documentsOf(dataset: Dataset): Table["sources"] {
  const { rows, fields, hints } = dataset;
  const labels = new Map<string, string>();
  const firstKeys = fields.slice(0, 2).map(({ key }) => key);
  rows.forEach((row, index) => {
    const subject = textsOf(row, hints.subject).slice(0, 1);
    const about = [...subject, textsOf(row, hints.period)[0]].filter(Boolean);
    const name = about.join(" ") || textsOf(row, firstKeys).join(" ");
    const cited = fields
      .map(({ key }) => provenanceOf(dataset, index, key))
      .flatMap((source) => [source, ...(inputsOf(source) ?? [])]);
    for (const source of [...cited, { url: row[hints.link ?? ""] }]) {
      const url = linkOf(source.url);
      if (!url || labels.has(url)) continue;
      // One document can serve several rows, so it goes by its own name where it has one.
      const document = textsOf(source, ["form", "filed"]).join(" filed ");
      labels.set(url, document ? [...subject, document].join(" ") : name || url);
    }
  });
  return [...labels].map(([url, label]) => ({ label, url }));
}

function layOut(labels: string[], rows: Cell[][]): Pick<Table, "columns" | "rows"> {
  const columns = labels.map((label, index): Table["columns"][number] => {
    const values = rows.map((row) => row[index]?.raw ?? null).filter((raw) => raw !== null);
    const numbers = values.filter((raw) => numberOf(raw) !== undefined);
    return { label, align: numbers.length * 2 > values.length ? "right" : "left" };
  });
  return { columns, rows };
}

/** The first field becomes the heading of each column. */
function transposed(labels: string[], rows: Cell[][]): Pick<Table, "columns" | "rows"> {
  const [heading = [], ...lines] = labels.map((label, index) => [
    { text: label, raw: label },
    ...rows.flatMap((row) => row[index] ?? []),
  ]);
  return layOut(
    heading.map(({ text }) => text),
    lines,
  );
}

/** A measure's exact value lacks the unit that its text has, so its label must give it. */
function withExactUnit(field: Field): Field {
  const unit = MEASURES.find((measure) => measure === field.format);
  return unit ? { ...field, label: `${field.label} (${unit})` } : field;
}

/** The table in a tool's result, whole, or undefined if the result is not tabular. `exact` labels it for its raw values. */
export function toTable(result: ToolResult, { exact = false } = {}): Table | undefined {
  const dataset = readDataset(result);
  if (!dataset) return undefined;
  const { hints, notes } = dataset;
  const fields = dataset.fields.map(exact ? withExactUnit : withNamedMeasure);
  const rows = dataset.rows.map((row, index) =>
    fields.map((field) => toCell(row, field, provenanceOf(dataset, index, field.key))),
  );
  const labels = fields.map(({ label }) => label);
  return {
    ...(hints.title && { title: hints.title }),
    ...(hints.transpose ? transposed(labels, rows) : layOut(labels, rows)),
    notes,
    sources: documentsOf(dataset),
  };
}
