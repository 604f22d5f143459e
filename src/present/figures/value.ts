import type { Claim } from "./claims.ts";
import type { Evidence } from "./evidence.ts";
import { hedgeIn } from "./wording.ts";

/** "About $400B" may be this far out, however many zeros it has. */
const ROUGH_SHARE = 0.05;
/** Absorbs the error of binary fractions at the very edge of a range. */
const EPSILON = 1e-12;

/** The true values that a figure could honestly stand for. */
function rangeOf({ figure: { size, step, coarseStep, scaled }, phrase }: Claim): [number, number] {
  // In "$5.12B over $4.37B" the word is no hedge.
  const isExact = size / step >= 100 && /^(?:over|under)$/.test(phrase.lead.trim());
  const hedge = isExact ? undefined : hedgeIn(phrase.lead.slice(-40));
  const rough = Math.max(step, Math.min(coarseStep, size * ROUGH_SHARE * 2));
  if (hedge === "atLeast") return [size, size + Math.max(rough, Math.min(coarseStep, size / 5))];
  if (hedge === "atMost") return [size - rough, size];
  // The trailing zeros of "$94,900,000,000" and "270 basis points" are rounding, not exact digits.
  const padded =
    !scaled && size >= 1e6
      ? Math.min(coarseStep, size / 100)
      : step === 0.01 && coarseStep > step
        ? 0.1
        : step;
  const width = hedge ? rough : Math.max(step, padded);
  // The ends of a range may be rounded outwards, though not by a whole step.
  const end = phrase.isRange ? phrase.list.indexOf(phrase) : -1;
  const outwards = width * 0.999;
  return [size - (end === 1 ? outwards : width / 2), size + (end === 0 ? outwards : width / 2)];
}

export function isComparable({ figure }: Claim, { kind, currency, currencies }: Evidence): boolean {
  if (figure.kind === "percent" || kind === "percent") return figure.kind === kind;
  if (figure.kind !== "money") return true;
  const own = currency ? [currency] : currencies;
  return (
    kind !== "count" && (!own || !figure.currencies || figure.currencies.some((each) => own.includes(each)))
  );
}

/** Tells the evidence that rounds to a figure, whatever its sign, or that is within some factor of it. */
export function roundsTo(claim: Claim, within = 1 + EPSILON): (evidence: Evidence) => boolean {
  const { figure, scales, place } = claim;
  const [low, high] = rangeOf(claim);
  // A cell of four digits with no unit is often in millions, as in a financial statement.
  const isAsInStatement = figure.size >= 1000 && figure.step === 1 && !!place.headings;
  const unstated = scales.length === 0 && isAsInStatement ? [1e3, 1e6] : [];
  const factors = figure.scaled || figure.kind === "percent" ? [1] : [1, ...scales, ...unstated];
  return (evidence) => {
    const size = Math.abs(evidence.match.value);
    for (const each of factors)
      if (size >= (low * each) / within && size <= high * each * within) return isComparable(claim, evidence);
    return false;
  };
}
