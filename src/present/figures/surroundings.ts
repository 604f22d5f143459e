import type { Written } from "./scan.ts";

/** The text around a figure, from the nearest outwards. */
export interface Surroundings {
  /** What stands directly before it, such as "fell by about". */
  lead: string;
  /** The words that belong to this figure and no other. In a table, its row's and column's headings. */
  phrase: string;
  sentence: string;
  /** The lines above that may say whose figures these are: a heading, or an earlier sentence. */
  above: string;
  inCode: boolean;
}

const REACH = 600;
// A full stop ends a sentence unless it ends an abbreviation.
const SENTENCE_END =
  /(?<!\b(?:Inc|Corp|Co|Ltd|vs|approx|U\.S|e\.g|i\.e|Jan|Feb|Aug|Sept?|Oct|Nov|Dec))[.!?][*_)"”]*\s/;
const CLAUSE_END = /[,;:()—]|\s(?:and|while|but|with|on|versus|vs|against|from|to|compared)\b/;

/** The headings of the table cell at the end of `left`, or undefined outside a table. */
function headings(linesAbove: string[], left: string, right: string): string | undefined {
  if (!left.includes("|")) return undefined;
  const header = linesAbove[linesAbove.findLastIndex((line) => !line.includes("|")) + 1] ?? "";
  const cells = left.split("|");
  const own = `${cells.at(-1)}${right.split("|")[0]}`;
  const labels = cells.slice(0, -1).filter((cell) => !/[$€£%]|\d[.,]\d/.test(cell));
  return [...labels, header.split("|")[cells.length - 1], own].join(" ; ");
}

export function surroundingsOf(text: string, figures: Written[], index: number): Surroundings {
  const { start = 0, end = 0 } = figures[index] ?? {};
  const linesAbove = text.slice(Math.max(0, start - 10 * REACH), start).split("\n");
  const left = linesAbove.pop() ?? "";
  const right = text.slice(end, end + REACH).split("\n", 1)[0] ?? "";
  const inCode =
    (text.slice(0, start).split("```").length + left.replaceAll("```", "").split("`").length) % 2 === 1;
  const lead = left.slice(-40).replace(/[*_]/g, "");
  const above = [...linesAbove, left].join("\n");

  const cell = headings(linesAbove, left, right);
  if (cell !== undefined) return { lead, phrase: cell, sentence: cell, above, inCode };

  const before = left.slice(-REACH).split(SENTENCE_END).at(-1) ?? "";
  const after = right.split(SENTENCE_END, 1)[0] ?? "";
  const sincePrevious = before.slice(Math.max(0, before.length - (start - (figures[index - 1]?.end ?? 0))));
  const untilNext = after.slice(0, (figures[index + 1]?.start ?? Infinity) - end);
  // What directly follows the figure before, as in "$5B in sales and …", belongs to that one.
  const opening =
    sincePrevious === before ? before : sincePrevious.slice(Math.max(0, sincePrevious.search(CLAUSE_END)));
  return {
    lead,
    phrase: `${opening} ; ${untilNext.split(CLAUSE_END, 1)[0]}`,
    sentence: `${before} ; ${after}`,
    above,
    inCode,
  };
}
