import { groupBy } from "../../core/maps.ts";
import { atTime, differences } from "./candidates.ts";
import type { Claim } from "./claims.ts";
import type { Evidence } from "./evidence.ts";
import { isKnownLine } from "./glossary.ts";
import { agrees, MOST_SERIES } from "./operands.ts";
import { calculate, type Facts, type Series, subjectOf, total, valueOf } from "./series.ts";
import { isMultiple } from "./wording.ts";

/** Arithmetic that a sentence does not spell out. A figure that fits it is never counted as matched. */

const MOST = { neighbours: 4, terms: 8, parts: 8 };
const COUNTS = ["two", "three", "four", "five", "six"];
const SOME_PARTS = new RegExp(
  `\\b(${COUNTS.join("|")}) (?:\\S+ ){0,2}(?:segments|regions|divisions|categories|businesses|markets|lines|units)\\b|\\bother (two|three)\\b`,
  "i",
);

/** A figure of one or two digits would be found in any arithmetic. */
export const isPrecise = ({ figure }: Claim): boolean => figure.size / figure.coarseStep >= 20;

export function between(claim: Claim, a: Evidence, b: Evidence): Evidence[] {
  const ratios = calculate(a, claim.figure.kind === "percent" ? "%" : "/", b);
  const isShare = claim.figure.kind === "percent" && claim.form === "level" && a.kind !== "percent";
  if (a === b) return [];
  return isShare ? ratios : [...calculate(a, "+", b), ...ratios, ...differences(claim, a, b, true)];
}

const neighboursOf = ({ place }: Claim): Evidence[] =>
  place.recent.flatMap(({ matched }) => matched ?? []).slice(-MOST.neighbours);

/** Arithmetic on the figures just before a precise one, and on numbers that someone gave. */
export function fromNeighbours(claim: Claim, said: Evidence[] = []): Evidence[] {
  const near = neighboursOf(claim);
  const alike = near.filter(({ kind }) => (kind === "percent") === (claim.figure.kind === "percent"));
  const pairs = near.flatMap((a) =>
    [...near, ...said.slice(-MOST_SERIES)].flatMap((b) => between(claim, a, b)),
  );
  // "$2B plus $3B, less $4B".
  const nets = total(alike.slice(-3, -1)).flatMap((sum) =>
    alike.slice(-1).flatMap((last) => calculate(sum, "−", last)),
  );
  return isPrecise(claim)
    ? [...pairs, ...nets, ...alike.flatMap((_, index) => total(alike.slice(index)))]
    : [];
}

/** The levels that the names near a figure stand for, the nearest first. */
function levelsNamed(facts: Facts, claim: Claim): Evidence[] {
  const { place } = claim;
  const spans = [place.passage, ...place.passage.headings, ...place.near(1).slice(1)];
  const [wholes, named] = [place.ids("whole", spans), place.ids("line", spans)];
  const lines = [...new Set([...claim.lines, ...wholes, ...named])].filter(isKnownLine);
  const subjects = [
    ...claim.subjects,
    ...place.ids("subject"),
    ...place.ids("whole").filter((id) => !isKnownLine(id)),
  ];
  const segments = [...claim.segments, ...place.ids("segment")];
  return (lines.length > 0 ? lines : ["revenue"])
    .flatMap(facts.ofLine)
    .filter(
      ([first]) =>
        !first.change && agrees(subjects, subjectOf(first)) && segments.includes(first.segment ?? ""),
    )
    .slice(0, MOST_SERIES)
    .flatMap((series) =>
      atTime(claim, series)
        .filter(({ when }) => !when.isTotal)
        .slice(0, 2),
    )
    .slice(0, MOST.terms);
}

/** Arithmetic on what is named near a figure, as in "gross profit less research and overheads". */
export function fromNames(facts: Facts, claim: Claim): Evidence[] {
  if (!isPrecise(claim)) return [];
  const terms = [...new Set([...neighboursOf(claim), ...levelsNamed(facts, claim)])];
  facts.spend(3 * terms.length ** 2);
  const pairs = terms.flatMap((a) => terms.flatMap((b) => between(claim, a, b)));
  const [largest, ...rest] = terms
    .filter(({ kind }) => kind !== "percent")
    .sort((a, b) => valueOf(b) - valueOf(a));
  const remainders = rest.flatMap((a, at) => rest.slice(at + 1).flatMap((b) => total([a, b])));
  return [
    ...pairs,
    ...(largest && !isMultiple(claim.figure)
      ? remainders.flatMap((each) => calculate(largest, "−", each))
      : []),
  ];
}

function choices<Item>(items: Item[], count: number): Item[][] {
  if (count === 0) return [[]];
  return items.flatMap((item, at) => choices(items.slice(at + 1), count - 1).map((rest) => [item, ...rest]));
}

/** The sums that "the three Asian segments" or "the other two" may be, and their shares of the company. */
export function fromSomeParts(facts: Facts, claim: Claim): Evidence[] {
  const [, segments, companies] = SOME_PARTS.exec(claim.place.context) ?? [];
  const count = COUNTS.indexOf((segments ?? companies ?? "").toLowerCase()) + 2;
  const lines = companies ? claim.place.ids("line", claim.place.near(2)) : ["revenue", "operating_income"];
  const isOwn = ([first]: Series): boolean =>
    !first.change && (!!companies || agrees(claim.subjects, subjectOf(first)));
  return (count < 2 ? [] : lines).flatMap((line) => {
    const levels = facts
      .ofLine(line)
      .filter(isOwn)
      .flatMap((series) => atTime(claim, series).slice(0, 1));
    const wholes = levels.filter(({ segment }) => !segment);
    const axes = groupBy(
      levels.filter(({ axis, operands }) => axis && !operands),
      ({ axis }) => axis,
    );
    return (companies ? [wholes] : [...axes.values()]).flatMap((parts) => {
      const sums = choices(parts.slice(0, MOST.parts), count).flatMap((some) => total(some));
      facts.spend(sums.length * count);
      return [
        ...sums,
        ...(companies ? [] : sums.flatMap((sum) => wholes.flatMap((whole) => calculate(sum, "%", whole)))),
      ];
    });
  });
}
