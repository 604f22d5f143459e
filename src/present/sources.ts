import { isObject } from "../core/json.ts";
import { getOrInsert } from "../core/maps.ts";
import type { Call, Step } from "../core/thread.ts";
import {
  dataOf,
  type Dataset,
  formulaOf,
  inputsOf,
  LINK_KEYS,
  linkOf,
  numberOf,
  provenanceOf,
  currencyOf,
  textsOf,
} from "./dataset.ts";
import {
  datasetOf,
  type Exhibit,
  exhibitsIn,
  firstRows,
  type ListedFigure,
  resultOf,
  type ShownCell,
} from "./exhibit.ts";
import type { CheckedFigure } from "./figures/check.ts";
import { markOf } from "./figures/marks.ts";
import { formatNumber } from "./format.ts";
import { MISSING, type Table, toTable } from "./table.ts";

const MOST = { rows: 80, tables: 6, depth: 5 };
const FILING_KEYS = ["form", "filing_type", "filed", "filing_date"];

const cell = (text = "", url?: string): ShownCell => ({ text: text || MISSING, url });

/** One list, in as many tables as it takes. */
function listing(title: string, labels: string[], all: ShownCell[][]): Exhibit[] {
  const columns = labels.map((label) => ({ label, align: "left" as const }));
  const exhibits: Exhibit[] = [];
  let rest = all;
  while (rest.length > 0 && exhibits.length < MOST.tables) {
    const rows = firstRows(rest, MOST.rows);
    exhibits.push({ title: exhibits.length === 0 ? title : undefined, table: { columns, rows }, notes: [] });
    rest = rest.slice(rows.length);
  }
  if (rest.length > 0)
    exhibits.at(-1)?.notes.push(`${rest.length} more are left out. Ask for less at a time.`);
  return exhibits;
}

/** The names of the filings that a result links to, by their links. */
function filingsIn(data: unknown, depth = 0): [url: string, name: string][] {
  if (depth > MOST.depth || typeof data !== "object" || data === null) return [];
  const name = isObject(data) ? textsOf(data, FILING_KEYS).join(" filed ") : "";
  const links = name && isObject(data) ? textsOf(data, LINK_KEYS) : [];
  return [
    ...links.map((url): [string, string] => [url, name]),
    ...Object.values(data).flatMap((each) => filingsIn(each, depth + 1)),
  ];
}

/** Figures as they are stored for `sources`, each with the name of the filing that it matched. */
export function withDocuments(figures: CheckedFigure[], calls: Call[]): ListedFigure[] {
  const filings = new Map<Call, Map<string, string>>();
  return figures.map((figure) => {
    const { match } = figure;
    const call = calls[match?.result ?? -1];
    if (!match?.url || !call) return figure;
    const named = getOrInsert(filings, call, () => new Map(filingsIn(dataOf(resultOf(call))).reverse()));
    return { ...figure, match: { ...match, document: named.get(match.url) } };
  });
}

function sourceOf(figure: ListedFigure): string {
  const { match, instead } = figure;
  if (!match) return instead?.formula ? `${markOf(figure)}: ${instead.formula}` : markOf(figure);
  const { from, url, document, formula } = match;
  return {
    tool: formula ?? document ?? (url ? "Document" : "A tool's result"),
    user: "Said in this thread, and not checked",
    unsure: `Not checked: the answer may mean something else${document ? ` (${document})` : ""}`,
  }[from];
}

function figureRow(figure: ListedFigure): ShownCell[] {
  const { subject, segment, line, period, url } = figure.match ?? figure.instead ?? {};
  const owner = [subject, segment].filter(Boolean).join(" ");
  return [cell(figure.text), cell(owner), cell(line), cell(period), cell(sourceOf(figure), url)];
}

/** Each value of a table that says where it came from: its concept or its arithmetic, and its filing. */
function valueRows(dataset: Dataset): ShownCell[][] {
  const { rows, fields, hints } = dataset;
  return rows.flatMap((row, index) =>
    fields.flatMap((field) => {
      const [value, source] = [numberOf(row[field.key]), provenanceOf(dataset, index, field.key)];
      const [url, formula] = [linkOf(source.url), formulaOf(source)];
      if (value === undefined || !(url ?? formula)) return [];
      const inputs = inputsOf(source) ?? [source];
      const owners = new Set([...textsOf(row, hints.subject).slice(0, 1), ...textsOf(row, ["segment"])]);
      const distinct = (...keys: string[]): string =>
        [...new Set(inputs.map((input) => textsOf(input, keys).join(" filed ")))].filter(Boolean).join(", ");
      return [
        [
          cell(formatNumber(value, { ...field, currency: currencyOf(row) })),
          cell([...owners].join(" ")),
          cell(field.label),
          cell(textsOf(row, hints.period).join(", ")),
          cell([distinct("concept"), formula].filter(Boolean).join(": ")),
          cell(distinct("form", "filed") || (url && "Document"), url),
        ],
      ];
    }),
  );
}

/** The documents behind a table, and all of its notes. */
function tableRows({ sources, notes }: Table): ShownCell[][] {
  return [
    ...sources.map(({ label, url }) => [cell("Document"), cell(label, url)]),
    ...notes.map((note) => [cell("Note"), cell(note)]),
  ];
}

/**
 * With no linked document, a figure's subject can name someone whom the answer did not, and so stays only if the answer
 * does. Its formula holds other numbers.
 */
function asShown(figure: ListedFigure, shown: { text?: string }[]): ListedFigure {
  const { match } = figure;
  if (!match || match.url) return figure;
  const isShown = shown.some(({ text }) => text?.toLowerCase().includes(match.subject?.toLowerCase() ?? ""));
  return { ...figure, match: { ...match, formula: undefined, subject: isShown ? match.subject : undefined } };
}

/** A line may be a whole sentence of a document, and a formula holds other numbers. */
const withVerdictOnly = ({ match, ...figure }: ListedFigure): ListedFigure => ({
  ...figure,
  instead: undefined,
  match: match && { from: match.from },
});

/** Whether the results behind an answer are the reader's own, are such as they could have had, or are kept from them. */
type Access = "own" | "readable" | "withheld";

/** What each figure of an answer matched, and what stands behind the tables of some calls. */
export function sourcesOf(answer: Pick<Step, "text" | "exhibits">, calls: Call[], access: Access): Exhibit[] {
  const exhibits = exhibitsIn(answer);
  const figures = exhibits.flatMap((exhibit) => exhibit.figures ?? []);
  const shown = [answer, ...exhibits.flatMap(({ table }) => table?.rows.flat() ?? [])];
  const tables = calls.flatMap((call) => toTable(resultOf(call)) ?? []);
  const visible = (figure: ListedFigure): ListedFigure =>
    access === "withheld" ? withVerdictOnly(figure) : asShown(figure, shown);
  return [
    ...listing(
      "What each figure matched",
      ["Figure", "Of", "Line", "Period", "Source"],
      figures.map((figure) => figureRow(access === "own" ? figure : visible(figure))),
    ),
    ...listing(
      "Where each value in the table comes from",
      ["Figure", "Of", "Line", "Period", "Concept or arithmetic", "Filing"],
      calls.flatMap((call) => datasetOf(call) ?? []).flatMap(valueRows),
    ),
    ...listing("Behind the table", ["What", "Source"], tables.flatMap(tableRows)),
  ];
}
