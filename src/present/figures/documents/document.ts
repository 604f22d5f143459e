import { getOrInsert, groupBy } from "../../../core/maps.ts";
import type { Evidence } from "../evidence.ts";
import { isInAny, lastFrom, type Span, split } from "../layout.ts";
import type { Names } from "../names.ts";
import { Outline } from "../place.ts";
import { scan, type Written } from "../scan.ts";
import type { Entry } from "./entry.ts";
import { type Heading, isValue, type Row, rowsOf } from "./grid.ts";
import { entriesOfSentences } from "./sentences.ts";
import { entriesOfTable } from "./tables.ts";
import { termsIn } from "./terms.ts";

/** Text that a tool returned, such as a passage of a filing. */
export interface Document {
  text: string;
  /** What its result says of it: whose it is, and its link. */
  origin: Evidence;
  outline: Outline;
  /** Its numbers, by where they start. */
  figures: Map<number, Written>;
  words: (span: Span | undefined) => string;
  terms: (spans: Span[]) => string[];
}

const LONGEST_HEADING = 100;
const BAR_BEFORE_NUMBER = /\| *[^\s|\d]{0,8}\d/;

/** A paragraph or a table. Only a table has rows. */
type Block = Span & { rows: Row[] | undefined };

function blocksOf(text: string, words: Document["words"]): Block[] {
  let above: Heading = [];
  return split(text, 0, /\n\s*\n/g).map((span) => {
    const rows = BAR_BEFORE_NUMBER.test(words(span)) ? rowsOf(words, span, above) : undefined;
    // A table's heading holds for the next one, unless a paragraph comes between them.
    if (rows || span.end - span.start > LONGEST_HEADING) above = rows?.at(-1)?.heading ?? [];
    return { ...span, rows };
  });
}

/** The figures that are read as parts of sentences: all but those that fill a cell. "812.5ms" is one too. */
function figuresOf(text: string, blocks: Block[], words: Document["words"]): Written[] {
  const cells = blocks.flatMap(({ rows = [] }) => rows.flatMap(({ values }) => values));
  const filled = cells.filter((cell) => isValue(words(cell)));
  return scan(text).filter((each) => (each.isFigure || each.text.includes(".")) && !isInAny(filled, each));
}

/** A short paragraph that is no sentence, and no list of values. It may end with its units in brackets. */
const isHeading = ({ rows }: Block, text: string): boolean =>
  !rows &&
  text.length < LONGEST_HEADING &&
  !/[.:)]$|\d.*\n.*\d/.test(text.replace(/(?<=\S)\s*\([a-z ]+\)$/i, ""));

/** What a text gives numbers for. `numbers` are all that stand in it. */
export function entriesOf(text: string, numbers: Evidence[], names: Names): Entry[] {
  const [origin] = numbers;
  if (!origin) return [];
  const words = (span: Span | undefined): string => (span ? text.slice(span.start, span.end) : "");
  const blocks = blocksOf(text, words);
  const figures = figuresOf(text, blocks, words);
  const outline = new Outline(text, figures, names);
  // A label or a heading is asked for once for each cell or number under it.
  const known = new Map<string, string[]>();
  const termsOf = (span: Span): string[] =>
    getOrInsert(known, `${span.start} ${span.end}`, () => termsIn(text, outline.mentions, span));
  const document: Document = {
    text,
    origin,
    outline,
    words,
    figures: new Map(figures.map((each) => [each.start, each])),
    terms: (spans) => [...new Set(spans.flatMap(termsOf))],
  };
  const byBlock = groupBy(numbers, ({ prose }) => lastFrom(blocks, prose?.start ?? 0));
  let headings: Span[] = [];
  return blocks.flatMap((block, at) => {
    const before = blocks[at - 1];
    if (isHeading(block, words(block)))
      headings = before && before === headings.at(-1) ? [before, block] : [block];
    const sentences = entriesOfSentences(document, block, byBlock.get(block) ?? [], headings);
    if (!block.rows) return sentences;
    // A table is introduced by the sentence before it, if that ends in a colon.
    const caption =
      before && words(before).endsWith(":") ? split(words(before), before.start, /\. /g).slice(-1) : [];
    return [...entriesOfTable(document, block, block.rows, [...headings, ...caption]), ...sentences];
  });
}
