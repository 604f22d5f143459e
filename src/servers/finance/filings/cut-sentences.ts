import type { Block } from "./blocks.ts";
import { withoutMarks } from "./footnote-marks.ts";

/** A line of prose is longer than a heading. */
const LONGEST_HEADING = 80;
/** How many footnotes and footers may stand between a sentence's halves, and how long a footer is. */
const FOOT = { lines: 6, characters: 160 };
/** Nothing is joined to a longer paragraph, since each join copies it. */
const LONGEST_PARAGRAPH = 20_000;
const FINISHED = /[.:;!?]["”’)]{0,2}$/;
const ABBREVIATION = /\b(?:[A-Z]|Inc|Co|Corp|Ltd)\.$/;
/** What no sentence or heading ends with. */
const UNFINISHED =
  /(?:[,$€£(“]|\w-|\b(?:the|an|of|and|or|to|in|on|at|by|for|from|with|as|than|its|our|their|was|were|is|are|approximately|certain|including|Nos?\.|Mr\.|Ms\.)| a| v\.|, the (?:[A-Z]\.)+)$/;
const ENDS_LIST_ITEM = /; (?:and|or)$/;
const STARTS_LIST_ITEM = /^(?:[^\p{L}\d$€£("“]|\(?(?:\d{1,2}|[a-z]|[ivx]+)[.)](?!\d|[A-Z]\.))/iu;
/** "iPhone" and "a) " begin something new. */
const RESUMES = /^(?![a-z]{1,3}\))(?:[a-z]+\b|[$€£]\d)/;
const STARTS_SENTENCE =
  /^(?:The|This|These|There|We|Our|It|Its|In|On|As|At|For|If|An?|During|See|Refer|Item|Note)\b/;

const endOf = ({ text }: Block): string => withoutMarks(text.slice(-30));
const isFootnote = ({ text }: Block): boolean => withoutMarks(text.charAt(0)) === "";

/** A capital or a digit may as well begin a paragraph, so both halves must show that they are halves. */
function goesOnWithName(before: Block, { text }: Block): boolean {
  const end = endOf(before);
  if (ENDS_LIST_ITEM.test(end) || STARTS_LIST_ITEM.test(text)) return false;
  const isProse = text.length > LONGEST_HEADING ? /\b[a-z]{4}/.test(text) : FINISHED.test(withoutMarks(text));
  if (UNFINISHED.test(end)) return isProse;
  // A long heading has no full stop either, but it follows no other sentence.
  const isParagraph = before.text.length > LONGEST_HEADING && /[a-z)]{2}\. [A-Z]/.test(before.text);
  return isProse && isParagraph && !FINISHED.test(end) && !STARTS_SENTENCE.test(text);
}

/** Whether a paragraph stops in mid-sentence, and `after` goes on with it. */
function runsOn(before: Block, after: Block, isNewPage: boolean): boolean {
  if (before.cells || after.cells || before.text.length > LONGEST_PARAGRAPH) return false;
  const end = endOf(before);
  const isOpen = !FINISHED.test(end) || (isNewPage && ABBREVIATION.test(end));
  if (isOpen && before.text.length > LONGEST_HEADING && RESUMES.test(after.text)) return true;
  return isNewPage && goesOnWithName(before, after);
}

/** The index of the paragraph that `after` goes on with, or -1. It is `last`, or at the foot of a page it may stand above notes. */
function firstHalf(blocks: Block[], last: number, after: Block): number {
  const endsPage = (block: Block): boolean => block.page === (after.page ?? NaN) - 1;
  const isAtFoot = (block: Block): boolean =>
    isFootnote(block) || (!block.cells && block.text.length < FOOT.characters && RESUMES.test(after.text));
  let found = -1;
  for (let at = last; at >= last - FOOT.lines; at--) {
    const block = blocks[at];
    if (!block || (at < last && (!endsPage(block) || ENDS_LIST_ITEM.test(endOf(block))))) break;
    if (runsOn(block, after, endsPage(block))) found = at;
    if (!endsPage(block) || !isAtFoot(block) || (found === at && !isFootnote(block))) break;
  }
  return found;
}

/** Joins the sentences that a printed page cut in two. Footnotes that stood between the halves come after them. */
export function joinSentences(blocks: Block[]): Block[] {
  const joined: Block[] = [];
  /** Where the block before went, which is above any footnotes that it was moved past. */
  let last = -1;
  for (const block of blocks) {
    const at = firstHalf(joined, last, block);
    last = at < 0 ? joined.length : at;
    const start = joined[at]?.text;
    if (start === undefined) joined.push(block);
    else {
      const isOneWord = /(?:[$€£(“]|\w-)$/.test(start.slice(-2)) && !/^(?:and|or|to) /.test(block.text);
      joined[at] = { ...block, text: start + (isOneWord ? "" : " ") + block.text };
    }
  }
  return joined;
}
