import { z } from "zod";
import { asText, isObject } from "../core/json.ts";
import type { Call, Offer, Run, Step } from "../core/thread.ts";
import { clip, count } from "../core/words.ts";
import { Chart, toChart } from "./chart.ts";
import {
  dataOf,
  type Dataset,
  formulaOf,
  labelFor,
  numberOf,
  provenanceOf,
  readDataset,
  type ToolResult,
} from "./dataset.ts";
import { type Cell, documentsOf, toTable } from "./table.ts";

const ShownCell = z.object({ text: z.string(), url: z.string().optional() });
export type ShownCell = z.infer<typeof ShownCell>;

const Origin = z
  .object({
    subject: z.string(),
    segment: z.string(),
    line: z.string(),
    period: z.string(),
    url: z.string(),
    /** What `url` leads to, such as "10-K filed 2025-02-10". */
    document: z.string(),
    formula: z.string(),
  })
  .partial();

/** The part of a `CheckedFigure` that the `sources` command lists. */
const ListedFigure = z.object({
  text: z.string(),
  fault: z.string().optional(),
  unread: z.literal(true).optional(),
  isQuotation: z.literal(true).optional(),
  match: Origin.extend({ from: z.enum(["tool", "user", "unsure"]) }).optional(),
  instead: Origin.optional(),
});
export type ListedFigure = z.infer<typeof ListedFigure>;

/** A table, chart or note under an answer, cut to a readable size. All of its text is unescaped. */
const Exhibit = z.object({
  title: z.string().optional(),
  table: z
    .object({
      columns: z.array(z.object({ label: z.string(), align: z.enum(["left", "right"]) })),
      rows: z.array(z.array(ShownCell)),
    })
    .optional(),
  chart: Chart.optional(),
  notes: z.array(z.string()),
  /** It says all that the answer's text does, so a door that draws it can leave the text out. */
  replacesText: z.boolean().optional(),
  /** Not drawn, but kept for the `sources` command. */
  figures: z.array(ListedFigure).optional(),
});
export type Exhibit = z.infer<typeof Exhibit>;

export const MOST = { rows: 40, columns: 20, characters: 8000, cell: 300, notes: 6 };
/** A long series is read from its chart, and a few rows show what it is made of. */
const LONG_SERIES = 24;
const SAMPLE_ROWS = 5;
const DERIVED_NOTE = "* Worked out from reported figures. Sources has the arithmetic.";

export const exhibitsIn = ({ exhibits = [] }: Pick<Step, "exhibits">): Exhibit[] =>
  exhibits.map(
    (stored) => Exhibit.safeParse(stored).data ?? { notes: ["A stored table or chart cannot be read."] },
  );

export function resultOf({ tool, args, outcome }: Call): ToolResult {
  return {
    tool,
    args,
    content: [{ type: "text", text: outcome?.text }],
    structuredContent: outcome?.data,
    isError: outcome?.status !== "done",
  };
}

export const datasetOf = (call: Call): Dataset | undefined => readDataset(resultOf(call));

/** As many of the first rows as one table holds, and at least one. */
export function firstRows(rows: ShownCell[][], most = MOST.rows): ShownCell[][] {
  let room = MOST.characters;
  return rows
    .slice(0, most)
    .map((row) => row.slice(0, MOST.columns).map(({ text, url }) => ({ text: clip(text, MOST.cell), url })))
    .filter(
      (row, index) => (room -= row.reduce((sum, { text }) => sum + text.length, 0)) >= 0 || index === 0,
    );
}

