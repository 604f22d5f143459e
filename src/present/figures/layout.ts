import { bisector } from "d3-array";

export type Span = { start: number; end: number };

/** A sentence or a table's cell, and the other text that may say what it is about, nearest first. */
export interface Passage extends Span {
  /** A cell's column heading and row labels, which count as its own words. */
  headings: Span[];
  context: Span[];
  /** It is a cell with no column heading: in the header itself, or in a table that has none. */
  isUnheaded?: boolean;
}

export const contains = (outer: Span, { start }: Pick<Span, "start">): boolean =>
  outer.start <= start && start < outer.end;

const byStart = bisector(({ start }: Pick<Span, "start">) => start);

/** The items that start in a span. They must be in the order of the text. */
export const within = <Item extends Pick<Span, "start">>(span: Span, items: Item[]): Item[] =>
  items.slice(byStart.left(items, span.start), byStart.left(items, span.end));

/** The last of some spans, in the order of the text, that starts at or before a position. */
export const lastFrom = <Item extends Span>(spans: Item[], position: number): Item | undefined =>
  spans[byStart.right(spans, position) - 1];

/** Whether an item starts in one of some spans, which are in the order of the text and do not overlap. */
export const isInAny = (spans: Span[], { start }: Pick<Span, "start">): boolean =>
  start < (lastFrom(spans, start)?.end ?? 0);

const MOST_CONTEXT = 12;
/** A cell is named by no more than the first few labels of its row. */
const MOST_LABELS = 12;
// A full stop ends a sentence unless it ends an abbreviation.
const SENTENCE_END =
  /(?<!\b(?:Inc|Corp|Co|Ltd|vs|approx|U\.S|e\.g|i\.e|Jan|Feb|Mar|Apr|Aug|Sept?|Oct|Nov|Dec|Mrd|Mio|Op)|^\s*\d\d?)[.!?]["”)]*\s+|(?<=U\.S)\.\s+(?=(?:The|An?|It|In|That|This|At|But|So|For|By|On|\w+ there)\b)|。/g;
const BULLET = /^(\s*)(?:[-*•◦+]|\d+[.)])\s/;
const AMOUNT = /[$€£¥%]\s?\(?\d|\d\s?%|\d[.,]\d|^\W*(?!(?:19|20)\d\d\W*$)\d+\W*$/;

export function split(line: string, offset: number, separator: RegExp): Span[] {
  const cuts = [...line.matchAll(separator)];
  const starts = [0, ...cuts.map((cut) => cut.index + cut[0].length)];
  return starts.map((start, index) => ({
    start: offset + start,
    end: offset + (cuts[index]?.index ?? line.length),
  }));
}

/** The cells of a table's row, blank ones too. With no bar or tab, spaces part those of a row that `isAligned`. */
export const cellsIn = (row: string, offset: number, isAligned = false): Span[] =>
  split(row, offset, isAligned && !/[|\t]/.test(row) ? /(?<=\S) {2,}/g : /[|\t]/g);

/** How deep a line stands in the outline. A line is about what the nearest shallower lines above it say. */
function depthOf(line: string): number {
  const hashes = /^#+(?= )/.exec(line)?.[0].length;
  const indent = BULLET.exec(line)?.[1]?.length;
  if (hashes) return hashes;
  if (indent !== undefined) return 10 + indent;
  return /^\s*[*_]{1,2}[^*_]+[*_]{1,2}(?: ?\(.*\))?:?\s*$/.test(line) ? 7 : 8;
}

/** Fenced blocks and inline code. */
export function codeIn(text: string): (Span & { isBlock: boolean })[] {
  const code = /(?<fence>`{3,}|^ {0,3}~{3,})[^]*?(?:\k<fence>|(?![^]))|(?<ticks>`{1,2})[^`\n]+\k<ticks>/gm;
  return [...text.matchAll(code)].map(({ index, 0: all, groups }) => ({
    start: index,
    end: index + all.length,
    isBlock: groups?.fence !== undefined,
  }));
}

/** What a table's rows leave to those below them. */
type Table = { header?: Span[]; rowLabels: Span[] };

/** A row's cells as passages. `table` is brought up to date for the next row. */
function cellsOf(text: string, row: Span, isAligned: boolean, table: Table, context: Span[]): Passage[] {
  const words = ({ start, end }: Span): string => text.slice(start, end);
  const { header, rowLabels } = table;
  const cells = cellsIn(words(row), row.start, isAligned);
  const labels = cells
    .filter((cell) => /[\p{L}\p{N}]/u.test(words(cell)) && !AMOUNT.test(words(cell)))
    .slice(0, MOST_LABELS);
  // Aligned columns may have no heading over the first.
  const shift = isAligned && header ? header.length - cells.length : 0;
  // A row whose first cell is blank goes on under the labels of the row before.
  const first = cells.find(({ start, end }) => end > start);
  const carried = first && !/\S/.test(words(first)) ? rowLabels : [];
  if (carried.length === 0) table.rowLabels = labels;
  if (!header && !cells.some((cell) => /\d[.,]\d|[$€£]\d/.test(words(cell)))) table.header = cells;
  return cells.map(({ start, end }, index) => {
    const column = header?.[index + shift];
    // A column or row headed only "Change" is about those before it.
    const beside = header?.[0]
      ? [{ start: header[0].start, end: column?.start ?? header[0].end }, ...rowLabels]
      : [];
    return {
      start,
      end,
      headings: [...(column ? [column] : []), ...labels.filter((label) => label.start < start)],
      isUnheaded: !header,
      context: [...carried, ...beside, ...context],
    };
  });
}

export function passagesOf(text: string): Passage[] {
  const passages: Passage[] = [];
  const code = codeIn(text).filter(({ isBlock }) => isBlock);
  const words = ({ start, end }: Span): string => text.slice(start, end);
  let outline: { depth: number; sentences: Span[] }[] = [];
  let earlier: Span[] = [];
  const table: Table = { rowLabels: [] };
  for (const span of split(text, 0, /\n/g)) {
    const line = words(span);
    // Columns in a code block are set apart by spaces.
    const isAligned =
      /\S {2,}\S/.test(line) && code.some(({ start, end }) => start < span.start && span.end < end);
    const isRow = /\|.*\||\S\t/.test(line) || isAligned || (table.header !== undefined && line.includes("|"));
    if (!/[\p{L}\p{N}]/u.test(line)) {
      if (!/[-=]/.test(line)) delete table.header;
      continue;
    }
    const depth = isRow ? Infinity : depthOf(line);
    outline = outline.filter((each) => each.depth < depth);
    const above = outline.toReversed().flatMap(({ sentences }) => sentences);
    // A paragraph goes on from the one before it, but an item of a list from what introduces the list.
    const context = (
      depth > 8 ? [...above, ...earlier] : [...earlier.slice(0, MOST_CONTEXT / 2), ...above]
    ).slice(0, MOST_CONTEXT);
    if (isRow) {
      for (const cell of cellsOf(text, span, isAligned, table, context)) passages.push(cell);
      continue;
    }
    delete table.header;
    let sentences: Span[] = [];
    for (const sentence of split(line, span.start, SENTENCE_END)) {
      passages.push({ ...sentence, headings: [], context: [...sentences, ...context] });
      sentences = [sentence, ...sentences].slice(0, MOST_CONTEXT);
    }
    outline.push({ depth, sentences });
    // What a list's item names ends with the list.
    if (depth <= 8) earlier = [...sentences, ...(depth < 8 ? above : earlier)].slice(0, MOST_CONTEXT);
  }
  return passages;
}
