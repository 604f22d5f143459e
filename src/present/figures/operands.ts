import { areTwins, outside, parentOf } from "./aliases.ts";
import type { Claim } from "./claims.ts";
import type { Evidence } from "./evidence.ts";
import { isKnownLine, isRate } from "./glossary.ts";
import { isPerShare, linesMeant, PRICES } from "./lines.ts";
import type { Place } from "./place.ts";
import { calculate, combine, type Facts, type Series, subjectOf, sum, valueOf } from "./series.ts";
import { isDescribed } from "./unknown-names.ts";
import { isMultiple, MEAN, SUM } from "./wording.ts";

/** Finds the series that a claim's names stand for, and those that they may be compared with, added to or divided by. */

/** This bounds the work for one figure, however large the results. */
export const MOST_SERIES = 24;
const DIMENSIONS = ["subject", "segment", "line"] as const;
const SHARES = ["shares_outstanding", "diluted_shares"];
const OF_REVENUE = /(?:of|to) (?:total |net )?(?:revenue|sales)|intensity|margin/i;
const OF_LAST = /# (?:of )?(?:that|this|it|them|the (?:\S+ )?(?:total|combined|sum))\b/i;
/** What "the total" is of, where a line is a part of one. */
const TOTALS: Record<string, string[]> = {
  ...{ current_debt: ["debt"], long_term_debt: ["debt"] },
  ...{ buybacks: ["shareholder_returns"], dividends_paid: ["shareholder_returns"] },
};
const RATIO = /ratio|conver|cover|payout/i;
const GROSS = /\b(?:gross|before|segments?|divisions)\b/i;
const REST = /\b(?:other|rest|remain(?:ing|der)|else\w*)\b/i;

export const agrees = (named: string[], own: string | undefined): boolean =>
  named.length === 0 || own === undefined || named.includes(own);

/** The series that a claim names. `hits` are the reported values that round to its figure. */
export function ownSeries(facts: Facts, claim: Claim, hits: Evidence[]): Series[] {
  const { place, subjects, segments } = claim;
  const lines = [...new Set(linesMeant(claim))];
  // A line that is only carried over rules out the glossary's other lines, unless the figure is a what-if.
  const isOpen = claim.lines.length === 0 || /\bwould (?:have|need)\b/.test(place.words);
  const mayBe = (line = ""): boolean =>
    lines.includes(line) || (!place.names("line") && !(line in PRICES) && (isOpen || !isKnownLine(line)));
  const found = hits.filter(({ line }) => mayBe(line)).flatMap(facts.seriesOf);
  const all = [...new Set([...found, ...lines.flatMap(facts.ofLine)])];
  facts.spend(5 + (hits.length + all.length) / 4);
  return all
    .filter(([first]) => agrees(subjects, subjectOf(first)) && agrees(segments, first.segment ?? ""))
    .slice(0, MOST_SERIES);
}

/** Whether a figure in a comparison is the same thing at another time, and not another company's, segment's or line's. */
export function isComparedOverTime({ place, phrase }: Claim, evidence: Evidence): boolean {
  const own = { subject: subjectOf(evidence), segment: evidence.segment, line: evidence.line };
  const other = phrase.list[0] && phrase.list[0] !== phrase && place.outline.placeOf(phrase.list[0]);
  return DIMENSIONS.every((dimension) => {
    const [id, around] = [
      own[dimension],
      (other ? other.find(dimension) : place.around(dimension))?.ids ?? [],
    ];
    // A loose name before it, such as "per share", does not show that a line named outright is the same.
    const isLoose = dimension === "line" && around.length > 2 && place.names("line");
    if (
      id === undefined ||
      (dimension === "subject" && isDescribed(place)) ||
      (around.includes(id) && !isLoose)
    )
      return true;
    return dimension === "line"
      ? phrase.opener === "from" || !place.names("line")
      : !place.names(dimension) && around.length === 0;
  });
}

/** The other companies, segments and lines that are named near a figure. With no company named, any may be meant. */
export function rivalsOf(facts: Facts, { place }: Claim, series: Series): Series[] {
  const [first] = series;
  const rivals = DIMENSIONS.flatMap((dimension) => {
    const [own = [], near = []] = [[place.passage, ...place.passage.headings], place.near(2)].map((spans) =>
      facts.variantsOf(series, dimension, [...place.ids(dimension, spans), ...place.ids("whole", spans)]),
    );
    if (dimension === "line") return place.names("line") ? own : near;
    if (dimension === "segment" && parentOf(first.segment ?? "")) return [...new Set([...own, ...near])];
    return own.length > 0 ? own : dimension === "subject" ? facts.peersOf(first) : near;
  });
  facts.spend(Math.min(rivals.length, MOST_SERIES) * series.length);
  return rivals
    .filter((each) => each !== series && isPerShare(each[0].line) === isPerShare(first.line))
    .slice(0, MOST_SERIES);
}

/** What "that" or "the total" may be: the figures just before, or the sum over all companies. */
function totalsBefore(facts: Facts, { recent }: Place, series: Series): Series[] {
  const before = recent.flatMap(({ matched }): Series[] => (matched ? [[matched]] : [])).slice(-2);
  const peers = facts.peersOf(series[0]).filter((each) => each !== series);
  return [...before, ...sum([series, ...peers.slice(0, MOST_SERIES)], false)];
}

