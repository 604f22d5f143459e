import type { Claim } from "../claims.ts";
import { timeAround } from "../dating.ts";
import type { Evidence } from "../evidence.ts";
import { type Series, valueOf } from "../series.ts";
import { either } from "../time.ts";
import { type Entry, wordingOf } from "./entry.ts";

/** Whether a document's value agrees with a claim in time and sign. Each answer is undefined where that cannot be told. */

const QUARTER = /\bquarter|\bQ[1-4]|three.month/i;
const SO_FAR = /year.to.date|\bytd\b|(?:six|nine).month|\bhalf\b|\bH1\b|so far|three quarters/i;
const COMING_IN =
  /\b(?:gains?|income|profits?|earn\w+|benefit|credit|inflows?|provid\w+|brought in|released|generated)\b/gi;
const GOING_OUT = /\b(?:los[st]\w*|expenses?|charges?|costs?|outflows?|us(?:ed|ing)|negative)\b/gi;

const PART_OF_YEAR = /quarter|half|nine/;
const UNIT = /^ ?([nµm]?s|[kmgt]i?b)\b/i;
const NEXT_TWO_WORDS = /^\s*(?:\S+\s*){0,2}/;
const IN_BRACKETS = /\(([a-z ]+)\)/i;

/** Whether the words nearest to a figure make it a quarter's, and not that of the year so far. */
function isOfQuarter({ place: { ownWords, before, near, outline } }: Claim): boolean | undefined {
  const texts = [ownWords, ...[...before.toReversed(), ...near(3)].map(outline.wordsIn)];
  const nearest = texts.find((text) => QUARTER.test(text) || SO_FAR.test(text)) ?? "";
  return QUARTER.test(nearest) === SO_FAR.test(nearest) ? undefined : QUARTER.test(nearest);
}

/** Whether years are named for a figure, and a value is of none of them. */
function isOfOtherYear({ place }: Claim, { when: { fiscal, calendar } }: Evidence): boolean {
  const { reach, isSpent, periods = [] } = place.find("period") ?? {};
  if (periods.length === 0 || (reach === "context" && isSpent)) return false;
  return periods.every(({ year }) => year && year !== fiscal.year && year !== calendar.year);
}

export function isInTime(claim: Claim, value: Evidence, series: Series): boolean | undefined {
  const { place, phrase } = claim;
  const { order, span } = value.when;
  const [source, quarterly] = [place.find("period"), isOfQuarter(claim)];
  // A value with no period agrees only if it is the only one, and the answer gives none either.
  if (order === undefined) return source || quarterly !== undefined || series.length > 1 ? undefined : true;
  if (quarterly !== undefined && PART_OF_YEAR.test(span ?? "") && (span === "quarter") !== quarterly)
    return false;
  // What it is compared with may be another line of the same period.
  const isOfOtherLine = phrase.role === "comparison" && !place.names("period") && place.names("line");
  const meant = either(claim.time, isOfOtherLine && timeAround(place))(series);
  if (meant.includes(value)) {
    const isOneOfSeveral = meant.some(({ when }) => when.span === span && when.order !== order);
    return isOneOfSeveral ? undefined : true;
  }
  if (meant.length > 0) return !source && !span ? undefined : false;
  // The entry has nothing for that time, which may have been misread.
  return isOfOtherYear(claim, value) ? false : undefined;
}

/** A sentence that is repeated word for word is of its source's time, unless the text before it gives another. */
export const isRepeated = ({ place }: Claim, { sentence }: Entry): boolean =>
  sentence === wordingOf(place.words) && place.find("period")?.reach !== "context";

/** 1 if the last such word of a text is one for money that comes in, and -1 for money that goes out. */
function wayOf(text: string): number {
  const [comes = -1, goes = -1] = [COMING_IN, GOING_OUT].map(
    (words) => [...text.matchAll(words)].at(-1)?.index,
  );
  return Math.sign(comes - goes);
}

/** Whether a row is of income, so that a loss which grows is no rise. */
export const isIncome = ({ label }: Entry): boolean => wayOf(label) > 0;

/** Whether "1.5 ms" is given for "1.5s", or the like. */
export function hasOtherUnit({ phrase }: Claim, { prose }: Evidence): boolean {
  const source = prose?.text.slice(prose.start, prose.start + 40).replace(/^[-+\d.,]+/, "") ?? "";
  const [said, own] = [phrase.tail, source].map((text) => UNIT.exec(text)?.[1]?.toLowerCase());
  return !!said && !!own && said !== own;
}

/** A label such as "income (expense)" says what brackets mean. Without that, they may mark a cost or its opposite. */
export function isSigned({ phrase, figure }: Claim, { label }: Entry, value: Evidence): boolean | undefined {
  const isNegative = valueOf(value) < 0;
  if (figure.sign) return figure.sign === (isNegative ? -1 : 1) ? true : undefined;
  const said = wayOf(`${phrase.lead} ${NEXT_TWO_WORDS.exec(phrase.tail)?.[0]}`);
  // Brackets may only mark an amount that is paid, but a rate or a number in a sentence is truly below zero.
  if (!said) return isNegative && (value.kind === "percent" || value.prose) ? undefined : true;
  const inBrackets = wayOf(IN_BRACKETS.exec(label)?.[1] ?? "");
  if (inBrackets) return said === (isNegative ? inBrackets : -inBrackets);
  const printed = wayOf(label);
  // A cost in brackets may be a credit, unless its label names a cost too.
  if (isNegative) return said < 0 && (printed < 0 || !/expense|charge/i.test(phrase.lead)) ? true : undefined;
  const agrees = printed ? said === printed : !/los[st]/i.test(phrase.lead);
  return agrees ? true : undefined;
}
