import type { CheckedFigure } from "../check.ts";
import { isWithin, rangeOf } from "../value.ts";
import { type Blank, isMatchedToData, isOfData, withDigits } from "./blanks.ts";
import type { Reading } from "./readings.ts";

/** Weighs the model's readings of a blank against its figure, and against what the rules found. */

const NOT_FOUND = "a second reading does not find this";

/** What a blank's digits are multiplied by: a billion in "$4.7B". */
const unitOf = ({ claim: { figure } }: Blank): number => figure.size / figure.printed || 1;

const fits = (blank: Blank, value: number): boolean => isWithin(rangeOf(blank.claim), value * unitOf(blank));

/** A source's "$4.1 billion" neither confirms nor refutes "$4.06 billion". */
function isTooRough(blank: Blank, { value, step = 0 }: Reading): boolean {
  const { printed, step: own } = blank.claim.figure;
  return step * unitOf(blank) > own && isWithin([value - step / 2, value + step / 2], printed);
}

function inWords(blank: Blank, { value }: Reading): string {
  const places = Math.round(Math.log10(unitOf(blank) / blank.claim.figure.step));
  const digits = Math.abs(value).toLocaleString("en", { maximumFractionDigits: clamp(places + 1) });
  const amount = withDigits(blank.figure.text, digits).replace(/[()]/g, "");
  return `a second reading gives ${amount}${value < 0 ? " the other way" : ""}`;
}

const clamp = (places: number): number => Math.min(Math.max(places, 0), 10);

/** The model found the figure. The rules' word on data stands, and a fault that they saw in text leaves it in doubt. */
function confirmed(blank: Blank, reading: Reading, likeliest: Reading): CheckedFigure {
  const { text, start, end, match, fault } = blank.figure;
  if (match?.from === "tool" || (fault && isOfData(blank))) return blank.figure;
  const isSure =
    !fault && reading.match.line === likeliest.match.line && reading.match.period === likeliest.match.period;
  const value = reading.value * unitOf(blank);
  return { text, start, end, match: { ...reading.match, value, from: isSure ? "tool" : "unsure" } };
}

/** The model found another number, or none. That only leaves in doubt a figure which the rules matched to data. */
function disputed(blank: Blank, likeliest: Reading | undefined): CheckedFigure {
  const { text, start, end, match, fault, unread } = blank.figure;
  if (match && isMatchedToData(blank)) return { text, start, end, match: { ...match, from: "unsure" } };
  if (!likeliest) return match || unread ? { text, start, end, fault: NOT_FOUND } : blank.figure;
  if (fault && fits(blank, -likeliest.value)) return blank.figure;
  const instead = likeliest.match.url ? likeliest.match : undefined;
  return { text, start, end, instead, fault: [fault, inWords(blank, likeliest)].filter(Boolean).join("; ") };
}

/** With no `readings`, the model says that the sources do not give the figure. */
export function compare(blank: Blank, readings: Reading[]): CheckedFigure {
  const [likeliest] = readings;
  const found = readings.find(({ value }) => fits(blank, value));
  if (found && likeliest) return confirmed(blank, found, likeliest);
  return readings.length > 0 && readings.every((each) => isTooRough(blank, each))
    ? blank.figure
    : disputed(blank, likeliest);
}
