import { groups, pairs, range } from "d3-array";
import type { Block } from "./blocks.ts";

/** A line of prose is longer. */
const LONGEST_LINE = 80;
const FOOTER_RECURS = 8;
const HEADER = { lines: 3, recurs: 5 };
/** A page number at either end of three words or more, such as the company's name. */
const NUMBERED = /^(\d{1,3})(?: [^\d ]+){3,}$|^(?:[^\d ]+ ){3,}(\d{1,3})$/;

const isLine = (block: Block | undefined): boolean =>
  !!block && block.text.length <= LONGEST_LINE && (block.cells?.length ?? 1) === 1;

/** Page numbers and the links back to the contents, which their words alone give away. */
const isPageMark = (block: Block): boolean =>
  block.text.length <= LONGEST_LINE &&
  (/^(table of contents|index|back to contents)$/i.test(block.text) ||
    (isLine(block) && /^(- ?)?(F-)?\d{1,3}( ?-)?$/.test(block.text)) ||
    /^(\d{1,3} .*Form 10-[KQ]|.*Form 10-[KQ] (\| )?\d{1,3})$/.test(block.text));

/** Lines that recur with the same words and a rising number. */
function runningFooters(blocks: Block[]): Block[] {
  const pageOf = ({ text }: Block): number => Number(NUMBERED.exec(text)?.slice(1).join(""));
  const numbered = blocks.filter((block) => isLine(block) && pageOf(block) > 0);
  return groups(numbered, ({ text }) => text.replace(/\d+/, "").trim()).flatMap(([, run]) =>
    run.length >= FOOTER_RECURS && pairs(run).every(([a, b]) => pageOf(a) < pageOf(b)) ? run : [],
  );
}

/** A "(Continued)" that tops many pages, and the lines that always stand above it. */
function runningHeaders(blocks: Block[]): Block[] {
  const ends = range(blocks.length).filter(
    (at) => isLine(blocks[at]) && /\(continued\)$/i.test(blocks[at]?.text ?? ""),
  );
  return groups(ends, (at) => blocks[at]?.text).flatMap(([, run]) => {
    if (run.length < HEADER.recurs) return [];
    const isFixed = (up: number): boolean =>
      run.every((at) => isLine(blocks[at - up])) &&
      new Set(run.map((at) => blocks[at - up]?.text)).size === 1;
    const lines = range(HEADER.lines).find((up) => !isFixed(up)) ?? HEADER.lines;
    return run.flatMap((at) => blocks.slice(at - lines + 1, at + 1));
  });
}

/** The text without what only its printed pages need: their numbers, headers and footers. */
export function withoutPageFurniture(all: Block[]): Block[] {
  const blocks = all.filter((block) => !isPageMark(block));
  const running = new Set([...runningFooters(blocks), ...runningHeaders(blocks)]);
  return blocks.filter((block) => !running.has(block));
}
