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

export const within = <Item extends Span>(span: Span, items: Item[]): Item[] =>
  items.filter((item) => contains(span, item));

const MOST_CONTEXT = 12;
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

export function passagesOf(text: string): Passage[] {
  const passages: Passage[] = [];
  const code = codeIn(text).filter(({ isBlock }) => isBlock);
  const words = ({ start, end }: Span): string => text.slice(start, end);
  let outline: { depth: number; sentences: Span[] }[] = [];
  let earlier: Span[] = [];
  let header: Span[] | undefined;
  let rowLabels: Span[] = [];
  for (const span of split(text, 0, /\n/g)) {
    const line = words(span);
    // Columns in a code block are set apart by spaces.
    const isAligned =
      /\S {2,}\S/.test(line) && code.some(({ start, end }) => start < span.start && span.end < end);
    const isRow = /\|.*\||\S\t/.test(line) || isAligned || (header !== undefined && line.includes("|"));
    if (!/[\p{L}\p{N}]/u.test(line)) {
      if (!/[-=]/.test(line)) header = undefined;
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
      const cells = split(line, span.start, /[|\t]/.test(line) ? /[|\t]/g : /(?<=\S) {2,}/g);
      const labels = cells.filter((cell) => /[\p{L}\p{N}]/u.test(words(cell)) && !AMOUNT.test(words(cell)));
      // Aligned columns may have no heading over the first.
      const shift = isAligned && header ? header.length - cells.length : 0;
      const isFirst = (cell: Span): boolean => cell === cells.find((each) => each.end > each.start);
      const carried = cells.some((cell) => isFirst(cell) && !/\S/.test(words(cell))) ? rowLabels : [];
      for (const [index, cell] of cells.entries()) {
        const headings = [
          ...[header?.[index + shift] ?? []].flat(),
          ...labels.filter((label) => label.start < cell.start),
        ];
        // A column or row headed only "Change" is about those before it.
        const beside = header?.[0]
          ? [{ start: header[0].start, end: header[index + shift]?.start ?? header[0].end }, ...rowLabels]
          : [];
        passages.push({
          ...cell,
          headings,
          isUnheaded: !header,
          context: [...carried, ...beside, ...context],
        });
      }
      if (carried.length === 0) rowLabels = labels;
      if (!header && !cells.some((cell) => /\d[.,]\d|[$€£]\d/.test(words(cell)))) header = cells;
      continue;
    }
    header = undefined;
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
