import { cellsIn, type Span, split } from "../layout.ts";
import { namedPeriodsIn, type When, whenNamed } from "../periods.ts";
import { YEAR } from "../scan.ts";
import type { Document } from "./document.ts";

/** Finds the rows and columns of a table in text. Its cells are set apart by bars, and empty ones may be left out. */

/** A cell that holds only a number, perhaps with a scale or a short unit, or a sign that there is none. */
const VALUE =
  /^(?:[$€£¥(+−\s-]*\d+(?:,\d{3})*(?:\.\d+)?(?: ?(?:[kmbt]|[mb]n|[mb]illion|m?s))?[\s)%]*|[$\s]*[—–-][\s%]*|n\/?[am]|\*+)$/i;
/** The line under a Markdown table's heading. */
const RULE = /^[\s|:-]*$/;
/** A longer line is no row of a table. */
const LONGEST_ROW = 2000;
const UNITS = /\b(?:thousands|[mb]illions)\b/i;
const CHANGE = /change|growth|increase|decrease|variance|\bvs\b/i;
const BALANCE = /^balances?\b/i;
/** How many rows may lie between two balances. */
const MOST_MOVES = 20;
const MOST_HEADING_LINES = 12;

/** A period, and the words for it. */
type Dated = { period?: string | undefined; when?: When | undefined };
export type Column = Dated & { heading: Span[]; isChange: boolean };
/** The lines above a table's values, each as its cells. */
export type Heading = Span[][];

export interface Row {
  label: Span[];
  values: Span[];
  heading: Heading;
  /** The line that it stands under, such as "Current assets:". */
  section: Span[];
  /** The period that its own label or a line above it gives. That of a balance outranks its column's. */
  dated: Dated & { isBalance?: boolean };
}

export const isValue = (cell: string): boolean => VALUE.test(cell);

const holdsValue = (cell: string): boolean => isValue(cell) && !YEAR.test(cell);

/** A line's cells, without the space around them. A Markdown row keeps its blanks, so that each value stays in its column. */
function cellsOf(words: Document["words"], line: Span): Span[] {
  const text = words(line).trimEnd();
  if (text.length > LONGEST_ROW || RULE.test(text)) return [];
  const all = cellsIn(text, line.start).map((cell) => {
    const start = cell.end - words(cell).trimStart().length;
    return { start, end: start + words(cell).trim().length };
  });
  const inner = /^\s*\|/.test(text) ? all.slice(2, -1) : [];
  return all.filter((cell) => (words(cell) ? /[^\s:-]|^-$/.test(words(cell)) : inner.includes(cell)));
}

/** A lone digit that makes a row longer than the others is the number of a footnote. */
function withoutFootnotes(words: Document["words"], rows: Row[]): Row[] {
  const isPlain = (cell: Span): boolean => !/^[1-9]$/.test(words(cell));
  const count = Math.max(...rows.map(({ values }) => (values.every(isPlain) ? values.length : 0)));
  return rows.map((row) => {
    const values = row.values.filter(isPlain);
    return count > 1 && values.length === count ? { ...row, values } : row;
  });
}

/** "February 1 - 28, 2025" is known by its end, and "2025 vs. 2024" by its start. A maturity dates nothing. */
const NOT_ITS_PERIOD = /\b\d\d? ?[–-] ?(?=\d\d?,)|\b(?:vs|versus|compared|due)\b.*/gi;

function datedBy(words: string): Dated {
  const text = words.replace(NOT_ITS_PERIOD, "");
  const found = namedPeriodsIn(text).findLast(({ period }) => period.year);
  return found ? { period: text.slice(found.start, found.end), when: whenNamed(found.period) } : {};
}

/** What moved a balance is of the period that ends with the next one. */
function datedByBalances(rows: Row[]): Row[] {
  return rows.map((row, at) => {
    const next = rows.slice(at, at + MOST_MOVES).find((each) => each.dated.isBalance)?.dated;
    return row.dated.when || !next ? row : { ...row, dated: { ...next, isBalance: false } };
  });
}

/** A table with no heading of its own goes on under `above`, that of the one before. */
export function rowsOf(words: Document["words"], table: Span, above: Heading): Row[] {
  const rows: Row[] = [];
  let { heading, section, dated }: Omit<Row, "label" | "values"> = { heading: [], section: [], dated: {} };
  for (const line of split(words(table), table.start, /\n/g)) {
    const cells = cellsOf(words, line);
    const named = cells.filter((cell) => (UNITS.test(words(cell)) ? datedBy(words(cell)).when : words(cell)));
    const isHeaded = heading.some(({ length }) => length > 1);
    if (cells.some((cell) => holdsValue(words(cell)))) {
      const first = cells.findIndex((cell) => !words(cell) || holdsValue(words(cell)));
      const [label, values] = [cells.slice(0, first), cells.slice(first)];
      const isBalance = BALANCE.test(words(cells[0]));
      const own = datedBy(label.map(words).join(" "));
      rows.push({
        ...{ label, values, section, dated: own.when ? { ...own, isBalance } : dated },
        heading: isHeaded || above.length === 0 ? heading : above,
      });
      if (/^total/i.test(words(cells[0]))) section = [];
    } else if (named.length === 1 && (rows[0] || isHeaded || words(named[0]).endsWith(":"))) {
      // A line of one cell begins a section, or dates the rows under it.
      const own = datedBy(words(named[0]));
      [section, dated] = own.when ? [[], own] : [named, dated];
    } else if (named[0]) {
      // After rows, a line of names begins a new heading.
      heading =
        rows.at(-1)?.heading === heading ? [named] : [...heading.slice(1 - MOST_HEADING_LINES), named];
    }
  }
  return datedByBalances(withoutFootnotes(words, rows));
}

/** A line of a heading with fewer cells than there are columns spreads over them evenly. Its first may head the labels. */
export function columnsOf({ words }: Document, lines: Heading, count: number): Column[] {
  const spread = lines
    .map((cells) => cells.slice(Number(count % cells.length !== 0)))
    .filter(({ length }) => count % length === 0);
  const columns = Array.from({ length: count }, (_, at): Column => {
    const heading = spread.flatMap((cells) => cells[Math.floor((at * cells.length) / count)] ?? []);
    return {
      heading,
      ...datedBy(heading.map(words).join(" ")),
      isChange: CHANGE.test(words(heading.at(-1))),
    };
  });
  // A change is that of the later of the two periods before it.
  return columns.map((column, at) => {
    if (!column.isChange || column.when) return column;
    const last = columns.findLastIndex((each, index) => index < at && !each.isChange);
    const [a, b] = [columns[last - 1], columns[last]];
    const { period, when } =
      (a && !a.isChange && Number(a.when?.order) > Number(b?.when?.order) ? a : b) ?? {};
    return { ...column, period, when };
  });
}
