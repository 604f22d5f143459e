import type { Claim } from "./claims.ts";
import { timeAround } from "./dating.ts";
import type { Evidence } from "./evidence.ts";
import { isComparedOverTime } from "./operands.ts";
import { isDeduction, valueOf } from "./series.ts";
import { baseOf } from "./timing.ts";
import { polaritiesIn, signOf, suggestsFall } from "./wording.ts";

const COSTS =
  /^(?:capex|dividends_\w+|shareholder_returns|buybacks|cost_of_revenue|research|selling|depreciation|tax)$|expense/;
const POSITIVE = /^(?:cash|price|revenue|debt|assets)$/;
const PROFITS = /income|eps|margin|profit|equity|ebitda|^(?:free|operating)_cash/;
const MERIT = /improv|better|wors|deteriorat/i;
const SIZE = /wide|narrow|deep|balloon|swell|shr[aiu]nk|bigger|larger|smaller|gr[eo]w/i;

/** In "was ($5M)" the brackets are a minus sign, and no aside. */
const BRACKET_AS_MINUS = /(?:\b(?:was|were|of|to|from|is|at)|:)\s*\(\s*$/;
/** The words after a figure that may give its sign, as in "$5M in net losses". */
const NAME_AFTER = /^\s*(?:in |of )?(?:net |operating |cash |unrealized |went |going )?\w+/;

const speaksOfLoss = (text: string): boolean => polaritiesIn(text).includes(-1);
const isBracketed = ({ phrase, figure }: Claim): boolean =>
  /\(\s*$/.test(phrase.lead) || figure.text.startsWith("–");

/** Whether a move from one value to another goes the way that a claim's words say. */
function goes({ way, place }: Claim, from: Evidence, to: Evidence): boolean {
  const [a, b, line] = [valueOf(from), valueOf(to), to.line ?? ""];
  // Less debt is an improvement, and a loss that grows is a figure that falls.
  if (MERIT.test(way))
    return Math.sign(/debt|liabil|expense|cost|selling|research/.test(line) ? a - b : b - a) === signOf(way);
  const isOfSize =
    a < 0 &&
    b < 0 &&
    !/recover|rebound/i.test(way) &&
    (SIZE.test(way) || speaksOfLoss(place.words) || !!to.change || isDeduction(to));
  return Math.sign(isOfSize ? a - b : b - a) === signOf(way);
}

function changeAgrees(claim: Claim, evidence: Evidence): boolean {
  const { figure, phrase, place } = claim;
  const [[to, from] = [], value, isGap] = [evidence.operands, valueOf(evidence), evidence.change === "gap"];
  const sign = figure.sign || (place.headings && isBracketed(claim) ? -1 : 0);
  // A loss that grows by 5% is written with either sign.
  if (sign) return Math.sign(value) === sign || (!!to && !!from && valueOf(to) < 0 && valueOf(from) < 0);
  // A gap that is only called one does not say whose lead it is.
  if (isGap && /\b(?:gap|difference|spread)\b/i.test(place.words)) return true;
  // In "growth slowed to 5%" the verb is about the rate, and not about its sign.
  const way =
    claim.form === "level" || (claim.way === "growth" && isBracketed(claim)) ? 0 : signOf(claim.way);
  if (way) return to && from ? goes(claim, from, to) : Math.sign(value) === way;
  // With no word for its way, a change is read as a rise.
  const isNeutral = /\b(?:mov|chang|sw[iu]ng|shift)/i.test(phrase.lead + phrase.tail);
  return (
    value >= 0 || isGap || isDeduction(to) || isNeutral || isBracketed(claim) || suggestsFall(place.context)
  );
}

const isAccounting = ({ phrase, place }: Claim): boolean =>
  BRACKET_AS_MINUS.test(phrase.lead) || (phrase.lead.trim() === "(" && place.before.length === 0);

/** Net cash is net debt below zero, and tax below zero is a benefit. Undefined where these words do not decide. */
function oppositeAgrees(claim: Claim, evidence: Evidence): boolean | undefined {
  const { figure, place } = claim;
  const [{ line }, isNegative] = [evidence, valueOf(evidence) < 0];
  const hasBrackets = isAccounting(claim) || isBracketed(claim);
  if (line === "net_cash" && !figure.sign) return !isNegative;
  if (line === "net_debt" && isNegative && !figure.sign)
    return hasBrackets || /net cash|negative|more cash|cash exceed/i.test(place.context);
  if (line === "tax" && isNegative && /expense|charge|paid|bill/i.test(place.ownWords))
    return hasBrackets || figure.sign < 0 || /benefit|credit|negative/i.test(place.ownWords);
  return undefined;
}

/** Whether a figure that has no sign of its own may be below zero, by its line or by the words around it. */
function mayBeNegative(claim: Claim, line: string): boolean {
  const { figure, phrase, place } = claim;
  if (line === "investing_cash_flow" || (line.endsWith("cash_flow") && /\bout\b/.test(phrase.tail)))
    return true;
  // A loss that comes with a later figure is that one's.
  const upTo = place.sentence
    .filter((each) => each.start <= phrase.start || !each.figure)
    .map(place.outline.wordsIn);
  return (
    (isBracketed(claim) && (!!place.headings || figure.text.startsWith("–"))) ||
    speaksOfLoss(place.names("line") ? `${place.headings} ${upTo.join(" ")}` : place.context) ||
    (!PROFITS.test(line) && suggestsFall(place.words))
  );
}

/** A sign is often put in words, as in "a loss of $5M". Prose in a result may have done the same. */
export function signAgrees(claim: Claim, evidence: Evidence): boolean {
  const { figure, phrase, form, way, place } = claim;
  const { line = "", change, prose, operands } = evidence;
  if (change) return changeAgrees(claim, evidence);
  const opposite = oppositeAgrees(claim, evidence);
  if (opposite !== undefined) return opposite;
  const worded = polaritiesIn(`${phrase.lead} ${NAME_AFTER.exec(phrase.tail)?.[0] ?? ""}`).at(-1) ?? 0;
  const implied = isAccounting(claim) ? -1 : figure.kind === "percent" ? Math.min(worded, 0) : worded;
  const sign = figure.sign || (form === "change" && signOf(way)) || implied;
  const isUnsigned =
    !!prose ||
    (!!operands && !line) ||
    (COSTS.test(line) && !/benefit/.test(place.ownWords)) ||
    (!figure.sign && POSITIVE.test(line));
  if (valueOf(evidence) >= 0) return sign >= 0 || isUnsigned;
  if (phrase.lead.includes("positive")) return false;
  if (isDeduction(evidence)) return figure.sign <= 0;
  return sign ? sign < 0 : mayBeNegative(claim, line);
}

/** Whether "rose to", "down from" or "higher than" is so of a level. */
export function directionAgrees(claim: Claim, evidence: Evidence, series: Evidence[] = []): boolean {
  const { way, form, phrase, place } = claim;
  if (form !== "level" || !way || !series.includes(evidence)) return true;
  const isOther = ({ when }: Evidence): boolean =>
    when.span === evidence.when.span && when.order !== evidence.when.order;
  const rival = place.before.findLast(({ figure }) => figure)?.matched;
  const isCompared = phrase.role === "comparison";
  const rivals = rival?.kind === evidence.kind && rival.change === evidence.change ? [rival] : [];
  const time = isCompared ? timeAround(place) : baseOf(place, () => [evidence]);
  const others = isCompared && !isComparedOverTime(claim, evidence) ? rivals : time(series).filter(isOther);
  const agree = others.map((each) =>
    isCompared ? goes(claim, evidence, each) : goes(claim, each, evidence),
  );
  return agree.length === 0 || agree.includes(true);
}