/** A result's table and chart, or undefined if it is not tabular. */
export function toExhibit(result: ToolResult): Exhibit | undefined {
  const table = toTable(result);
  if (!table) return undefined;
  const chart = toChart(result);
  const { transpose: transposed = false, keep: wanted = "first" } = readDataset(result)?.hints ?? {};
  const isLongSeries = !transposed && (chart?.labels.length ?? 0) > LONG_SERIES;
  const marked = withDerivedMarked(table.rows, transposed);
  const keep = transposed ? "first" : wanted;
  const most = isLongSeries ? SAMPLE_ROWS : MOST.rows;
  const rows = keep === "last" ? firstRows(marked.toReversed(), most).reverse() : firstRows(marked, most);
  const skipped = keep === "last" ? marked.length - rows.length : 0;
  const columns = table.columns
    .slice(0, MOST.columns)
    .map(({ label, align }) => ({ label: clip(label, 50), align }));
  const cuts = [
    rows.length < table.rows.length && `the ${keep} ${rows.length} of ${count(table.rows.length, "row")}`,
    columns.length < table.columns.length && `the first ${columns.length} of ${table.columns.length} columns`,
    rows.some((row, index) => row.some(({ text }, at) => text !== marked[skipped + index]?.[at]?.text)) &&
      "the start of long values",
  ].filter(Boolean);
  const moreNotes = table.notes.length - MOST.notes;
  return {
    title: table.title && clip(table.title, 200),
    table: { columns, rows },
    chart,
    notes: [
      ...(marked.flat().some(({ isDerived }) => isDerived) ? [DERIVED_NOTE] : []),
      ...table.notes.slice(0, MOST.notes).map((note) => clip(note, 400)),
      ...(moreNotes > 0 ? [`Sources has ${count(moreNotes, "more note")}.`] : []),
      ...(cuts.length > 0 ? [`This shows ${cuts.join(", and ")}. The CSV has everything.`] : []),
    ],
  };
}

/** Stars a derived value among reported ones, such as a fourth quarter. A line of ratios needs no stars. */
function withDerivedMarked(rows: Cell[][], transposed: boolean): (Cell & { isDerived?: true })[][] {
  const isReported = (cell?: Cell): boolean => !cell?.formula && numberOf(cell?.raw) !== undefined;
  const mixed = transposed
    ? rows.map((row) => row.some(isReported))
    : (rows[0] ?? []).map((_, column) => rows.some((row) => isReported(row[column])));
  return rows.map((row, index) =>
    row.map((cell, column) =>
      cell.formula && mixed[transposed ? index : column]
        ? { ...cell, text: `${cell.text}*`, isDerived: true }
        : cell,
    ),
  );
}

/** The exhibit for a result that is itself the answer, which must then hide nothing that its text says. */
export function toWholeExhibit(result: ToolResult): Exhibit | undefined {
  const [exhibit, dataset, data] = [toExhibit(result), readDataset(result), dataOf(result)];
  if (!exhibit || !dataset) return undefined;
  const others = Object.entries(isObject(data) ? data : {}).filter(
    ([key, value]) =>
      value !== null &&
      !isRowsOf(value, dataset.rows.length) &&
      !(dataset.hints.columns && ["display", "notes"].includes(key)),
  );
  const text = result.content?.[0]?.text ?? "";
  // Where a server's text leaves out its data, the data follows it on a line of its own.
  const dataAt = text.indexOf(`\n${JSON.stringify(data).slice(0, 200)}`);
  const said = [
    ...(dataAt > 0 ? [text.slice(0, dataAt)] : []),
    ...others.map(([key, value]) => `${labelFor(key)}: ${asText(value)}`),
  ].join(" · ");
  const textIsData = dataAt > 0 || /^\s*[[{]/.test(text);
  // A server's own words read better than its objects, written out as JSON.
  const isPlain = dataset.hints.columns && !others.some(([, value]) => isObject(value));
  if (said.length > 400 || !(isPlain || textIsData)) return exhibit;
  return { ...exhibit, notes: [said, ...exhibit.notes].filter(Boolean), replacesText: true };
}

/** The rows themselves, or their provenance. */
const isRowsOf = (value: unknown, length: number): boolean =>
  Array.isArray(value) && value.length === length && value.every(isObject);

/**
 * A button for one of the commands on results. An answer outside any thread starts a new one, whose
 * commands must be told where the result is.
 */
export function offerOf({ request }: Run, label: string, command: string, id: string): Offer {
  return { label, command: [command, id, ...(request.place.thread ? [] : [request.thread])].join(" ") };
}

export function hasSources(call: Call): boolean {
  const dataset = datasetOf(call);
  if (!dataset) return false;
  const { rows, fields, notes } = dataset;
  return (
    notes.length > MOST.notes ||
    rows.some((_, index) => fields.some(({ key }) => formulaOf(provenanceOf(dataset, index, key)))) ||
    documentsOf(dataset).length > 0
  );
}

/** The buttons under a result that is shown alone. */
export function offersFor(run: Run, call: Call): Offer[] {
  const csv = offerOf(run, "CSV", "csv", call.id);
  return hasSources(call) ? [offerOf(run, "Sources", "sources", call.id), csv] : [csv];
}
