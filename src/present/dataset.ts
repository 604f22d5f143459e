import { parseExact } from "../core/exact-json.ts";
import { isObject, type JsonObject, tryParseJson } from "../core/json.ts";
import { type DisplayHints, displayHints, type Field } from "./hints.ts";

/** The parts of an MCP tool result that are read here. */
export interface ToolResult {
  content?: readonly { type: string; text?: string }[];
  structuredContent?: unknown;
  isError?: boolean;
  /** The call that gave it, where that is known. */
  tool?: string;
  args?: unknown;
}

/** A tabular result, with its hints checked. */
export interface Dataset {
  rows: JsonObject[];
  fields: Field[];
  hints: DisplayHints;
  provenance: unknown[];
  notes: string[];
}

const isRows = (value: unknown): value is JsonObject[] =>
  Array.isArray(value) && value.length > 0 && value.every(isObject);

export const textOf = ({ content = [] }: ToolResult): string =>
  content.flatMap(({ type, text }) => (type === "text" && text ? [text] : [])).join("\n");

/** A result's data: its structured content, or its text if that is JSON. */
export function dataOf(result: ToolResult): unknown {
  const data = result.structuredContent ?? textOf(result);
  // Some servers wrap their text as the one field of their structured content.
  const [only, ...others] = isObject(data) ? Object.values(data) : [data];
  if (typeof only !== "string" || others.length > 0 || !/^\s*[[{]/.test(only)) {
    return result.structuredContent;
  }
  return tryParseJson(only, parseExact) ?? result.structuredContent;
}

/** `net_income` and `netIncome` are both "Net income". */
export function labelFor(key: string): string {
  const words = key.replace(
    /([a-z\d])([A-Z])(?=[a-z])/g,
    (_, end: string, start: string) => `${end} ${start.toLowerCase()}`,
  );
  return words
    .replaceAll("_", " ")
    .trim()
    .replace(/^./, (first) => first.toUpperCase());
}

function rowsOf(data: unknown): JsonObject[] | undefined {
  if (!isObject(data)) return isRows(data) ? data : undefined;
  if (Array.isArray(data.rows)) return isRows(data.rows) ? data.rows : undefined;
  const lists = Object.values(data).filter(isRows);
  return lists.length === 1 ? lists[0] : undefined;
}

export function readDataset(result: ToolResult): Dataset | undefined {
  const data = result.isError ? undefined : dataOf(result);
  const rows = rowsOf(data);
  if (!rows) return undefined;
  const { display, provenance, notes } = isObject(data) ? data : {};
  const hints = displayHints.parse(display);
  const columns =
    hints.columns ?? [...new Set(rows.flatMap(Object.keys))].map((key) => ({ key, label: undefined }));
  if (columns.length === 0) return undefined;
  return {
    rows,
    // The first field becomes the heading, so with no other there would be no rows.
    hints: columns.length > 1 ? hints : { ...hints, transpose: undefined },
    fields: columns.map((column) => ({ ...column, label: column.label ?? labelFor(column.key) })),
    provenance: Array.isArray(provenance) ? provenance : [],
    notes: Array.isArray(notes) ? notes.filter((note) => typeof note === "string") : [],
  };
}

export const fieldOf = ({ fields }: Dataset, key: string): Field =>
  fields.find((field) => field.key === key) ?? { key, label: labelFor(key) };

/** The values of those of a row's fields that hold text or a number. */
export const textsOf = (row: JsonObject, keys: readonly string[] = []): string[] =>
  keys
    .map((key) => row[key])
    .flatMap((value) => (typeof value === "string" || typeof value === "number" ? [String(value)] : []));

/** A number, or text that is one, as servers send amounts that must stay exact. */
export function numberOf(value: unknown): number | undefined {
  const number =
    typeof value === "string" && /^-?\d+(\.\d+)?(e[+-]?\d+)?$/i.test(value) ? Number(value) : value;
  return typeof number === "number" && Number.isFinite(number) ? number : undefined;
}

export const currencyOf = ({ currency }: JsonObject): string | undefined =>
  typeof currency === "string" && /^[a-z]{3}$/i.test(currency) ? currency.toUpperCase() : undefined;

/** The fields in which a result may link to where it came from. */
export const LINK_KEYS = ["filing_url", "url", "link"];

/** A link that is safe to show: `http` or `https`, with nothing in it that could end a link's markup. */
export function linkOf(value: unknown): string | undefined {
  if (typeof value !== "string" || !/^https?:\/\/\S+$/i.test(value) || !URL.canParse(value)) return undefined;
  return new URL(value).href.replaceAll("|", "%7C");
}

/** What the result says about where one value came from. */
export function provenanceOf({ provenance }: Dataset, index: number, key: string): JsonObject {
  const row = provenance[index];
  return isObject(row) && isObject(row[key]) ? row[key] : {};
}

/** The reported values that a derived one was worked out from, if its source lists them. */
export const inputsOf = ({ inputs }: JsonObject): JsonObject[] | undefined =>
  Array.isArray(inputs) ? inputs.filter(isObject) : undefined;

export const formulaOf = (source: JsonObject): string | undefined =>
  textsOf(source, ["formula", "arithmetic"]).join(" = ") || undefined;
