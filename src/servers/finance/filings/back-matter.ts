import { type Block, lengthOf } from "./blocks.ts";

const SIGNATURES = /^signatures?$|^pursuant to the requirements of .{0,120} duly caused this/i;
/** Anything longer holds more than signatures, under a title that is not known here. */
const LONGEST_SIGNATURES = 10_000;
/** The titles of what is printed after the last item. */
const APPENDIX =
  /^(exhibits? (index|list)|(index|list) (to|of) .*(exhibits|statements|schedules)|(consolidated )?financial (statements|section)|reports? of independent|schedule [IV]+\b)/i;
const LONGEST_TITLE = 120;
/** A paragraph among the signatures is shorter than this, or else about signing. */
const LONGEST_SIGNATURE = 200;
const ABOUT_SIGNING = /pursuant to the requirements|attorney|\b(under)?sign(ed|s|ing|atures?)?\b|\/s\//i;
const NOTHING = /^(none|not applicable|n\/a|omitted)\.?$|\b(not to (include|provide)|elected not)\b/i;

const isSignatures = ({ text }: Block): boolean => SIGNATURES.test(text);
const isAppendix = ({ text }: Block): boolean => text.length < LONGEST_TITLE && APPENDIX.test(text);
const isOtherText = (block: Block | undefined): boolean =>
  !!block && !block.cells && block.text.length > LONGEST_SIGNATURE && !ABOUT_SIGNING.test(block.text);

/** An item without its signatures. An index, statements or other text that follows them is kept, with its title. */
export function withoutSignatures(blocks: Block[]): Block[] {
  const start = blocks.findIndex(isSignatures);
  if (start <= 0) return blocks;
  const next = blocks.findIndex(
    (block, at) => at > start && (isAppendix(block) || isOtherText(block) || isOtherText(blocks[at + 1])),
  );
  const signatures = blocks.slice(start, next < 0 ? undefined : next);
  return lengthOf(signatures) < LONGEST_SIGNATURES ? blocks.toSpliced(start, signatures.length) : blocks;
}

/** How many of the blocks under a 10-K's last heading are its summary, which nearly every filer declines to give. */
export function summaryLength(blocks: Block[]): number {
  const declined = blocks.slice(0, 3).findIndex(({ text }) => NOTHING.test(text));
  if (declined >= 0) return declined + 1;
  const next = blocks.findIndex((block) => isAppendix(block) || isSignatures(block));
  return next < 0 ? blocks.length : next;
}
