import { evaluate } from "../../../core/arithmetic/evaluate.ts";
import { parseExpression } from "../../../core/arithmetic/parse-expression.ts";
import { groupBy } from "../../../core/maps.ts";
import { plain } from "../describe.ts";
import type { Match } from "../evidence.ts";
import { isConstant, numbersIn } from "../inputs.ts";
import { digitsOf, type Source } from "./sources.ts";

/** What the model says belongs in a blank, worked out here. */
export interface Reading {
  /** In the blank's unit. Below zero, the words around the blank have its sign or direction wrong. */
  value: number;
  /** What its last digit is worth, if it is one number of a source. */
  step?: number | undefined;
  match: Omit<Match, "from" | "value">;
}

const MOST_READINGS = 3;
/** Only the four operations and powers, so that a formula is safe to show and quick to work out. */
const FORMULA = /^[\d\s.,e+*/^()×÷−-]{1,300}$/;
/** What a model may copy along with a number, or put around a cell. */
const DECORATION = /[`$€£¥⟦⟧]|^\s*\|/g;

function valueOf(formula: string): number | undefined {
  try {
    return FORMULA.test(formula) ? evaluate(parseExpression(formula)).value.toNumber() : undefined;
  } catch {
    return undefined;
  }
}

/** A formula counts only if its numbers stand in the sources that it cites. */
function readingOf(
  [cited = "", formula = "", line, period]: string[],
  sources: Source[],
): Reading | undefined {
  const value = valueOf(formula);
  if (value === undefined) return undefined;
  const own = [...new Set(cited.match(/\d+/g))].flatMap((id) => sources[Number(id) - 1] ?? []);
  const numbers = numbersIn(formula);
  // With nothing else, the first constant must be the source's own, as in "up 7%".
  const inputs = numbers.every(isConstant)
    ? numbers.slice(0, 1)
    : numbers.filter((each) => !isConstant(each));
  const origins = inputs.map(
    ({ size }) => own.flatMap(({ numbers }) => numbers.get(digitsOf(size)) ?? [])[0],
  );
  const [[input], [origin]] = [inputs, origins];
  if (!input || !origin || origins.includes(undefined)) return undefined;
  const { subject, url, result } = origin.match;
  const isQuoted = digitsOf(value) === digitsOf(input.size) && inputs.length === 1;
  return {
    value,
    step: isQuoted ? (input.step * Math.abs(value)) / input.size : undefined,
    match: {
      ...{ subject, url, result, line: plain(line), period: plain(period) },
      formula: isQuoted ? undefined : formula,
    },
  };
}

/**
 * A reply's readings by the number of their blank, the likeliest first. An empty list says that the sources give none.
 * A blank is left out if its first line is of no use.
 */
export function readingsIn(reply: string, sources: Source[], blanks: number): Map<number, Reading[]> {
  const lines = reply.split("\n").map((line) => {
    const [blank = "", ...cells] = line.replace(DECORATION, "").split("|");
    return { blank: Number(blank), cells: cells.map((cell) => cell.trim()) };
  });
  const readings = new Map<number, Reading[]>();
  for (const [blank, own] of groupBy(lines, (line) => line.blank)) {
    if (!Number.isInteger(blank) || blank < 1 || blank > blanks) continue;
    const [first, ...others] = own.slice(0, MOST_READINGS).map(({ cells }) => readingOf(cells, sources));
    if (first) readings.set(blank, [first, ...others.flatMap((each) => each ?? [])]);
    else if (own[0]?.cells.slice(0, 2).some((cell) => /^none\b/i.test(cell))) readings.set(blank, []);
  }
  return readings;
}
