import { COMPOUND, derived, gaps, ratio, sameOwner, sameTime, shown, total, valueOf } from "./arithmetic.ts";
import type { Claim } from "./claims.ts";
import type { Evidence } from "./evidence.ts";
import { agrees, type Facts, subjectOf } from "./facts.ts";
import { FORMULAS, isRate } from "./glossary.ts";
import { fitsWhen, lengthIn, monthsBetween } from "./periods.ts";
import { ownPartOf } from "./wording.ts";

/** Only arithmetic that a sentence asks for is tried: among all sums and gaps, some would match any figure. */

const MOST_INPUTS = 60;
const SUM =
  /\b(?:combined|together|total\w*|sum|adds? up|added up|cumulative\w*|between them|plus|across|both|aggregate|year.to.date|ytd|over the (?:last |past )?\w+ (?:years|quarters))\b/i;
const MEAN = /\b(?:averag\w+|mean)\b/i;

/** The values that a claim's line could have, by arithmetic on the results. */
export class Deriver {
  readonly #facts: Facts;
  readonly #claim: Claim;
  readonly #anchor: Evidence | undefined;

  constructor(facts: Facts, claim: Claim, anchor?: Evidence) {
    this.#facts = facts;
    this.#claim = claim;
    this.#anchor = anchor;
  }

