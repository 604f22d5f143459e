import { atTime, candidatesFor, differences } from "./candidates.ts";
import { isCertain } from "./certainty.ts";
import { type Claim, claimOf, otherReadings } from "./claims.ts";
import { doubtfulReadings } from "./doubts.ts";
import type { Evidence } from "./evidence.ts";
import { linesMeant } from "./lines.ts";
import type { Names } from "./names.ts";
import { agrees, MOST_SERIES } from "./operands.ts";
import { Outline } from "./place.ts";
import { scan } from "./scan.ts";
import { calculate, type Facts, subjectOf, total } from "./series.ts";
import { directionAgrees, signAgrees } from "./signs.ts";
import { isComparable, roundsTo } from "./value.ts";
import { isAttributed, isRestated, isWhatIf, signOf } from "./wording.ts";

/** What can be wrong with a number that is in the results. */
export type Fault = "subject" | "segment" | "line" | "period" | "sign" | "direction";

/** The evidence that a figure is, or with `faults` the evidence that it was mistaken for. A guess is one of several readings. */
type Verdict = { evidence: Evidence; faults: Fault[]; isGuess?: boolean };

/** How much text around a number in prose is read for its names. */
const PROSE = { before: 600, after: 200 };
const MOST = { named: 6, unnamed: 20, neighbours: 4, alike: 10, chance: 0.1 };
/** "Your gain" is no estimate where a result worked it out from the asker's own numbers. */
const YOURS = /\byour?\b(?! (?:said|gave|mention|quot|figure|number))/gi;

const passes = ({ faults }: Verdict): boolean => faults.length === 0;
const byFaults = (a: Verdict, b: Verdict): number => a.faults.length - b.faults.length;
const overlap = (a: string[], b: string[] = []): boolean =>
  b.length === 0 || b.some((each) => agrees(a, each));
/** A figure of one or two digits would be found in any arithmetic. */
const isPrecise = ({ figure }: Claim): boolean => figure.size / figure.coarseStep >= 20;
const keyOf = ({ subjects, segment, line, change, kind, when, operands }: Evidence): string =>
  [subjects[0], segment, line, change, kind === "percent", when.order, when.span, operands?.[1]?.line].join();
const isTaken = ({ place }: Claim, evidence: Evidence): boolean =>
  place.recent.some(({ claimed }) => claimed?.has(keyOf(evidence)));

function verdict(evidence: Evidence, checks: Partial<Record<Fault, boolean>> = {}): Verdict {
  return { evidence, faults: (Object.keys(checks) as Fault[]).filter((fault) => !checks[fault]) };
}

/** Of the values that a claim could be, those that round to it, the simplest first. */
function matching(facts: Facts, claim: Claim, candidates: Evidence[]): Verdict[] {
  // Among many values of about the same size, some would round to any figure.
  const { size, step } = claim.figure;
  const alike = new Set(
    candidates.map(({ match }) => Math.abs(match.value)).filter((each) => Math.abs(each - size) < size / 4),
  );
  const isChance = alike.size > MOST.alike && (alike.size * step) / (size / 2) > MOST.chance;
  const found = candidates
    .filter(({ operands }) => !isChance || !operands)
    .filter(roundsTo(claim))
    .sort((a, b) => Number(!!a.operands) - Number(!!b.operands));
  return found.map((each) => {
    const sign = signAgrees(claim, each);
    return verdict(each, { sign, direction: !sign || directionAgrees(claim, each, facts.seriesOf(each)[0]) });
  });
}

/** A reading that gives nothing, or what an earlier figure was said to be, may have carried over the wrong name. */
function reread(facts: Facts, claim: Claim, expected: Evidence[], hits: Evidence[]): Verdict[] {
  const isRepeat = expected.some((each) => isTaken(claim, each)) || isWhatIf(claim.phrase.lead);
  if (!isPrecise(claim) || (expected.length > 0 && !isRepeat)) return [];
  return otherReadings(claim)
    .flatMap((other) => matching(facts, other, candidatesFor(facts, other, hits)))
    .filter(({ evidence }) => !isTaken(claim, evidence) && (isRepeat || evidence.operands));
}

/** What a figure is if an unsure reading was wrong. It cannot be what an earlier figure was said to be. */
function doubted(facts: Facts, claim: Claim, expected: Evidence[], hits: Evidence[]): Verdict | undefined {
  const found = doubtfulReadings(facts, claim, expected.length === 0)
    // These must leave work over for the figures to come.
    .flatMap((other) => (facts.isHalfSpent ? [] : matching(facts, other, candidatesFor(facts, other, hits))))
    .filter(({ evidence }) => evidence.change !== "gap" && !isTaken(claim, evidence));
  const worked = hits.some(({ line }) => line) ? [] : matching(facts, claim, fromNeighbours(claim, []));
  const { evidence } = [...found, ...worked].find(passes) ?? {};
  return evidence && verdict({ ...evidence, match: { ...evidence.match, from: "unsure" } });
}

/** Arithmetic on the figures just before a precise one, and on numbers that someone gave. */
function fromNeighbours(claim: Claim, said: Evidence[]): Evidence[] {
  const near = claim.place.recent.flatMap(({ matched }) => matched ?? []).slice(-MOST.neighbours);
  const alike = near.filter(({ kind }) => (kind === "percent") === (claim.figure.kind === "percent"));
  const between = (a: Evidence, b: Evidence): Evidence[] =>
    a === b ? [] : [...calculate(a, "+", b), ...calculate(a, "%", b), ...differences(claim, a, b, true)];
  const pairs = near.flatMap((a) => [...near, ...said.slice(-MOST_SERIES)].flatMap((b) => between(a, b)));
  return isPrecise(claim) ? [...pairs, ...alike.flatMap((_, index) => total(alike.slice(index)))] : [];
}