/** The lines that an amount may be divided by where no whole is named. */
function wholesImplied({ figure, form, place }: Claim, { segment }: Evidence): string[] {
  const isOfAny = figure.kind !== "percent" || RATIO.test(place.context);
  // A share that names no line of its own is of the same whole as the one before.
  const isLikeLast = !place.names("line") && form !== "change";
  return [
    ...(isOfAny ? place.ids("line", place.near(place.words.includes("cover") ? 2 : 1)) : []),
    ...(isOfAny || isLikeLast ? place.ids("whole", place.near(1)) : []),
    ...(!segment && OF_REVENUE.test(place.context) ? ["revenue"] : []),
  ];
}

function lineDivisors(claim: Claim, amount: Evidence): string[] {
  const { wholes, phrase } = claim;
  if (wholes.some(isKnownLine)) return wholes;
  const totals = /# of\b/.test(phrase.shape) ? (TOTALS[amount.line ?? ""] ?? []) : [];
  return [...wholes, ...totals, ...(wholes[0] ? [] : wholesImplied(claim, amount))];
}

/** A segment is a share of the company, which is "", or of the segment that it is in. */
function segmentDivisors(facts: Facts, { wholes, place }: Claim, { line = "", segment }: Evidence): string[] {
  if (!wholes.includes(line) && wholes.some(isKnownLine)) return wholes;
  if (!segment) return [...wholes, ""];
  // Gross revenue is the company's without a deduction, such as rebates or sales between segments.
  const gross = (GROSS.test(place.context) ? facts.ofLine(line) : []).flatMap(([first]) =>
    first.segment && !first.change && valueOf(first) < 0 ? outside(first.segment) : [],
  );
  const named = OF_LAST.test(place.phrase.shape) ? place.ids("segment") : [];
  return [...wholes, "", ...gross, parentOf(segment) ?? "", ...named];
}

/** An amount as a share or a multiple of another: the one that is named, or else the company's or its revenue. */
export function ratiosOf(facts: Facts, claim: Claim, series: Series): Series[] {
  const { wholes, figure, form, place } = claim;
  const [{ line = "", change, kind }] = series;
  if (change || kind === "percent" || isRate(line) || (form === "change" && !figure.isPoints)) return [];
  const divide = (divisors: Series[], operator: "/" | "%", own = {}): Series[] =>
    divisors.flatMap((whole) => combine(series, whole, (a, b) => calculate(a, operator, b, own)));
  if (figure.kind === "money") {
    const isByShares = /\b(?:per|a) share\b/i.test(place.words) && !/eps|price|share|income|divid/.test(line);
    return divide(facts.variantsOf(series, "line", isByShares ? SHARES : []), "/", { kind: "money" });
  }
  const isOfLast = OF_LAST.test(place.phrase.shape) || (isMultiple(figure) && place.words.includes("cover"));
  const divisors = [
    ...facts.variantsOf(series, "line", lineDivisors(claim, series[0])),
    ...facts.variantsOf(series, "segment", segmentDivisors(facts, claim, series[0])),
    ...(isOfLast ? totalsBefore(facts, place, series) : []),
    ...facts.variantsOf(series, "subject", wholes),
  ];
  facts.spend(divisors.length * series.length);
  return divide(divisors, figure.kind === "percent" ? "%" : "/");
}

/** A series added to those of the companies, segments or lines that are named with it. */
export function sumsOf(facts: Facts, { place, segments }: Claim, series: Series): Series[] {
  const [[first], isMean] = [series, MEAN.test(place.words)];
  if ((first.change || isRate(first.line ?? "")) && !isMean) return [];
  const isAsked = isMean || SUM.test(place.words);
  const lists = [...place.recent, ...place.sentence].flatMap(({ groups }) =>
    groups.map(({ members }) => members),
  );
  for (const spans of isAsked ? [place.near(0), place.near(1)] : [])
    lists.push(...DIMENSIONS.map((each) => place.named(each, spans)));
  // A name may stand for several series, so each choice of one for every name is tried.
  const groups = lists.flatMap((names) => {
    let choices: Series[][] = [[]];
    for (const { dimension, ids, isHint } of names) {
      const others = isHint ? [] : facts.variantsOf(series, dimension, ids);
      const variants = ids.some((id) => [subjectOf(first), first.segment, first.line].includes(id))
        ? [series]
        : others;
      if (variants.length > 0)
        choices = choices.flatMap((some) => variants.map((each) => [...some, each])).slice(0, MOST_SERIES);
    }
    return choices;
  });
  if (isAsked && place.ids("subject").length < 2 && !place.names("subject"))
    groups.push(facts.peersOf(first));
  const twins = segments.filter((each) => areTwins(each, first.segment));
  groups.unshift([series, ...facts.variantsOf(series, "segment", twins)]);
  const rest = first.segment && REST.test(place.ownWords) ? [outside(first.segment)] : [];
  const sums = groups
    .filter((group) => group.includes(series) && new Set(group).size > 1)
    .slice(0, MOST_SERIES);
  facts.spend(lists.length + sums.flat().length * series.length);
  return [
    ...sums.flatMap((group) => sum([...new Set([series, ...group])], isMean)),
    ...facts.variantsOf(series, "segment", rest),
  ];
}
