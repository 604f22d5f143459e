import type { Evidence } from "../evidence.ts";
import { contains, type Span, split } from "../layout.ts";
import type { Names } from "../names.ts";
import { Outline } from "../place.ts";
import { scan, type Written } from "../scan.ts";
import type { Entry } from "./entry.ts";
import { type Heading, rowsOf } from "./grid.ts";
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

const ENDS_CELL = /^[ )%]*(?:\||\n|$)/;
const LONGEST_HEADING = 100;

/** What a text gives numbers for. `numbers` are all that stand in it. */
export function entriesOf(text: string, numbers: Evidence[], names: Names): Entry[] {
  const [origin] = numbers;
  if (!origin) return [];
  const words = (span: Span | undefined): string => (span ? text.slice(span.start, span.end) : "");
  const blocks = split(text, 0, /\n\s*\n/g);
  const tables = blocks.filter((block) => /\S *\| *\S*\d/.test(words(block)));
  const figures = scan(text).filter(
    (each) =>
      each.isFigure &&
      !(tables.some((table) => contains(table, each)) && ENDS_CELL.test(text.slice(each.end, each.end + 10))),
  );
  const outline = new Outline(text, figures, names);
  const document: Document = {
    ...{ text, origin, outline, words, figures: new Map(figures.map((each) => [each.start, each])) },
    terms: (spans) => [...new Set(spans.flatMap((span) => termsIn(text, outline.mentions, span)))],
  };
  let [headings, above]: [Span[], Heading] = [[], []];
  return blocks.flatMap((block, at) => {
    const before = blocks.slice(Math.max(0, at - 1), at).filter((each) => words(each).endsWith(":"));
    const caption = before.flatMap((each) => split(words(each), each.start, /\. /g).slice(-1));
    const own = numbers.filter(({ prose }) => prose && contains(block, prose));
    const sentences = (): Entry[] => entriesOfSentences(document, block, own, headings);
    if (tables.includes(block)) {
      const rows = rowsOf(document, block, above);
      above = rows.at(-1)?.heading ?? [];
      return [...entriesOfTable(document, block, rows, [...headings, ...caption]), ...sentences()];
    }
    if (block.end - block.start > LONGEST_HEADING) above = [];
    if (block.end - block.start < LONGEST_HEADING && !/[.:)]$/.test(words(block)))
      headings = [...headings.slice(-1).filter((each) => each === blocks[at - 1]), block];
    return sentences();
  });
}
