import { Decimal } from "decimal.js";
import { daysBetween, newestFirst } from "../dates.ts";
import { near } from "./checks.ts";
import type { Fact, Facts } from "./facts.ts";
import { derive, type Figure, term, withNote } from "./figure.ts";
import { INCOME_STATEMENT as LINES } from "./income-statement.ts";

export const SPLIT_RATIO = ["StockholdersEquityNoteStockSplitConversionRatio1"];
const COUNTS = [...LINES.weighted_average_shares.concepts, ...LINES.weighted_average_shares_diluted.concepts];
export const EARNINGS = [...LINES.earnings_per_share_diluted.concepts, ...LINES.earnings_per_share.concepts];

/** A change in what one share is. Filings made before `since` count the old shares. */
export interface Split {
  since: string;
  /** New shares for each old one. */
  ratio: number;
  /** False when the filings show that something changed, but not by exactly how much or from when. */
  certain: boolean;
}

/** The same period's share count as two successive filings gave it, where it jumped. */
function jumps(facts: Facts): { from: Fact; to: Fact }[] {
  const latest = new Map<string, Fact>();
  const found: { from: Fact; to: Fact }[] = [];
  const counts = facts.where(COUNTS, (fact) => fact.val > 0);
  for (const to of counts.sort((a, b) => newestFirst(b.filed, a.filed))) {
    const key = `${to.concept}${to.start}${to.end}`;
    const from = latest.get(key);
    if (from && from.filed < to.filed && !near(to.val, from.val, 0.04)) found.push({ from, to });
    latest.set(key, to);
  }
  return found;
}

/** Earnings per share move the other way in a split. They stay put when a mis-scaled count is corrected. */
function earningsAgree(facts: Facts, from: Fact, to: Fact): boolean {
  const [before, after] = [facts.alongside(from, EARNINGS), facts.alongside(to, EARNINGS)];
  if (!before || !after || before.val === after.val) return false;
  const ratio = to.val / from.val;
  const centsOfRounding = 0.005 * (1 + 1 / ratio);
  return Math.abs(before.val / ratio - after.val) <= centsOfRounding + Math.abs(after.val) * 0.03;
}

/** The simple ratio, such as 10, 3/2 or 1/8, that a measured one stands for. */
function simpleRatio(measured: number): number | undefined {
  const larger = Math.max(measured, 1 / measured);
  const parts = larger < 2.75 ? [1, 2, 3, 4, 10, 20] : [1];
  const simple = parts
    .map((part) => Math.round(larger * part) / part)
    .find((each) => near(each, larger, 0.004));
  return simple && (measured > 1 ? simple : 1 / simple);
}

/**
 * The ratio that filers declare has several dates for one split, or is absent. But each filing repeats
 * last year's share count, so the first to give it in new shares shows both the ratio and the moment.
 */
export function findSplits(facts: Facts): Split[] {
  const splits: Split[] = [];
  for (const { from, to } of jumps(facts)) {
    const known = splits.filter(({ since }) => since > from.filed);
    const measured = known.reduce((left, split) => left / split.ratio, to.val / from.val);
    if (near(measured, 1, 0.04) || !earningsAgree(facts, from, to)) continue;
    const simple = simpleRatio(measured);
    splits.push({ since: to.filed, ratio: simple ?? measured, certain: simple !== undefined });
  }
  for (const { val, end } of facts.where(SPLIT_RATIO, (fact) => fact.val > 0)) {
    const seen = splits.some(
      ({ ratio, since }) =>
        (near(ratio, val, 0.01) || near(1 / ratio, val, 0.01)) && Math.abs(daysBetween(since, end)) < 550,
    );
    if (!seen) splits.push({ since: end, ratio: val, certain: false });
  }
  return splits;
}

function describe(ratio: number): string {
  const short = (value: number): number => Number(value.toFixed(2));
  return ratio >= 1 ? `${short(ratio)}-for-1` : `1-for-${short(1 / ratio)}`;
}

/** Restates a share count, or an amount per share, in today's shares. */
export function adjustForSplits(figure: Figure, kind: "shares" | "per_share", splits: Split[]): Figure {
  const filed = figure.facts[0]?.filed ?? "";
  const later = splits.filter(({ since }) => since > filed);
  const certain = later.filter((split) => split.certain);
  let adjusted = figure;
  if (certain.length > 0) {
    const factor = certain.reduce((product, { ratio }) => product.times(ratio), new Decimal(1));
    const [sign, value] =
      kind === "shares" ? ["×", figure.value.times(factor)] : ["/", figure.value.div(factor)];
    const arithmetic = `${term(figure)} ${sign} ${factor.toSignificantDigits(10).toFixed()}`;
    const rounded = value.toDecimalPlaces(kind === "shares" ? 0 : 6);
    adjusted = withNote(
      derive(`as reported ${sign} split ratio`, arithmetic, rounded, [figure]),
      `adjusted for a later stock split (${certain.map(({ ratio }) => describe(ratio)).join(", ")})`,
    );
  }
  const doubts = later
    .filter((split) => !split.certain)
    .map(
      ({ ratio, since }) =>
        `not adjusted for a stock split or share exchange (about ${describe(ratio)}, reported ${since})`,
    );
  return withNote(adjusted, ...doubts);
}
