import type { Claim } from "./claims.ts";
import type { Evidence } from "./evidence.ts";
import { hedgeIn, ownPartOf, polarityIn, suggestsFall } from "./wording.ts";

/** "About $400B" may be this far out, however many zeros it has. */
const ROUGH_SHARE = 0.05;
/** Absorbs the error of binary fractions at the very edge of a range. */
const EPSILON = 1e-12;
const SPENDING =
  /^(?:capex|dividends_paid|buybacks|cost_of_revenue|research|selling|operating_expenses|interest_expense|tax)$/;

/** The true values that a figure could honestly stand for. */
function rangeOf({ figure: { size, step, coarseStep, scaled }, lead, rangeEnd }: Claim): [number, number] {
  const hedge = hedgeIn(lead.slice(-40));
  const rough = Math.max(step, Math.min(coarseStep, size * ROUGH_SHARE * 2));
  if (hedge === "atLeast") return [size, size + rough];
  if (hedge === "atMost") return [size - rough, size];
  // The trailing zeros of "$94,900,000,000" and "270 basis points" are rounding, not exact digits.
  const padded =
    !scaled && size >= 1e6
      ? Math.min(coarseStep, size / 100)
      : step === 0.01 && coarseStep > step
        ? 0.1
        : step;
  const width = hedge ? rough : Math.max(step, padded);
  return [size - (rangeEnd === "high" ? width : width / 2), size + (rangeEnd === "low" ? width : width / 2)];
}

export function isComparable({ figure }: Claim, { kind, currency }: Evidence): boolean {
  if (figure.kind === "percent" || kind === "percent") return figure.kind === kind;
  if (figure.kind !== "money") return true;
  return kind !== "count" && (!currency || !figure.currencies || figure.currencies.includes(currency));
}

/** Tells the evidence that rounds to a figure, whatever its sign. */
export function roundsTo(claim: Claim): (evidence: Evidence) => boolean {
  const { figure, scales } = claim;
  const [low, high] = rangeOf(claim);
  // A number of four digits with no unit is often in millions, as in a financial statement.
  const unstated = scales.length === 0 && figure.size >= 1000 && figure.step === 1 ? [1e3, 1e6] : [];
  const factors = figure.scaled || figure.kind === "percent" ? [1] : [1, ...scales, ...unstated];
  return (evidence) => {
    const size = Math.abs(evidence.match.value);
    return (
      factors.some((each) => size >= low * each * (1 - EPSILON) && size <= high * each * (1 + EPSILON)) &&
      isComparable(claim, evidence)
    );
  };
}

/** A sign is often put in words, as in "a loss of $5M". Prose in a result may have done the same. */
export function signAgrees(
  claim: Claim,
  { match: { value }, line = "", change, prose, operands }: Evidence,
): boolean {
  const { figure, lead, tail, sentence, passage } = claim;
  const inBrackets = /\(\s*$/.test(lead) && /^\s*\)/.test(tail);
  const isAccounting =
    inBrackets &&
    (/(?:\b(?:was|were|of|to|from|is|at)|:)\s*\(\s*$/.test(lead) ||
      (figure.start - passage.start === lead.length && lead.trim() === "("));
  const beside =
    polarityIn(/^\s*(?:in |of )?(?:net |operating |cash |unrealized )?\w+/.exec(tail)?.[0] ?? "") ||
    polarityIn(lead);
  // "The loss narrowed by $5M" is a rise, and so is "the loss improved by $5M".
  if (claim.isChange && polarityIn(lead) < 0 && figure.sign === 0) {
    const [now = 0, before = 0] = operands?.map(({ match }) => match.value) ?? [value, 0];
    const isOfLosses = operands ? now < 0 && before < 0 : change !== undefined && figure.kind !== "percent";
    const growth = Math.sign(before - now) * (/improv|better|worse/i.test(lead + ownPartOf(tail)) ? -1 : 1);
    return !isOfLosses || claim.sign * growth >= 0;
  }
  const sign =
    claim.sign || (isAccounting ? -1 : change || figure.kind === "percent" ? Math.min(beside, 0) : beside);
  if (value >= 0)
    return (
      sign >= 0 ||
      prose !== undefined ||
      (operands !== undefined && !line && claim.isChange) ||
      (!change && !claim.isChange && (SPENDING.test(line) || (line === "cash" && !claim.sign)))
    );
  if (sign !== 0) return sign < 0;
  const isMovement =
    change !== undefined ||
    operands !== undefined ||
    !/income|eps|margin|profit|equity|^(?:free|operating)_cash/.test(line);
  return (
    inBrackets ||
    figure.text.startsWith("–") ||
    polarityIn(sentence) < 0 ||
    (isMovement && suggestsFall(lead + tail)) ||
    (claim.isChange && change !== undefined && !/grow/i.test(sentence))
  );
}
