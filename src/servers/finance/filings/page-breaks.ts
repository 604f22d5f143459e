import { groups, range } from "d3-array";
import type { Block } from "./blocks.ts";

/** A line of prose is longer than a heading. */
const LONGEST_HEADING = 80;
const HEADER = { lines: 3, recurs: 5 };

const isShort = (block: Block | undefined): boolean =>
  !!block && block.text.length <= LONGEST_HEADING && (block.cells?.length ?? 1) === 1;

/** The places of a "(Continued)" that tops many pages, and of the lines that always stand above it. */
function runningHeaders(blocks: Block[]): Set<number> {
  const ends = range(blocks.length).filter(
    (at) => isShort(blocks[at]) && /\(continued\)$/i.test(blocks[at]?.text ?? ""),
  );
  const headers = groups(ends, (at) => blocks[at]?.text).flatMap(([, run]) => {
    if (run.length < HEADER.recurs) return [];
    const isFixed = (up: number): boolean =>
      run.every((at) => isShort(blocks[at - up])) &&
      new Set(run.map((at) => blocks[at - up]?.text)).size === 1;
    const lines = range(HEADER.lines).find((up) => !isFixed(up)) ?? HEADER.lines;
    return run.flatMap((at) => range(at - lines + 1, at + 1));
  });
  return new Set(headers);
}

/** Whether a paragraph stops in mid-sentence, and the next goes on with it. "iPhone" and "a) " begin something new. */
const runsOn = (before: Block, after: Block): boolean =>
  !before.cells &&
  !after.cells &&
  before.text.length > LONGEST_HEADING &&
  /^(?![a-z]{1,3}\))(?:[a-z]+\b|[$€£]\d)/.test(after.text) &&
  !/[.:;!?]["”)]?$/.test(before.text.slice(-2));

/** The text as it would be with no printed pages: no running headers, and no sentence cut in two. */
export function withoutPageBreaks(blocks: Block[]): Block[] {
  const headers = runningHeaders(blocks);
  const joined: Block[] = [];
  let previous: Block | undefined;
  for (const block of blocks.filter((_, at) => !headers.has(at))) {
    const isRest = previous && runsOn(previous, block);
    joined.push(isRest ? { text: `${joined.pop()?.text} ${block.text}` } : block);
    previous = block;
  }
  return joined;
}
