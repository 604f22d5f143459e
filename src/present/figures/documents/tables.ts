import { groupBy } from "../../../core/maps.ts";
import type { Evidence } from "../evidence.ts";
import type { Span } from "../layout.ts";
import { SCALES } from "../scales.ts";
import { unsure } from "../series.ts";
import { isPerUnit, type Units, unitsIn } from "../units.ts";
import type { Document } from "./document.ts";
import { type Entry, seriesOf } from "./entry.ts";
import { type Column, columnsOf, isValue, type Row } from "./grid.ts";
import { stanceOfRow } from "./stance.ts";

/** Reads the rows of a table in text as entries: one for each row, or for each of its cells where the columns have names. */

const SHARE_LABEL = /^(?:percent|% |as a )/i;
/** "Total", perhaps with the number of a footnote. */
const BARE_TOTAL = /^total\W*(?:\d\W*)?$/i;
/** Tables that do not say so are most often in thousands or millions, but that confirms no figure. */
const USUAL_SCALES = [1e3, 1e6];

/** The ways to read a cell. Only the first number of a row or a column may carry the sign of its unit. */
function readingsOf(
  { words, origin }: Document,
  row: Row,
  cell: Span,
  column: Column | undefined,
  { scales, currencies }: Units,
): Evidence[] {
  const [text, line] = [words(cell), row.label.map(words).join(" ")];
  const [, digits, unit = ""] = /(\d[\d,.]*) ?([a-z]*)/i.exec(text) ?? [];
  if (!digits || !isValue(text)) return [];
  const size = Number(digits.replaceAll(",", "")) * (/[(−-]/.test(text) ? -1 : 1);
  const { period, when = origin.when } = column?.when && !row.dated.isBalance ? column : row.dated;
  const change = column?.isChange || /^percent\w* change/i.test(line) ? "yearly" : undefined;
  const reading = (kind: Evidence["kind"], scale: number): Evidence => ({
    ...origin,
    ...{ prose: undefined, currency: undefined, currencies, kind, scale, line, change, when },
    match: { ...origin.match, line: line || origin.match.line, period, value: size * scale },
  });
  if (text.includes("%")) return [reading("percent", 1)];
  // With no sign of money, "5m" is a time.
  if (unit) return [reading("any", /^\d+m$/.test(text) ? 1 : (SCALES[unit.toLowerCase()] ?? 1))];
  const isUnderPercent = [row.values[0], column?.heading.at(-1)].some((each) => words(each).includes("%"));
  const mayBePercent = !/[$€£,]/.test(text) && (isUnderPercent || !!change || /\.\d\b/.test(text));
  const scaled =
    scales?.map((scale) => reading("any", scale)) ??
    USUAL_SCALES.map((scale) => unsure(reading("any", scale)));
  const label = [...row.section, ...(column?.heading ?? []), ...row.label].map(words).join(" ");
  return [
    reading("any", 1),
    ...(isPerUnit(label, text) ? [] : scaled),
    ...(mayBePercent ? [reading("percent", 1)] : []),
  ];
}

/** "Percentage of sales" and "Total" say what they are of only by their place. */
function namesOf(
  { words }: Document,
  { label, section }: Row,
  before: Row | undefined,
  caption: Span[],
): Span[] {
  if (SHARE_LABEL.test(words(label[0]))) return [...label, ...(before?.label ?? [])];
  return BARE_TOTAL.test(words(label[0])) ? [...label, ...(section[0] ? section : caption.slice(-1))] : label;
}

/** `caption` is the text that introduces the table. */
export function entriesOfTable(document: Document, table: Span, rows: Row[], caption: Span[]): Entry[] {
  const { words, terms } = document;
  const units = unitsIn([...caption, table].map(words).join(" "), document.outline.scales);
  return [...groupBy(rows, ({ heading }) => heading)].flatMap(([heading, own]) => {
    const count = Math.max(...own.map(({ values }) => values.length));
    const all = columnsOf(document, heading, count);
    // What stands over the labels, or alone on its line, is about the whole table.
    const titles = heading.flatMap((cells) =>
      cells.length === count + 1 || !cells[1] ? cells.slice(0, 1) : [],
    );
    // A row may leave its columns of change empty.
    const layouts = [all, all.filter(({ isChange }) => !isChange)];
    const cells = own.flatMap((row, at) => {
      const columns = layouts.find(({ length }) => length === row.values.length);
      const names = namesOf(document, row, own[at - 1], caption);
      return row.values.map((cell, index) => {
        const column = columns?.[index];
        const name = terms([...names, ...(column && !column.isChange ? column.heading : [])]);
        // Rows that differ only by a date are one thing over time, unless that date is a maturity.
        const key = [terms(row.section), name, /\bdue\b.*/i.exec(words(row.label[0]))].join(" ");
        return { row, name, key, column, values: readingsOf(document, row, cell, column, units) };
      });
    });
    return [...groupBy(cells, ({ key }) => key).values()].flatMap((same): Entry[] =>
      same.slice(0, 1).map(({ row, name, column }) => ({
        stance: stanceOfRow(
          [...row.label, ...row.section, ...(column?.heading ?? []), ...caption].map(words).join(" "),
        ),
        ...{ label: row.label.map(words).join(" "), name, block: table, isRow: true },
        around: terms([...row.section, ...titles, ...caption]),
        series: seriesOf(same.flatMap(({ values }) => values)),
      })),
    );
  });
}
