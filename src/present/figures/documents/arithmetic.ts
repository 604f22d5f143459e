import { groupBy } from "../../../core/maps.ts";
import { atTime, differences } from "../candidates.ts";
import type { Claim } from "../claims.ts";
import type { Evidence } from "../evidence.ts";
import { derived, type Series, shown, total, valueOf } from "../series.ts";
import { orderOf } from "../time.ts";
import { roundsTo } from "../value.ts";
import { SUM } from "../wording.ts";
import { between, isPrecise } from "../workings.ts";
import type { Entry } from "./entry.ts";
import type { Documents, Ranked } from "./index.ts";

/** How many of each go into the arithmetic. */
const MOST = { named: 4, covered: 5, totals: 3, periods: 4, neighbours: 4, ahead: 2, ratios: 3 };
/** How many rows may be added up. */
const RUNS = [2, 3, 4];
/** An entry with this share of its name in the answer is tried too, whatever its score. */
const WELL_COVERED = 0.7;

/** Tables print what is paid or taken off in brackets, and people speak of its size. */
export function sizesOf(series: Series): Series {
  const isOutflow = !series[0].change && series.every((each) => valueOf(each) <= 0);
  return series.map((each) =>
    isOutflow ? { ...each, match: { ...each.match, value: -valueOf(each) } } : each,
  ) as Series;
}

/** Of a row's readings, those with no scale count only if it has no other. */
const levelsOf = (entries: Entry[]): Series[] =>
  [...new Set(entries)].flatMap(({ series }) => {
    const levels = series.filter(([first]) => !first.change).map(sizesOf);
    const isScaled = levels.some(([{ scale = 1 }]) => scale > 1);
    return levels.filter(([{ scale, kind }]) => !isScaled || scale !== 1 || kind === "percent");
  });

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
    a.when.span === b.when.span ? a !== b && claim.form !== "level" && orderOf(a) >= orderOf(b) : true;
  return values.flatMap((a) => values.flatMap((b) => (isStep(a, b) ? differences(claim, a, b, false) : [])));
}

/** The sums of entries that follow one another in a table or paragraph. */
function runsOf(claim: Claim, entries: Entry[]): Evidence[] {
  const values = levelsOf(entries).flatMap((series) => atTime(claim, series));
  const columns = groupBy(values, ({ kind, scale, when }) =>
    [kind === "percent", scale, when.order, when.span].join(),
  );
  return [...columns.values()].flatMap((column) =>
    column.flatMap((_, from) => RUNS.flatMap((length) => total(column.slice(from, from + length)))),
  );
}

/** The documents' numbers that the next figures of a sentence give, as the whole does in "20% of its $5B of assets". */
function valuesAhead(claim: Claim, ranked: Ranked[]): Evidence[] {
  const { sentence, before } = claim.place;
  const ahead = sentence.slice(before.length + 1).filter(({ figure }) => figure && figure.kind !== "percent");
  return ahead.slice(0, MOST.ahead).flatMap((phrase) => {
    const isHit = roundsTo({ ...claim, phrase, figure: phrase.figure ?? claim.figure });
    const entries = ranked.filter(({ series }) => series.some((each) => each.some(isHit)));
    return levelsOf(entries).flat().find(isHit) ?? [];
  });
}

/** Arithmetic on the figures nearby and on the entries that are named best, in groups from the likeliest down. */
export function workingsOf(documents: Documents, claim: Claim, ranked: Ranked[]): Evidence[][] {
  const { recent, words } = claim.place;
  const before = documents.foundIn(recent);
  const near = [
    ...recent.flatMap(({ matched }) => matched ?? []),
    ...before.map(({ evidence }) => evidence),
  ].slice(-MOST.neighbours);
  const pairs = (some: Evidence[], others: Evidence[], fits = isOfTime): Evidence[] =>
    some.flatMap((a) => others.flatMap((b) => (isOfScale(a, b) && fits(a, b) ? between(claim, a, b) : [])));
  const valuesOf = (some: Series[]): Evidence[] => some.flatMap((each) => atTime(claim, each).slice(0, 2));
  const named = [
    ...valuesOf(levelsOf(ranked.slice(0, MOST.ratios))),
    ...valuesAhead(claim, ranked),
    ...near.slice(-1),
  ];
  const ratios = pairs(named, named).filter(({ change, kind }) => !change && /percent|count/.test(kind));
  if (!isPrecise(claim)) return [pairs(near.slice(-2), near.slice(-2), atAnyTime), ratios];

  const best = [
    ...before.map(({ entry }) => entry),
    ...ranked.filter(({ score }) => score > 0).slice(0, MOST.named),
  ];
  const series = levelsOf(operandsAmong(ranked, best));
  const blocks = SUM.test(words) ? new Set(best.map(({ block }) => block)) : [];
  const [first, all] = [valuesOf(levelsOf(best.slice(0, 2))), valuesOf(series)];
  const sums = near.flatMap((a, at) => [...total(near.slice(at)), ...near.flatMap((b) => productOf(a, b))]);
  return [
    [...pairs(near, near, atAnyTime), ...sums],
    ratios,
    series.flatMap((each) => stepsIn(claim, each)),
    ...[...blocks].map((block) => runsOf(claim, documents.entriesIn(block))),
    levelsOf(best).flatMap((each) => (claim.form === "change" ? [] : total(each.slice(0, MOST.periods)))),
    pairs(first, all),
    pairs(all, all),
  ];
}
