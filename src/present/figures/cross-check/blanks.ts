import type { Finding } from "../check.ts";
import type { Claim } from "../claims.ts";

/** A figure that the model is to find again. */
export type Blank = Finding & { claim: Claim };

/** With more blanks the reply would take too long. The figures after them keep what the rules found. */
const MOST_BLANKS = 100;
const DIGITS = /\.?\d(?:[\d.,'’\s]*\d)?/;

const isBlank = (finding: Finding): finding is Blank =>
  !!finding.claim && finding.figure.match?.from !== "user";

/** Whether the rules took a figure for a field of a result, and not for a number in text. */
export const isOfData = ({ evidence }: Finding): boolean => !!evidence && !evidence.prose && !evidence.scale;

export const isMatchedToData = (finding: Finding): boolean =>
  finding.figure.match?.from === "tool" && isOfData(finding);

export const isInDoubt = (finding: Finding): boolean => isBlank(finding) && !isMatchedToData(finding);

/** The figures in doubt and, as far as there is room, those that the rules matched to data. */
export const blanksAmong = (findings: Finding[]): Blank[] =>
  findings
    .filter(isBlank)
    .sort((a, b) => Number(isMatchedToData(a)) - Number(isMatchedToData(b)))
    .slice(0, MOST_BLANKS)
    .sort((a, b) => a.figure.start - b.figure.start);

export const digitsIn = (figure: string): string => DIGITS.exec(figure)?.[0] ?? "";

/** A figure with other digits, and its own sign, currency and scale. */
export const withDigits = (figure: string, digits: string): string => figure.replace(DIGITS, digits);

/** The answer with a number in brackets for the digits of each blank, counted from 1. */
export function blanked(answer: string, blanks: Blank[]): string {
  const parts = blanks.map(({ figure }, index) => {
    const before = answer.slice(blanks[index - 1]?.figure.end ?? 0, figure.start);
    return before + withDigits(figure.text, `⟦${index + 1}⟧`);
  });
  return parts.join("") + answer.slice(blanks.at(-1)?.figure.end ?? 0);
}
