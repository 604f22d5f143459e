import { FORMULAS } from "../formulas.ts";
import { lineOf } from "../glossary.ts";
import { contains, type Span, within } from "../layout.ts";
import type { Mention } from "../names.ts";
import { suggestsChange } from "../wording.ts";

/** A document names its numbers in words of its own, so names are compared word by word. */

const LONGEST_STEM = 7;
/** "Non-GAAP" is one word, and no kind of "GAAP". */
const WORD = /(?:non-)?\p{L}(?:[\p{L}&]|\.(?=\p{L}\.))+/gu;
const EMPTY = new Set(
  (
    "a an the and or but of in on at to for from by with as is are was were be been has have had it its their our we they this that these those which " +
    "than per about around roughly approximately nearly almost just only also while so then both each during compared versus vs respectively primarily due " +
    "company amount amounts million millions billion billions thousand thousands dollars dollar except fiscal year years quarter months week weeks ended period " +
    "following follows table came stood totaled totalled reached basis point points percent approximately result reflecting driven"
  ).split(" "),
);

/** Words of movement that are also parts of names, as in "short-term debt" and "gains". */
const ALSO_NAMES = /^(?:short|add|reduc|lower|less|more|under|gain|los|north|south)/;
/** What is left of a word without its ending has at least three letters. */
const ENDING = /(?<=...)(?:(?<!s)s|(?:ie|e)s?|ed|ing|y)$/;
/** The lines that a verb such as "earned" or "sold" names well enough. */
const HINTED = /^(?:net_income|revenue|dividend|buybacks)$/;

const isMovement = (word: string): boolean => suggestsChange(word) && !ALSO_NAMES.test(word);

const stemOf = (word: string): string => word.replace("-", "").replace(ENDING, "").slice(0, LONGEST_STEM);

/** The term for a line of the glossary has a sign that no word has. */
export const isLine = (term: string): boolean => term.startsWith("¶");

/** A margin goes with its profit. Words such as "diluted" tell the kinds of EPS apart. */
const familyOf = (line: string): string =>
  /eps$|^dividend/.exec(line)?.[0] ??
  FORMULAS.find(([rate]) => rate === line && line.endsWith("_margin"))?.[1] ??
  line;

/** The term for the line that a label names with nothing more, as "Research and development" does. */
export const termFor = (label: string): string => `¶${lineOf(label).line}`;

function termOf({ dimension, ids, isHint }: Mention): string[] {
  const families = new Set(ids.map(familyOf));
  const [first = ""] = families;
  const isPlain = isHint ? HINTED.test(first) && !ids.includes("net_debt") : families.size === 1;
  return dimension === "line" && isPlain ? [`¶${first}`] : [];
}

/** The stems of a span's words, and the lines that they name, so that "buybacks" agrees with "repurchases". */
export function termsIn(text: string, mentions: Mention[], span: Span): string[] {
  const own = within(span, mentions);
  // Companies and periods are checked apart.
  const taken = own.filter(({ dimension, isGuess }) => /period|subject/.test(dimension) && !isGuess);
  const words = [...text.slice(span.start, span.end).toLowerCase().matchAll(WORD)]
    .filter(
      ({ 0: word, index }) =>
        !EMPTY.has(word) &&
        !isMovement(word) &&
        !taken.some((each) => contains(each, { start: span.start + index })),
    )
    .map(([word]) => stemOf(word));
  return [...new Set([...words, ...own.flatMap(termOf)])];
}
