import { type Claim, ClaimReader } from "./claims.ts";
import { gaps } from "./arithmetic.ts";
import { Deriver } from "./derive.ts";
import type { Evidence } from "./evidence.ts";
import { agrees, Facts, type Fault, subjectOf } from "./facts.ts";
import { MARGINS } from "./glossary.ts";
import type { Names } from "./names.ts";
import type { Period } from "./periods.ts";
import { scan } from "./scan.ts";
import { pointsElsewhere, Timing } from "./timing.ts";
import { isComparable, roundsTo, signAgrees } from "./value.ts";
import { isAttributed, ownPartOf } from "./wording.ts";

/** The evidence that a figure is, or with `faults` the evidence that it was mistaken for. */
export interface Verdict {
  evidence?: Evidence | undefined;
  faults: Fault[];
  /** All else agrees, but the answer does not establish which period it means. */
  isUndated?: boolean;
}

/** How much text around a number in prose is read for its names. */
const PROSE = { before: 1500, after: 300, mostHits: 20 };

export const passes = (verdict?: Verdict): Evidence | undefined =>
  verdict?.faults.length === 0 ? verdict.evidence : undefined;

const overlap = (a: string[], b: string[]): boolean =>
  a.length === 0 || b.length === 0 || a.some((each) => b.includes(each));

/** Holds claims against the evidence. */
export class Judge {
  readonly #evidence: Evidence[];
  readonly #facts: Facts;
  readonly #names: Names;

  constructor(evidence: Evidence[], names: Names, asked: Period[]) {
    this.#evidence = evidence;
    this.#facts = new Facts(evidence, asked);
    this.#names = names;
  }

  /** The figures of one sentence, which explain each other: "$5B, up 25% from $4B". */
  sentence(claims: Claim[]): Verdict[] {
    const verdicts = new Map<Claim, Verdict>();
    const isMain = ({ isReference, isChange }: Claim): boolean => !isReference && !isChange;
    const nearest = (
      claim: Claim,
      accept: (other: Claim) => boolean,
      forwards: boolean,
    ): Evidence | undefined => {
      const at = claims.indexOf(claim);
      const [before, after] = [claims.slice(0, at).reverse(), claims.slice(at + 1)];
      const isAlike = (other: Claim): boolean =>
        accept(other) &&
        (claim.isChange || (other.figure.kind === "percent") === (claim.figure.kind === "percent"));
      const found = (forwards ? [...after.slice(0, 1), ...before] : [...before, ...after]).find(isAlike);
      return found && passes(verdicts.get(found));
    };
    const anchorOf = (claim: Claim): Evidence | undefined =>
      isMain(claim) ? undefined : nearest(claim, isMain, /^[^,;]*\bto\s*$/.test(claim.tail));
    for (const claim of [
      ...claims.filter(isMain),
      ...claims.filter((each) => !isMain(each) && !each.isChange),
      ...claims.filter((each) => each.isChange),
    ])
      verdicts.set(claim, this.#dated(claim, anchorOf(claim), [...verdicts.values()]));

    return claims.map((claim) => {
      const verdict = verdicts.get(claim) ?? { faults: [] };
      const evidence = passes(verdict);
      const reference = claims
        .filter(({ isReference }) => isReference)
        // "From" a later value is no less a wrong direction for having failed itself.
        .flatMap(
          (each) =>
            (each.periods.length === 0 ? verdicts.get(each)?.evidence : passes(verdicts.get(each))) ?? [],
        )
        .find(
          (each) =>
            evidence &&
            each.line === evidence.line &&
            this.#facts.seriesOf(each) === this.#facts.seriesOf(evidence),
        );
      return !evidence || this.#facts.directionAgrees(claim, evidence, anchorOf(claim), reference)
        ? verdict
        : { evidence, faults: ["direction"] };
    });
  }

  #dated(claim: Claim, anchor: Evidence | undefined, others: Verdict[]): Verdict {
    const timing = new Timing(this.#facts, claim, anchor);
    const verdict = this.#judge(
      claim,
      anchor,
      others.flatMap((each) => passes(each) ?? []),
      timing,
    );
    const evidence = passes(verdict);
    const leansOnUndated =
      claim.periods.every(({ relative }) => relative === "before") &&
      others.some((each) => each.isUndated && each.evidence === anchor);
    const isUndated = evidence
      ? evidence.match.from === "tool" && (leansOnUndated || !timing.isEstablished(evidence))
      : String(verdict.faults) === "period" && pointsElsewhere(claim);
    return { ...verdict, isUndated };
  }

