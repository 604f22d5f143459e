import { sum } from "d3-array";
import { withoutMarks } from "./footnote-marks.ts";
import type { Place } from "./inline-xbrl.ts";

/** A paragraph, or one row of a table with its cells set apart by bars. */
export interface Block {
  text: string;
  /** For a row, the number of its table and its cells that are not empty. */
  table?: number;
  cells?: string[];
  /** The address that its first link leads to. */
  href?: string | undefined;
  /** How many printed pages come before its own. */
  page?: number;
}

const clean = (text: string): string => text.replace(/[\s\u200b]{2,}|[^\S ]|\u200b/g, " ").trim();

/** Filings give a currency sign, a closing parenthesis, a percent sign and a footnote's mark cells of their own. */
function joinSigns(cells: string[]): string[] {
  const joined: string[] = [];
  for (const cell of cells) {
    const last = joined.at(-1);
    if (last && (/^[$€£¥(]+$/.test(last) || /^[)%]*$/.test(withoutMarks(cell))))
      joined[joined.length - 1] = last + cell;
    else joined.push(cell);
  }
  return joined;
}

/** Longer cells are prose that a table only lays out, and keep their paragraphs. */
const MAX_CELL = 1500;

/** Gathers a stream of text into paragraphs and rows. */
export class Blocks {
  readonly all: Block[] = [];
  #text = "";
  #cells: string[] = [];
  #href: string | undefined;
  #tables = 0;
  #depth = 0;
  #page = 0;

  get place(): Place {
    return {
      block: this.all.length,
      inLabel: this.#cells.length === 0 && /\p{L}{3}/u.test(this.#text),
      looksNegative: /[(−–-][\s$€£¥]*$/.test(this.#text.slice(-8)),
    };
  }

  write(text: string): void {
    this.#text += text;
  }

  discard(): void {
    this.#text = "";
  }

  link(href: string | undefined): void {
    this.#href ??= href;
  }

  endParagraph(): void {
    if (!this.#text) return;
    if (this.#depth > 0 && this.#text.length < MAX_CELL) this.#text += " ";
    else this.endRow();
  }

  endCell(): void {
    const cell = this.#text && clean(this.#text);
    if (cell) this.#cells.push(cell);
    this.#text = "";
  }

  endRow(): void {
    this.endCell();
    if (this.#cells.length > 0) {
      const cells = joinSigns(this.#cells);
      const [text, href, page] = [cells.join(" | "), this.#href, this.#page];
      this.all.push(
        this.#depth > 0 ? { text, href, page, table: this.#tables, cells } : { text, href, page },
      );
      this.#cells = [];
    }
    this.#href = undefined;
  }

  endPage(): void {
    // One break can be marked twice: after a page, and before the next.
    if (this.all.at(-1)?.page === this.#page) this.#page++;
  }

  startTable(): void {
    this.endRow();
    this.#depth++;
    this.#tables++;
  }

  endTable(): void {
    this.endRow();
    this.#depth--;
  }
}

export const lengthOf = (blocks: Block[]): number => sum(blocks, ({ text }) => text.length);
