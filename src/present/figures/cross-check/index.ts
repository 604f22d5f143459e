import type { ToolResult } from "../../dataset.ts";
import type { CheckedFigure, Examined } from "../check.ts";
import { blanked, blanksAmong } from "./blanks.ts";
import { compare } from "./compare.ts";
import { INSTRUCTION } from "./instruction.ts";
import { readingsIn } from "./readings.ts";
import { sourcesOf } from "./sources.ts";

/**
 * Rules misread much of a document's prose, so a model finds such figures again. It never sees them, and so cannot
 * just agree. It only says which of the sources' numbers to use and how: tracing, arithmetic and comparing are done here.
 */
export interface CrossCheck {
  instruction: string;
  /** Numbered from 1 in their names. They and the answer are untrusted text. */
  sources: { name: string; text: string }[];
  answer: string;
  /** All of the answer's figures, given the model's reply. Undefined if no line of it is of use. */
  figuresAfter(reply: string): CheckedFigure[] | undefined;
}

/** Undefined if there is no document, or no figure in doubt. `results` has gaps where the model may not see one. */
export function crossCheckOf(
  answer: string,
  { findings, evidence }: Examined,
  results: readonly (ToolResult | undefined)[],
): CrossCheck | undefined {
  const blanks = blanksAmong(findings);
  if (blanks.length === 0) return undefined;
  const { sources, isWhole } = sourcesOf(results, evidence);
  if (!sources.some(({ isDocument }) => isDocument)) return undefined;
  return {
    instruction: INSTRUCTION,
    sources: sources.map(({ name, text }, index) => ({ name: `${index + 1}: ${name}`, text })),
    answer: blanked(answer, blanks),
    figuresAfter(reply) {
      const readings = readingsIn(reply, sources, blanks.length);
      const compared = new Map(
        blanks.map((blank, index) => {
          const own = readings.get(index + 1);
          // What the model could not find may be in a result that it was not shown.
          return [blank.figure, own && (isWhole || own.length > 0) ? compare(blank, own) : undefined];
        }),
      );
      return readings.size > 0 ? findings.map(({ figure }) => compared.get(figure) ?? figure) : undefined;
    },
  };
}
