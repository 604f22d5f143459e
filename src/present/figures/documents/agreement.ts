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

/** Whether the words nearest to a figure make it a quarter's, and not that of the year so far. */
function isOfQuarter({ place: { ownWords, before, near, outline } }: Claim): boolean | undefined {
  const texts = [ownWords, ...[...before.toReversed(), ...near(3)].map(outline.wordsIn)];
  const nearest = texts.find((text) => QUARTER.test(text) || SO_FAR.test(text)) ?? "";
  return QUARTER.test(nearest) === SO_FAR.test(nearest) ? undefined : QUARTER.test(nearest);
}

export function isInTime(claim: Claim, value: Evidence, series: Series): boolean | undefined {
  const [{ place, phrase }, { order, span, fiscal, calendar }] = [claim, value.when];
  const [source, quarterly] = [place.find("period"), isOfQuarter(claim)];
  if (order === undefined) return source || quarterly !== undefined || series.length > 1 ? undefined : true;
  if (quarterly !== undefined && /quarter|half|nine/.test(span ?? "") && (span === "quarter") !== quarterly)
    return false;
  // What it is compared with may be another line of the same period.
  const isOfOtherLine = phrase.role === "comparison" && !place.names("period") && place.names("line");
  const meant = either(claim.time, isOfOtherLine && timeAround(place))(series);
  if (meant.includes(value))
    return meant.some(({ when }) => when.span === span && when.order !== order) ? undefined : true;
  if (meant.length > 0) return !source && !span ? undefined : false;
  // The entry has nothing for that time. Only a year that is named for the figure shows that this is another's.
  const years =
    source?.reach === "context" && source.isSpent ? [] : (source?.periods.map(({ year }) => year) ?? []);
  return years.length > 0 && years.every((year) => year && year !== fiscal.year && year !== calendar.year)
    ? false
    : undefined;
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

/** A label such as "income (expense)" says what brackets mean. Without that, they may mark a cost or its opposite. */
export function isSigned({ phrase, figure }: Claim, { label }: Entry, value: Evidence): boolean | undefined {
  const isNegative = valueOf(value) < 0;
  if (figure.sign) return figure.sign < 0 === isNegative || undefined;
  const said = wayOf(`${phrase.lead} ${/^\s*(?:\S+\s*){0,2}/.exec(phrase.tail)?.[0]}`);
  const [printed, inBrackets] = [wayOf(label), wayOf(/\(([a-z ]+)\)/i.exec(label)?.[1] ?? "")];
  if (!said) return true;
  if (inBrackets) return said === (isNegative ? inBrackets : -inBrackets);
  if (isNegative) return (said < 0 && (printed < 0 || !/expense|charge/i.test(phrase.lead))) || undefined;
  return (printed ? said === printed : !/los[st]/i.test(phrase.lead)) || undefined;
}