/** In which respects the reported values that are nearest to a claim are not what it says. */
function misnamed(facts: Facts, claim: Claim, hits: Evidence[]): Verdict[] {
  const lines = claim.lines.length > 0 ? linesMeant(claim) : [];
  const byName = hits.map((each) =>
    verdict(each, {
      subject: agrees(claim.subjects, subjectOf(each)),
      segment: agrees(claim.segments, each.segment ?? ""),
      line: agrees(lines, each.line),
    }),
  );
  facts.spend(hits.length / 10);
  return byName
    .sort(byFaults)
    .slice(0, MOST.named)
    .map(({ evidence, faults }) => {
      const period = atTime(claim, facts.reportedWith(evidence)).some(
        (each) => keyOf(each) === keyOf(evidence),
      );
      const all = [...faults, ...verdict(evidence, { period, sign: signAgrees(claim, evidence) }).faults];
      // If all its names agree, it is a level that was given as a change, or the reverse.
      return { evidence, faults: all.length > 0 ? all : ["line"] };
    });
}

/** What a comparison gives without a period of its own is of the year before. */
function yearsOf({ place, phrase }: Claim): string[] {
  const shift = Number(
    phrase.role === "comparison" && !phrase.shape.includes("¤") && !isRestated(place.words),
  );
  return place.find("period")?.periods.flatMap(({ year }) => (year ? String(year - shift) : [])) ?? [];
}

/** A number in a document is read as the answer's are, and the two readings must agree. */
function inProse(facts: Facts, names: Names, claim: Claim, evidence: Evidence): Verdict {
  const { text: whole = "", start: at = 0 } = evidence.prose ?? {};
  const from = Math.max(0, at - PROSE.before);
  const text = whole.slice(from, at + PROSE.after);
  facts.spend(text.length / 2);
  const figures = scan(text).filter(({ isFigure, start }) => isFigure || start === at - from);
  const figure = figures.find(({ start }) => start === at - from);
  const place = figure && new Outline(text, figures, names).placeOf(figure);
  const source = place && claimOf(place, figure);
  return verdict(evidence, {
    subject: overlap(claim.subjects, subjectOf(evidence) ? evidence.subjects : source?.subjects),
    segment: overlap(claim.segments, source?.segments),
    line: overlap(claim.lines, source?.lines),
    period: overlap(yearsOf(claim), source && yearsOf(source)),
    sign: signAgrees(claim, evidence),
    direction: (claim.figure.sign || signOf(claim.way)) * signOf(source?.way ?? "") >= 0,
  });
}

/** Holds a claim against the evidence. Undefined if nothing gives its number. */
export function judge(facts: Facts, names: Names, claim: Claim): Verdict | undefined {
  const { place, phrase, form } = claim;
  const hits = facts.all.filter(roundsTo(claim));
  const expected = candidatesFor(facts, claim, hits).filter((each) => isComparable(claim, each));
  const asked = matching(facts, claim, expected);
  const isVague =
    place.find("line")?.members[0]?.isHint && new Set(expected.map(({ line }) => line)).size > 2;
  phrase.claimed = new Set((asked[0] ? [asked[0].evidence] : isVague ? [] : expected).map(keyOf));
  const right = asked.find(passes);
  if (right) return { ...right, isGuess: !isCertain(facts, claim, right.evidence, expected) };
  const other = reread(facts, claim, expected, hits).find(passes);
  if (other) return { ...other, isGuess: true };

  const named = hits.filter(({ line }) => line);
  const verdicts = [...asked, ...misnamed(facts, claim, named)];
  const isMistaken = verdicts.some(({ faults }) => faults.length < 2 || !faults.includes("period"));
  const isEstimate = isAttributed(expected.every(subjectOf) ? place.words : place.words.replace(YOURS, ""));
  // Where the results give the very thing that is named, nothing vaguer can overrule them.
  const isGiven = place.names("line") && expected.length > 0;
  for (const each of hits.filter(({ line }) => !line).slice(-MOST.unnamed)) {
    const subject = overlap(
      claim.subjects,
      (each.operands ?? [each]).flatMap((one) => subjectOf(one) ?? []),
    );
    const line = !isGiven || isEstimate || form !== "level";
    if (each.match.from === "user") verdicts.push(...(!isGiven || isEstimate ? [verdict(each)] : []));
    else if (!each.prose) verdicts.unshift(verdict(each, { subject, line, sign: signAgrees(claim, each) }));
    else if (!verdicts.some(passes) && !(named[0] && expected[0]))
      verdicts.unshift(inProse(facts, names, claim, each));
  }
  if (!isMistaken && (!isGiven || (isEstimate && form !== "level"))) {
    const said = facts.all.filter(({ match }) => isEstimate && match.from === "user");
    verdicts.push(
      ...fromNeighbours(claim, said)
        .filter(roundsTo(claim))
        .map((each) => ({ ...verdict(each), isGuess: true })),
    );
  }
  const [best] = verdicts.sort(byFaults);
  return best && passes(best) ? best : (doubted(facts, claim, expected, hits) ?? best);
}
