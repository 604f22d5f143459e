import { uniqueBy } from "../../lists.ts";
import { formatAmount } from "../format.ts";
import { type Figure, isFigure, type Reading, sum, withNote } from "./figure.ts";
import type { Reported } from "./line.ts";

/** A reading as a number, for checks. A missing one is NaN, so that no comparison with it holds. */
export const amountOf = (reading: Reading | undefined): number => reading?.value?.toNumber() ?? NaN;

/** The figure of each of these that is reported. A list stands for one thing under several names. */
export const eachOf = (reported: Reported, kinds: readonly (string | string[])[]): Figure[] =>
  kinds.map((kind) => reported([kind].flat())).filter(isFigure);

/** For a part that a filing leaves out when it has none. */
export const orZero = (reading: Reading): number => amountOf(reading) || 0;

export const NOT_BORNE_OUT =
  "not checked against a printed statement, and no total in the filing bears it out";

export const near = (a: number, b: number, share: number): boolean =>
  Math.abs(a - b) <= share * Math.max(Math.abs(a), Math.abs(b));

/** Whether two totals are equal but for the rounding of their parts. */
export function agree(a: number, b: number): boolean {
  const unit = [1e6, 1e5, 1e3].find((each) => a % each === 0 && b % each === 0) ?? 1;
  return Math.abs(a - b) <= 2 * unit && near(a, b, 0.004);
}

/** The concepts that a figure is read from, without their taxonomy. */
export const namesOf = ({ facts }: Figure): string[] => [
  ...new Set(facts.map(({ concept }) => concept.replace(/.*:/, ""))),
];

const conceptsOf = (figure: Figure): string => namesOf(figure).join(" + ");

export const isTaggedAs = (figure: Figure, words: string): boolean => conceptsOf(figure).includes(words);

export const describe = (figure: Figure): string => `${formatAmount(figure.value)} (${conceptsOf(figure)})`;

/** Adds the parts that exist. Equal amounts are one thing under two tags, and count once. */
export function addDistinct(parts: Reading[]): Reading {
  const distinct = uniqueBy(parts.filter(isFigure), ({ value }) => value.toFixed());
  const total = sum(distinct.map(conceptsOf).join(" + "), distinct);
  const repeated = parts.some((part) => isFigure(part) && !part.value.isZero() && !distinct.includes(part));
  return repeated ? withNote(total, "an amount reported under two concepts counts once") : total;
}
