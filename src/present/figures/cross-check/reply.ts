import { groupBy } from "../../../core/maps.ts";
import { plain } from "../describe.ts";
import type { Match } from "../evidence.ts";
import { workOut } from "./formula.ts";
import type { Input, Source } from "./source.ts";

/** What the model says belongs in a blank, worked out here. */
export interface Derivation {
  /** In full, with no sign. A percentage is a fraction. */
  size: number;
  inputs: Input[];
  /** Its formula divides one of them by another. */
  isRatio: boolean;
  /** Whether the words around the blank have its sign and direction right, if the model says. */
  way: "right" | "opposite" | undefined;
  match: Omit<Match, "from" | "value">;
}

const MOST_PER_BLANK = 3;
/** A line's blank, in whatever list or table the model has put it, and the rest. */
const LINE = /^[\s|*[⟦#-]{0,10}(?:blank )?(\d+)[\s\]⟧]{0,10}[|:.](.*)/i;
const NONE = /^\W*(?:none|n\/a|not (?:found|given|stated))\b/i;

function derivationOf(
  [cited = "", formula = "", way = "", ...names]: string[],
  sources: Source[],
): Derivation | undefined {
  const worked = workOut(
    formula,
    [...new Set(cited.match(/\d+/g))].flatMap((id) => sources[Number(id) - 1] ?? []),
  );
  if (!worked) return undefined;
  const { value, inputs, shown } = worked;
  const { subject, result, url: first } = inputs[0]?.origin.match ?? {};
  // With a link, anyone in the thread may see the rest.
  const url = inputs.every(({ origin }) => origin.match.url) ? first : undefined;
  const [line, period] = names.map((name) => plain(name));
  const isQuoted = inputs.length === 1 && inputs[0]?.value === Math.abs(value);
  return {
    ...{ size: Math.abs(value), inputs, isRatio: inputs.length > 1 && shown.includes("/") },
    way: (["right", "opposite"] as const).find((word) => way.toLowerCase().startsWith(word)),
    match: { subject, url, result, line, period, formula: isQuoted ? undefined : shown },
  };
}

/**
 * A reply's derivations by the number of their blank, the likeliest first. An empty list says that the sources give none.
 * A blank is left out if its first line is of no use.
 */
export function derivationsIn(reply: string, sources: Source[], blanks: number): Map<number, Derivation[]> {
  const lines = reply.split("\n").flatMap((line) => {
    const [, blank, rest] = LINE.exec(line.replace(/`|\*\*/g, "")) ?? [];
    return rest ? { blank: Number(blank), cells: rest.split("|").map((cell) => cell.trim()) } : [];
  });
  const derivations = new Map<number, Derivation[]>();
  for (const [blank, own] of groupBy(lines, (line) => line.blank)) {
    if (blank > blanks) continue;
    const [first, ...others] = own.slice(0, MOST_PER_BLANK).map(({ cells }) => derivationOf(cells, sources));
    if (first) derivations.set(blank, [first, ...others.flatMap((each) => each ?? [])]);
    else if (own[0]?.cells.slice(0, 2).some((cell) => NONE.test(cell))) derivations.set(blank, []);
  }
  return derivations;
}
