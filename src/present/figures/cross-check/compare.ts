import type { CheckedFigure } from "../check.ts";
import { bare, type Evidence } from "../evidence.ts";
import { usesDecimalComma } from "../scales.ts";
import { isComparable, roundsTo } from "../value.ts";
import { type Blank, digitsIn, isMatchedToData, isOfData, withDigits } from "./blanks.ts";
import type { Derivation } from "./reply.ts";

/** Weighs the model's derivations for a blank against its figure, and against what the rules found. */

const NOT_FOUND = "a second reading does not find this";
/** A rounded and an exact value of one amount differ by less than this share. */
const SAME = 0.2;
const MOST_PLACES = 6;
const SLIPS = [1e-9, 1e-6, 1e-3, 1e-2, 1e2, 1e3, 1e4, 1e6, 1e9];

/** A size as a figure counts it, which for a percentage is in percent. */
const inTermsOf = ({ claim }: Blank, size: number): number =>
  size * (claim.figure.kind === "percent" ? 100 : 1);

function evidenceFor(blank: Blank, { size, inputs, match }: Derivation, times = 1): Evidence {
  return {
    ...bare("tool"),
    kind: blank.claim.figure.kind === "percent" ? "percent" : "any",
    currencies: inputs[0]?.currencies,
    match: { ...match, from: "tool", value: inTermsOf(blank, size) * times },
  };
}

const fits = (blank: Blank, derivation: Derivation, times = 1): boolean =>
  roundsTo(blank.claim)(evidenceFor(blank, derivation, times));

/** Whether the model has left out units that its formula needs. Those that cancel out do not matter. */
function lacksUnits({ claim: { figure } }: Blank, { inputs, isRatio }: Derivation): boolean {
  const missing = inputs.filter(({ unit }) => unit === "missing").length;
  if (isRatio) return missing > 0 && missing < inputs.length;
  return missing > 0 || (figure.kind === "percent" && !inputs.every(({ isPercent }) => isPercent));
}

/** Whether a derivation that does not give a figure may yet mean it. */
function isInconclusive(blank: Blank, derivation: Derivation): boolean {
  const { figure } = blank.claim;
  const { size, inputs, match } = derivation;
  // A source's "$4.1 billion" does not refute "$4.06 billion".
  const step = inTermsOf(blank, match.formula ? 0 : (inputs[0]?.step ?? 0));
  const isRounder = step > figure.step && Math.abs(inTermsOf(blank, size) - figure.size) <= step / 2;
  const isUnitInDoubt = figure.kind === "plain" || inputs.some(({ unit }) => unit !== "stated");
  return (
    isRounder ||
    (isUnitInDoubt && SLIPS.some((times) => fits(blank, derivation, times))) ||
    !isComparable(blank.claim, evidenceFor(blank, derivation))
  );
}

/** A derivation's value, written as the figure is but a little more exactly. */
function inWords(blank: Blank, { size, way }: Derivation): string {
  const { figure, scales, place } = blank.claim;
  const value = inTermsOf(blank, size);
  const isBare = !figure.scaled && figure.kind !== "percent";
  const unit = isBare
    ? (scales.find((scale) => value >= scale) ?? 1)
    : figure.size / figure.printed || figure.step;
  const hasComma = usesDecimalComma(place.outline.text);
  const places = Math.min(digitsIn(figure.text).split(hasComma ? "," : ".")[1]?.length ?? 0, MOST_PLACES);
  const digits = (value / unit).toLocaleString(hasComma ? "de" : "en", {
    minimumFractionDigits: isBare ? places : 0,
    maximumFractionDigits: places + (value < unit ? 3 : 1),
  });
  const amount = withDigits(figure.text, digits).replace(/\((?!.*\))|(?<!\(.*)\)/, "");
  return `a second reading gives ${amount}${way === "opposite" ? " the other way" : ""}`;
}

const isSameAmount = (a: Derivation, b: Derivation): boolean =>
  a.match.line === b.match.line &&
  a.match.period === b.match.period &&
  Math.abs(a.size - b.size) <= SAME * b.size;

const doubted = (figure: CheckedFigure): CheckedFigure => ({
  ...figure,
  match: figure.match && { ...figure.match, from: "unsure" },
});

/** The model found the figure. The rules' word on data stands, and a fault that they saw in text leaves it in doubt. */
function confirmed(blank: Blank, found: Derivation, likeliest: Derivation): CheckedFigure {
  const { text, start, end, match, fault } = blank.figure;
  if (isMatchedToData(blank) || (fault && isOfData(blank))) return blank.figure;
  const isSure =
    !fault &&
    found.way === "right" &&
    isSameAmount(found, likeliest) &&
    found.inputs.every(({ unit }) => unit !== "guessed");
  // The rules' match has the source's own words.
  if (isSure && match?.from === "tool") return blank.figure;
  // The model's words could name someone from a result that is not public.
  const { line, period } = found.match.url ? found.match : (found.inputs[0]?.origin.match ?? {});
  return {
    text,
    start,
    end,
    match: { ...evidenceFor(blank, found).match, line, period, from: isSure ? "tool" : "unsure" },
  };
}

/** The model found another amount, or none. That only leaves in doubt a figure which the rules matched to data. */
function disputed(blank: Blank, likeliest: Derivation | undefined): CheckedFigure {
  const { text, start, end, match, fault, unread } = blank.figure;
  if (isMatchedToData(blank)) return doubted(blank.figure);
  if (!likeliest) return match || unread ? { text, start, end, fault: NOT_FOUND } : blank.figure;
  if (fault && fits(blank, likeliest)) return blank.figure;
  const instead = likeliest.match.url ? likeliest.match : undefined;
  return { text, start, end, instead, fault: [fault, inWords(blank, likeliest)].filter(Boolean).join("; ") };
}

/** With no `derivations`, the model says that the sources do not give the figure. Undefined if they settle nothing. */
export function compare(blank: Blank, derivations: Derivation[]): CheckedFigure | undefined {
  const [likeliest] = derivations;
  if (!likeliest) return disputed(blank, undefined);
  if (lacksUnits(blank, likeliest)) {
    // Other digits cast doubt on a match, whatever their unit.
    const isAlike = [1, ...SLIPS].some((times) => fits(blank, likeliest, times));
    return blank.figure.match && !isAlike ? doubted(blank.figure) : undefined;
  }
  const usable = derivations.filter((each) => !lacksUnits(blank, each));
  const found = usable.find((each) => each.way === likeliest.way && fits(blank, each));
  if (found) return found.way === "opposite" ? disputed(blank, found) : confirmed(blank, found, likeliest);
  // A less likely amount refutes nothing.
  const refuting = usable.find((each) => isSameAmount(each, likeliest) && !isInconclusive(blank, each));
  return refuting && disputed(blank, refuting);
}
