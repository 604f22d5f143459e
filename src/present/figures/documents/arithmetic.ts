import { atTime, differences } from "../candidates.ts";
import type { Claim } from "../claims.ts";
import type { Evidence } from "../evidence.ts";
import { derived, type Series, shown, total, valueOf } from "../series.ts";
import { between, isPrecise } from "../workings.ts";
import type { Entry } from "./entry.ts";
import type { Documents, Ranked } from "./index.ts";

/** How many of each go into the arithmetic. */
const MOST = { named: 4, covered: 5, totals: 3, periods: 4, neighbours: 4 };
/** An entry with this share of its name in the answer is tried too, whatever its score. */
const WELL_COVERED = 0.7;

/** Tables print what is paid or taken off in brackets, and people speak of its size. */
export function sizesOf(series: Series): Series {
  const isOutflow = !series[0].change && series.every((each) => valueOf(each) <= 0);
  return series.map((each) =>
    isOutflow ? { ...each, match: { ...each.match, value: -valueOf(each) } } : each,
  ) as Series;
}

const levelsOf = (entries: Entry[]): Series[] =>
  [...new Set(entries.flatMap(({ series }) => series))].filter(([first]) => !first.change).map(sizesOf);

const productOf = (a: Evidence, b: Evidence): Evidence[] =>
  derived([a, b], `${shown(a)} × ${shown(b)}`, (valueOf(a) * valueOf(b)) / (b.kind === "percent" ? 100 : 1), {
    kind: "any",
  });

const isOfScale = (a: Evidence, b: Evidence): boolean => a.scale === b.scale || !a.scale || !b.scale;
const isOfTime = (a: Evidence, b: Evidence): boolean =>
  a.when.order === b.when.order || !a.when.order || !b.when.order;
const atAnyTime = (): boolean => true;

/** The entries that arithmetic may draw on: the best named, those whose names are nearly whole, and their tables' totals. */
function operandsAmong(ranked: Ranked[], best: Entry[]): Entry[] {
  const blocks = best.slice(0, MOST.totals).map(({ block }) => block);
  const totals = ranked.filter(
    ({ label, block }) => /^(?:total|consolidated)/i.test(label) && blocks.includes(block),
  );
  const covered = ranked.filter(({ coverage }) => coverage > WELL_COVERED);
  return [...best, ...covered.slice(0, MOST.covered), ...totals.slice(0, MOST.totals)];
}

/** The differences within a series. Only one of two lengths is a level, as a quarter is the year so far less another. */
function stepsIn(claim: Claim, series: Series): Evidence[] {
  const values = series.slice(0, MOST.periods);
  const isStep = (a: Evidence, b: Evidence): boolean =>
    a !== b && (claim.form !== "level" || a.when.span !== b.when.span);
  return values.flatMap((a) => values.flatMap((b) => (isStep(a, b) ? differences(claim, a, b, false) : [])));
}

/** Arithmetic on the figures just before and on the entries that are named best, in groups from the likeliest down. */
export function workingsOf(documents: Documents, claim: Claim, ranked: Ranked[]): Evidence[][] {
  const { recent } = claim.place;
  const before = documents.foundIn(recent);
  const near = [
    ...recent.flatMap(({ matched }) => matched ?? []),
    ...before.map(({ evidence }) => evidence),
  ].slice(-MOST.neighbours);
  const pairs = (some: Evidence[], others: Evidence[], fits = isOfTime): Evidence[] =>
    some.flatMap((a) => others.flatMap((b) => (isOfScale(a, b) && fits(a, b) ? between(claim, a, b) : [])));
  if (!isPrecise(claim)) return [pairs(near.slice(-2), near.slice(-2), atAnyTime)];

  const best = [
    ...before.map(({ entry }) => entry),
    ...ranked.filter(({ score }) => score > 0).slice(0, MOST.named),
  ];
  const series = levelsOf(operandsAmong(ranked, best));
  const valuesOf = (some: Series[]): Evidence[] => some.flatMap((each) => atTime(claim, each).slice(0, 2));
  const [first, all] = [valuesOf(levelsOf(best.slice(0, 2))), valuesOf(series)];
  const sums = near.flatMap((a, at) => [...total(near.slice(at)), ...near.flatMap((b) => productOf(a, b))]);
  return [
    [...pairs(near, near, atAnyTime), ...sums],
    series.flatMap((each) => stepsIn(claim, each)),
    levelsOf(best).flatMap((each) => (claim.form === "change" ? [] : total(each.slice(0, MOST.periods)))),
    pairs(first, all),
    [...pairs(near, all), ...pairs(all, near)],
    pairs(all, all),
  ];
}