  all(): Evidence[] {
    const { lines, segments, isChange, figure, shareOf, sentence } = this.#claim;
    const own = lines.length > 0 ? lines : segments.some(Boolean) ? ["revenue"] : [];
    const levels = this.#levels(own).filter((each) => this.#isOwners(each));
    const current = levels
      .filter((each) => this.#facts.periodAgrees(this.#claim, each, this.#anchor))
      .slice(0, MOST_INPUTS);
    const isShare =
      shareOf.length > 0 ||
      (!isChange && /^\s*of\b/.test(this.#claim.tail)) ||
      /\b(?:share|mix)\b|% of/i.test(sentence);
    const isMultiple = /x|×|times/.test(figure.text) && !own.some(isRate);
    const isGrowth = figure.kind === "percent" && !own.some(isRate) && shareOf.length === 0;
    return [
      ...(isChange ? [] : current.filter(({ operands }) => operands)),
      ...(isChange || isGrowth || isMultiple
        ? current.flatMap((each) => this.#changes(each, levels, isGrowth))
        : []),
      ...((figure.kind === "percent" && !isChange && (isShare || segments.some(Boolean))) || isMultiple
        ? [...current, ...this.#sums(levels, current)].flatMap((each) => this.#shares(each))
        : []),
      ...(isChange ? [] : this.#sums(levels, current)),
    ];
  }

  #isOwners(each: Evidence): boolean {
    return agrees(this.#claim.subjects, subjectOf(each)) && agrees(this.#claim.segments, each.segment ?? "");
  }

  /** Some lines for every subject and period: as reported, and as they follow from other lines. */
  #levels(lines: string[]): Evidence[] {
    const reported = (line: string): Evidence[] =>
      this.#facts
        .ofLine(line)
        .filter(
          (each) =>
            !each.change &&
            (each.kind === "percent") === (isRate(line) && this.#claim.figure.kind === "percent"),
        );
    return lines.flatMap((line) => {
      const [top = "", operator, bottom = ""] = FORMULAS[line] ?? [];
      const [own, others] = [reported(line), reported(bottom)];
      const computed = reported(top)
        .slice(0, MOST_INPUTS)
        .flatMap((a) => {
          const isBeside = (each: Evidence): boolean => sameOwner(a, each) && sameTime(a, each);
          const b = own.some(isBeside) ? undefined : others.find(isBeside);
          const named = { line, match: { ...a.match, line: line.replaceAll("_", " ") } };
          if (!b) return [];
          return operator === "/"
            ? ratio(this.#claim, a, b, named)
            : derived([a, b], `${shown(a)} − ${shown(b)}`, valueOf(a) - Math.abs(valueOf(b)), named);
        });
      const growth =
        this.#claim.figure.isPoints && !isRate(line)
          ? this.#facts.ofLine(line).filter((each) => each.change && each.kind === "percent")
          : [];
      return [...own, ...computed, ...growth];
    });
  }

  #changes(now: Evidence, levels: Evidence[], isGrowth: boolean): Evidence[] {
    const claim = this.#claim;
    const { named, since, sentence, periods, lead, tail } = claim;
    const earlier = levels.filter(
      (each) =>
        sameOwner(each, now) &&
        each.line === now.line &&
        each.change === now.change &&
        each.when.span === now.when.span &&
        monthsBetween(each.when, now.when) > 0,
    );
    const isOf =
      (period = since) =>
      (each: Evidence): boolean =>
        period !== undefined && this.#facts.isOf(period, each, { ...claim, isReference: true }, now);
    const apart =
      (months: number) =>
      (each: Evidence): boolean =>
        monthsBetween(each.when, now.when) === months;
    const [length, unit] = lengthIn(sentence);
    const way = [ownPartOf(tail), lead, since ? "" : sentence]
      .map((text) =>
        /sequential|q\/?o?q|quarter.o(?:ver|n).quarter/i.test(text)
          ? 3
          : /y\/?o?y\b|year.o(?:ver|n).year|on the year/i.test(text)
            ? 12
            : 0,
      )
      .find(Boolean);
    const others = named.period.filter((period) => !periods.includes(period) || periods.length > 1);
    const bases = way
      ? earlier.filter(apart(way))
      : since
        ? earlier.filter(isOf())
        : length
          ? earlier.filter((each) => apart(length * unit)(each) || apart((length - 1) * unit)(each))
          : periods.length > 1 && others.length > 0
            ? earlier.filter((each) => others.some((period) => isOf(period)(each)))
            : earlier.filter(
                (each, index) =>
                  index === 0 ||
                  apart(12)(each) ||
                  ((COMPOUND.test(sentence) || /over the (?:period|same)/.test(sentence)) &&
                    index === earlier.length - 1) ||
                  others.some((period) => isOf(period)(each)),
              );

    // With no period named, a change is the latest.
    const isStale =
      periods.length === 0 &&
      !since &&
      !claim.isReference &&
      now.when.order !==
        (this.#anchor?.line === now.line ? this.#anchor : this.#facts.seriesOf(now)[0])?.when.order;
    const isBetween = claim.isChange || !isGrowth;
    const overTime = isStale || (isBetween && claim.rivals.length > 0 && !since) ? [] : bases;
    const isGap = /\b(?:gap|difference|spread|apart)\b/i.test(sentence);
    const rivals = !isBetween
      ? []
      : this.#levels([
          ...new Set([now.line ?? "", ...(isGap || claim.rivals.length > 0 ? named.line : [])]),
        ]).filter((each) => {
          const differences = [
            [subjectOf(each), subjectOf(now)],
            [each.segment, now.segment],
            [each.line, now.line],
          ].filter(([a, b]) => a !== b);
          const other = differences[0]?.[0] ?? "";
          const isNamed =
            claim.rivals.length > 0
              ? claim.rivals.includes(other)
              : isGap ||
                (claim.subjects.length > 1 && claim.subjects.includes(other)) ||
                (/\b(?:higher|lower|more|less|ahead|lead|larger|smaller)/.test(lead + tail) &&
                  [...named.subject, ...named.segment].includes(other));
          const isThen =
            each.when.span === now.when.span &&
            (Math.abs(monthsBetween(each.when, now.when)) <= 6 ||
              (each.when.fiscal.year === now.when.fiscal.year &&
                each.when.fiscal.quarter === now.when.fiscal.quarter) ||
              [each, now].every((one) => this.#facts.seriesOf(one)[0]?.when.order === one.when.order));
          return (
            differences.length === 1 &&
            isNamed &&
            each.change === now.change &&
            (isThen || each.when.order === undefined)
          );
        });
    return [...overTime, ...rivals.slice(0, MOST_INPUTS)].flatMap((base) => gaps(claim, now, base));
  }

  /** A line as a share of another, or a segment's as a share of the company's. */
  #shares(part: Evidence): Evidence[] {
    const { shareOf } = this.#claim;
    const rivals = this.#facts
      .ofLine(part.line ?? "")
      .filter(
        (each) =>
          subjectOf(each) !== subjectOf(part) &&
          shareOf.includes(subjectOf(each) ?? "") &&
          !each.change &&
          !each.segment &&
          each.when.span === part.when.span &&
          Math.abs(monthsBetween(each.when, part.when)) <= 6,
      );
    const wholes = [part.line ?? "", ...shareOf]
      .flatMap((line) => this.#facts.ofLine(line))
      .filter(
        (each) =>
          subjectOf(each) === subjectOf(part) &&
          sameTime(each, part) &&
          !each.change &&
          each.kind !== "percent" &&
          (shareOf.includes(each.line ?? "") && each.line !== part.line
            ? each.segment === part.segment
            : part.segment !== undefined && !each.segment && each.line === part.line),
      );
    // Without the company's own figure, the segments of one axis make it up.
    const parts = this.#facts
      .ofLine(part.line ?? "")
      .filter(
        (each) =>
          part.axis &&
          each.axis === part.axis &&
          subjectOf(each) === subjectOf(part) &&
          each.line === part.line &&
          !each.change &&
          sameTime(each, part),
      );
    return [...wholes, ...rivals, ...(wholes.length > 0 ? [] : total(parts))].flatMap((whole) =>
      part.kind === "percent" ? [] : ratio(this.#claim, part, whole),
    );
  }

  #sums(levels: Evidence[], current: Evidence[]): Evidence[] {
    const { sentence, named, periods, subjects, segments, lines } = this.#claim;
    const [isSum, isMean] = [SUM.test(sentence), MEAN.test(sentence)];
    const groups: Evidence[][] = [];
    for (const first of levels.slice(0, MOST_INPUTS)) {
      const series = levels.filter(
        (each) =>
          sameOwner(each, first) &&
          each.line === first.line &&
          each.when.span === first.when.span &&
          monthsBetween(each.when, first.when) >= 0,
      );
      const run = (length: number): Evidence[] =>
        series[length - 1] &&
        monthsBetween(series[length - 1]?.when ?? first.when, first.when) ===
          (length - 1) * (first.when.span === "quarter" ? 3 : 12)
          ? series.slice(0, length)
          : [];
      for (const period of first.when.span === "quarter" && first.kind !== "percent" ? periods : []) {
        const [from, to] = period.quarters ?? (period.span === "year" && period.year ? [1, 4] : [0, 0]);
        if (
          period.span === "ttm"
            ? fitsWhen(period, first.when, false)
            : to && fitsWhen({ ...period, quarter: to }, first.when, false)
        )
          groups.push(run(to ? to - from + 1 : 4));
      }
      if (!isSum && !isMean) continue;
      const [length] = lengthIn(sentence);
      const inNamed = series.filter((each) =>
        named.period.some((period) => !period.relative && fitsWhen(period, each.when, false)),
      );
      if (length > 1) groups.push(run(length));
      else
        groups.push(
          inNamed,
          named.period.length === 0
            ? series
            : series.slice(0, series.indexOf(inNamed.at(-1) ?? first) + 1).filter(() => inNamed[0] === first),
        );
    }
    const isListed =
      subjects.length > 1 ||
      segments.filter(Boolean).length > 1 ||
      (lines.length > 1 && named.line.length > 1);
    for (const first of isSum || isMean || (isListed && !/respectively|each|both/.test(sentence))
      ? current
      : []) {
      const then = this.#levels([...new Set([...lines, ...named.line, first.line ?? ""])]).filter(
        (each) =>
          each.when.span === first.when.span &&
          (sameTime(each, first) ||
            (subjectOf(each) !== subjectOf(first) &&
              (periods.length > 0
                ? this.#facts.periodAgrees(this.#claim, each)
                : this.#facts.seriesOf(each)[0] === each))),
      );
      groups.push(
        then.filter(
          (each) =>
            each.line === first.line &&
            each.segment === first.segment &&
            (named.subject.length < 2 || named.subject.includes(subjectOf(each) ?? "")),
        ),
        then.filter(
          (each) =>
            each.line === first.line &&
            subjectOf(each) === subjectOf(first) &&
            each.segment &&
            named.segment.includes(each.segment),
        ),
        then.filter((each) => sameOwner(each, first) && lines.includes(each.line ?? "")),
        then.filter((each) => sameOwner(each, first) && named.line.includes(each.line ?? "")),
      );
    }
    return groups.flatMap((group) => total(group, isMean));
  }
}