  #judge(claim: Claim, anchor: Evidence | undefined, neighbours: Evidence[], timing: Timing): Verdict {
    const rounds = roundsTo(claim);
    const hits = this.#evidence.filter(rounds);
    const signed = (evidence: Evidence, faults: Fault[] = []): Verdict => ({
      evidence,
      faults: signAgrees(claim, evidence) ? faults : [...faults, "sign"],
    });
    const isNamed = ({ line }: Evidence): boolean => line !== undefined;
    // A reported growth is on the year before, and so not one that is said to be since another time.
    const isOtherBase = (each: Evidence): boolean =>
      each.change === "yearly" &&
      each.line !== "price" &&
      (/sequential|q\/?o?q\b|quarter.o(?:ver|n).quarter/i.test(claim.lead + ownPartOf(claim.tail)) ||
        (claim.isChange && claim.since?.months === 3));
    const named = hits
      .filter(isNamed)
      .map((each) =>
        signed(each, [
          ...this.#facts.faultsOf(claim, each, anchor),
          ...(isOtherBase(each) ? ["period" as const] : []),
        ]),
      );
    const byFit = (a: Verdict, b: Verdict): number =>
      a.faults.length - b.faults.length || (b.evidence?.when.order ?? 0) - (a.evidence?.when.order ?? 0);
    const [best] = named.sort(byFit);
    const isDated = (each: Verdict): boolean =>
      each.evidence !== undefined && each.faults.length === 0 && timing.isEstablished(each.evidence);
    if (best && passes(best)) return named.find(isDated) ?? best;

    const derived = new Deriver(this.#facts, claim, anchor)
      .all()
      .filter(rounds)
      .map((each) => signed(each));
    // Where the results give this very line, a passing mention or a calculation cannot overrule them.
    const isGiven = claim.lines
      .flatMap((line) => [line, MARGINS[line] ?? ""])
      .flatMap((line) => this.#facts.ofLine(line))
      .some(
        (each) =>
          agrees(claim.subjects, subjectOf(each)) &&
          isComparable(claim, each) &&
          this.#facts.faultsOf(claim, each, anchor).length === 0 &&
          (claim.periods.length > 0 || best?.faults.includes("line") !== false),
      );
    const loose = hits
      .filter((each) => !isNamed(each) && each.match.from === "tool")
      .slice(0, PROSE.mostHits)
      .map((each) => signed(each, this.#looseFaults(claim, each, isGiven, best)));
    // "Your gain" is no estimate where a result worked it out from the asker's own numbers.
    const isWorkedOut = claim.lines.some((line) => this.#facts.ofLine(line).some((each) => !subjectOf(each)));
    const isEstimate = isAttributed(
      isWorkedOut
        ? claim.sentence.replace(/\byour?\b(?! (?:said|gave|mention|quot|figure|number))/gi, "")
        : claim.sentence,
    );
    const said = hits
      .filter((each) => each.match.from === "user" && (!isGiven || isEstimate))
      .map((evidence) => ({ evidence, faults: [] }));
    const beats =
      claim.isChange || /\b(?:beat|miss|headroom|cushion|short)/i.test(claim.sentence)
        ? this.#gapsToSaid(claim, neighbours)
            .filter(rounds)
            .map((evidence) => ({ evidence, faults: [] }))
        : [];
    const all = [...derived, ...loose, ...said, ...beats];
    return (
      derived.find(isDated) ??
      all.find(passes) ??
      [...derived, ...named, ...loose].sort((a, b) => a.faults.length - b.faults.length)[0] ?? { faults: [] }
    );
  }

  /** How far a result is from a number that someone gave, such as an estimate. */
  #gapsToSaid(claim: Claim, neighbours: Evidence[]): Evidence[] {
    if (!isAttributed(claim.sentence)) return [];
    const own = neighbours.filter(({ match }) => match.from === "tool");
    const said = this.#evidence.filter(({ match }) => match.from === "user");
    return own.flatMap((a) => said.flatMap((b) => gaps(claim, a, b)));
  }

  #looseFaults(claim: Claim, evidence: Evidence, isGiven: boolean, named?: Verdict): Fault[] {
    const { operands, prose } = evidence;
    const subjects = operands
      ? operands.flatMap((each) => subjectOf(each) ?? [])
      : evidence.subjects.slice(0, 1);
    if (!overlap(claim.subjects, subjects)) return ["subject"];
    if (!prose) return isGiven && !claim.isChange && !isAttributed(claim.sentence) ? ["line"] : [];
    if (isGiven && named?.evidence && agrees(claim.subjects, subjectOf(named.evidence))) return named.faults;

    const from = Math.max(0, prose.start - PROSE.before);
    const text = prose.text.slice(from, prose.start + PROSE.after);
    const figures = scan(text).filter(({ isFigure, start }) => isFigure || start === prose.start - from);
    const figure = figures.find(({ start }) => start === prose.start - from);
    if (!figure) return [];
    const source = new ClaimReader(text, figures, this.#names).claimOf(figure);
    const isSamePeriod =
      claim.periods.every(({ year }) => !year) ||
      source.periods.every(({ year }) => !year) ||
      claim.periods.some((a) =>
        source.periods.some(
          (b) => a.year === b.year && (!a.quarter || !b.quarter || a.quarter === b.quarter),
        ),
      );
    const [way, sourceWay] = [claim.sign || claim.direction, source.sign || source.direction];
    const checks: [Fault, boolean][] = [
      ["subject", subjects.length > 0 || overlap(claim.subjects, source.subjects)],
      ["segment", overlap(claim.segments, source.segments)],
      ["line", overlap(claim.lines, source.lines)],
      [
        "period",
        isSamePeriod &&
          !(
            source.isReference &&
            source.periods.length === 0 &&
            !claim.isReference &&
            claim.periods.some(({ year }) => year && source.topic.some((each) => each.year === year))
          ),
      ],
      ["direction", way * sourceWay >= 0],
    ];
    return checks.flatMap(([fault, isRight]) => (isRight ? [] : [fault]));
  }
}
