import type { ToolResult } from "../../dataset.ts";
import type { CheckedFigure, Examined } from "../check.ts";
import { blanked, blanksAmong, isInDoubt } from "./blanks.ts";
import { chooseSources } from "./choose-sources.ts";
import { compare } from "./compare.ts";
import { INSTRUCTION } from "./instruction.ts";
import { derivationsIn } from "./reply.ts";

/**
 * Rules misread much of a document's prose, so a model finds such figures again. They are blanked out, so that it cannot
 * just agree. It only says which of the sources' numbers to use and how: tracing, arithmetic and comparing are done here.
 */
export interface CrossCheck {
  instruction: string;
  /** Numbered from 1 in their names. They and the answer are untrusted text. */
  sources: { name: string; text: string }[];
  answer: string;
  /** All of the answer's figures, given the model's reply, and how many of those in doubt it did not settle. */
  judge(reply: string): { figures: CheckedFigure[]; unsettled: number };
}

/** Whether some figure is in doubt, and some number stands in text with a link. Most answers need go no further. */
export const mayNeedCrossCheck = ({ findings, evidence }: Examined): boolean =>
  findings.some(isInDoubt) && evidence.some(({ prose, match }) => prose && match.url);

/** Undefined if there is no document, or no figure in doubt. `results` has gaps where the model may not see one. */
export function crossCheckOf(
  answer: string,
  { findings, evidence }: Examined,
  results: readonly (ToolResult | undefined)[],
): CrossCheck | undefined {
  const doubted = findings.filter(isInDoubt);
  if (doubted.length === 0) return undefined;
  const sources = chooseSources(results, evidence);
  if (sources.length === 0) return undefined;
  const blanks = blanksAmong(findings);
  return {
    instruction: INSTRUCTION,
    sources: sources.map(({ name, text }, index) => ({ name: `${index + 1}: ${name}`, text })),
    answer: blanked(answer, blanks),
    judge(reply) {
      const derivations = derivationsIn(reply, sources, blanks.length);
      const settled = new Map(
        blanks.map((blank, index) => {
          const own = derivations.get(index + 1);
          // The model cannot be expected to find a number that is in a result it was not shown.
          const isShown =
            !blank.evidence || sources.some(({ result }) => result === blank.evidence?.match.result);
          return [blank.figure, own && (isShown || own.length > 0) ? compare(blank, own) : undefined];
        }),
      );
      return {
        figures: findings.map(({ figure }) => settled.get(figure) ?? figure),
        unsettled: doubted.filter(({ figure }) => !settled.get(figure)).length,
      };
    },
  };
}
