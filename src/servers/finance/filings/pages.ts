import type { Block } from "./blocks.ts";
import { joinSentences } from "./cut-sentences.ts";

/** As many whole sentences as there are. The full stop of "U.S." or "No." ends none. */
const UP_TO_SENTENCE = /^.*(?<!\b[A-Z]|\b(?:No|Inc|Co|Mr|Ms|vs?))\.(?= )/;

/** Cuts a paragraph that is longer than `size` after a sentence, or failing that after a word. */
function* pieces(text: string, size: number): Generator<string> {
  let at = 0;
  while (text.length - at > size) {
    const head = text.slice(at, at + size);
    const sentence = UP_TO_SENTENCE.exec(head)?.[0].length ?? 0;
    const length = sentence > size / 4 ? sentence : head.lastIndexOf(" ") + 1 || size;
    yield head.slice(0, length).trim();
    at += length;
  }
  yield text.slice(at).trim();
}

/** A heading is repeated only up to so many rows, characters of its caption, and share of the page. */
const MOST_HEADING = { rows: 10, caption: 250, share: 0.7 };
const UNITS = /\b(?:thousands|[mb]illions)\b/i;
const AMOUNT = /^\W*(?!(?:19|20)\d\d\W*$)\d[\d.,]*\W*$/;

/** What a table's later rows cannot be read without: its caption, and those of its first rows that hold no amount. */
function headingOf(caption: Block | undefined, rows: Block[]): string {
  const end = rows.findIndex(({ cells }) => cells?.some((cell) => AMOUNT.test(cell)));
  const above = end < 0 ? rows : rows.slice(0, end);
  // A row such as "Assets:" heads only the rows just below it.
  const last =
    end < 0 ? above.length : above.findLastIndex(({ cells = [], text }) => cells[1] || UNITS.test(text));
  const { text = "", cells } = caption ?? {};
  const title =
    !cells && (text.endsWith(":") || UNITS.test(text)) ? `${text.slice(-MOST_HEADING.caption)}\n\n` : "";
  return (
    title +
    above
      .slice(0, last + 1)
      .map((row) => `${row.text}\n`)
      .join("")
  );
}

/**
 * Text in pages of at most `size` characters. Paragraphs have a blank line between them, and rows do not.
 * A table that runs on to another page has its heading again.
 */
export function paginate(printed: Block[], size: number): string[] {
  const blocks = joinSentences(printed);
  const pages: string[] = [];
  let [page, first] = ["", 0];
  blocks.forEach(({ text, table }, index) => {
    if (table === undefined || table !== blocks[index - 1]?.table) first = index;
    for (const piece of pieces(text, size)) {
      const gap = first < index ? "\n" : "\n\n";
      if (page && page.length + gap.length + piece.length > size) {
        pages.push(page);
        const rows = blocks.slice(first, Math.min(index, first + MOST_HEADING.rows));
        const heading = table === undefined ? "" : headingOf(blocks[first - 1], rows);
        page =
          heading.length <= Math.min(size * MOST_HEADING.share, size - piece.length)
            ? heading + piece
            : piece;
      } else page += page ? gap + piece : piece;
    }
  });
  return page ? [...pages, page] : pages;
}
