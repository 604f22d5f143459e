import type { Claim } from "../claims.ts";
import { timeAround } from "../dating.ts";
import type { Evidence } from "../evidence.ts";
import { fitsWhen, monthsBetween } from "../periods.ts";
import type { Series } from "../series.ts";
import { either } from "../time.ts";
import { type Entry, wordingOf } from "./entry.ts";

const QUARTER = /(?<!three )\bquarter|\bQ[1-4]|three.(?:and \w+.)?month/i;
const SO_FAR = /year.to.date|\bytd\b|(?:six|nine).month|\bhalf\b|\bH1\b|so far|three quarters/i;
const PART_OF_YEAR = /quarter|half|nine/;

/** Whether the first of some texts to give a length of time gives a quarter, and not the year so far. */
export function isOfQuarter(texts: string[]): boolean | undefined {
  const nearest = texts.find((text) => QUARTER.test(text) || SO_FAR.test(text)) ?? "";
  return QUARTER.test(nearest) === SO_FAR.test(nearest) ? undefined : QUARTER.test(nearest);
}

/** Whether a value is of none of the years or months that are named. With no year, "in June" is not last year's June. */
function isOfOtherDate({ place, phrase }: Claim, { when }: Evidence, others: Evidence[]): boolean {
  const { reach, isSpent, periods = [] } = place.find("period") ?? {};
  const isOutdated = others.some(
    (each) => each.when.span === when.span && monthsBetween(when, each.when) === 12,
  );
  if (periods.length === 0 || (reach === "context" && isSpent)) return false;
  return periods.every(({ year, month, relative = "latest" }) => {
    if (year) return year !== when.fiscal.year && year !== when.calendar.year;
    return (
      (month && !fitsWhen({ month }, when, false)) ||
      (isOutdated && relative === "latest" && phrase.role === "main")
    );
  });
}

/** Whether a document's value is of a claim's time. Undefined where that cannot be told. */
export function isInTime(claim: Claim, entry: Entry, value: Evidence, series: Series): boolean | undefined {
  const [{ place, phrase }, { order, span, dates, fiscal }] = [claim, value.when];
  const source = place.find("period");
  const nearby = [...place.before.toReversed(), ...place.near(3)].map(place.outline.wordsIn);
  const said = isOfQuarter([place.ownWords, ...nearby]);
  const worded = order === undefined ? entry.sentence?.isQuarterly : undefined;
  const isQuarterly = PART_OF_YEAR.test(span ?? "") ? span === "quarter" : worded;
  if (said !== undefined && isQuarterly === !said) return false;
  // A value with no period agrees only if it is the only one, and the answer gives none either.
  if (order === undefined)
    return source || series.length > 1 || (said ?? isQuarterly) !== isQuarterly ? undefined : true;
  // What it is compared with may be another line of the same period.
  const isOfOtherLine = phrase.role === "comparison" && !place.names("period") && place.names("line");
  const meant = either(claim.time, isOfOtherLine && timeAround(place))(series);
  const isOneOfSeveral = meant.some(({ when }) => when.span === span && when.order !== order);
  if (meant.includes(value) && !isOneOfSeveral) {
    // A value with no date of its own is of a month only by its year.
    const { month = 0, year = 0 } = source?.periods[0] ?? {};
    if (!month || dates.length > 0 || year === fiscal.year) return true;
    return month > 3 && year > Number(fiscal.year) ? false : undefined;
  }
  // If the entry has nothing for that time, or too much, it may have been misread.
  if (meant.length === 0 || meant.includes(value))
    return isOfOtherDate(claim, value, meant[0] ? meant : series) ? false : undefined;
  // A comparison that only carries its period over may reach further back than one step.
  const isLoose = source
    ? phrase.role === "comparison" && source.isSpent && source.reach !== "phrase"
    : !span;
  return isLoose ? undefined : false;
}

/** A sentence that is repeated word for word is of its source's time, unless the text before it gives another. */
export const isRepeated = ({ place }: Claim, { sentence }: Entry): boolean =>
  sentence?.wording === wordingOf(place.words) && place.find("period")?.reach !== "context";
