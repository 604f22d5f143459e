import { atTime, candidatesFor } from "./candidates.ts";
import { isCertain } from "./certainty.ts";
import type { Claim } from "./claims.ts";
import type { Documents } from "./documents/index.ts";
import { judgeByDocuments } from "./documents/judge.ts";
import type { Evidence } from "./evidence.ts";
import { linesMeant } from "./lines.ts";
import { isAstray, matching } from "./matching.ts";
import { agrees } from "./operands.ts";
import { doubted, type Reading, reread } from "./rereading.ts";
import { type Facts, subjectOf, unsure, valueOf } from "./series.ts";
import { signAgrees } from "./signs.ts";
import { isComparable, roundsTo } from "./value.ts";
import { keyOf, passes, type Verdict, verdict } from "./verdict.ts";
import { isAttributed, isRestated } from "./wording.ts";
import { fromNeighbours } from "./workings.ts";

const MOST = { named: 6, unnamed: 20 };
/** Text rounds its numbers, so those that differ by less than this share may be one. */
const SAME = 0.002;
/** "Your gain" is no estimate where a result worked it out from the asker's own numbers. */
const YOURS = /\byour?\b(?! (?:said|gave|mention|quot|figure|number))/gi;

const byFaults = (a: Verdict, b: Verdict): number => a.faults.length - b.faults.length;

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

/** Text is read less surely than data. Where data gives what is named, text counts only if it surely gives something else. */
function isOverruled({ claim, expected }: Reading, { evidence }: Verdict, others: Verdict[]): boolean {
  if (expected.length === 0 || isRestated(claim.place.words)) return false;
  const isSame = ({ evidence: other }: Verdict): boolean =>
    Math.abs(Math.abs(valueOf(evidence) / valueOf(other)) - 1) < SAME;
  if (others.some(isSame)) return true;
  if (evidence.match.from !== "unsure") return false;
  const isMistaken = others.some(({ faults }) => faults.length < 2);
  return isMistaken || (!!evidence.operands && !isAstray(claim, expected));
}

/** What a figure may be that has no line: a number that someone gave, a calculator's result, or arithmetic on the figures before. */
function unnamed(facts: Facts, { claim, expected, hits }: Reading, isMistaken: boolean): Verdict[] {
  const { place, form } = claim;
  const isEstimate = isAttributed(expected.every(subjectOf) ? place.words : place.words.replace(YOURS, ""));
  // Where the results give the very thing that is named, nothing vaguer can overrule them.
  const isGiven = place.names("line") && expected.length > 0;
  const isSaid = ({ match }: Evidence): boolean => match.from === "user";
  const own = hits.filter((each) => !each.line && (!each.prose || isSaid(each))).slice(-MOST.unnamed);
  const calculated = own
    .filter((each) => !isSaid(each))
    .map((each) => {
      const subjects = (each.operands ?? [each]).flatMap((one) => subjectOf(one) ?? []);
      const subject = subjects.length === 0 || subjects.some((one) => agrees(claim.subjects, one));
      return verdict(each, {
        subject,
        line: !isGiven || isEstimate || form !== "level",
        sign: signAgrees(claim, each),
      });
    });
  const said = !isGiven || isEstimate ? own.filter(isSaid) : [];
  const mayFollow = !isMistaken && (!isGiven || (isEstimate && form !== "level"));
  const worked = mayFollow ? fromNeighbours(claim, isEstimate ? facts.all.filter(isSaid) : []) : [];
  return [
    ...calculated.reverse(),
    ...[...said, ...worked.filter(roundsTo(claim))].map((each) => ({ ...verdict(each), isGuess: true })),
  ];
}

/** Holds a claim against the evidence. Undefined if nothing gives its number. */
export function judge(facts: Facts, documents: () => Documents, claim: Claim): Verdict | undefined {
  const { place, phrase } = claim;
  const hits = facts.all.filter(roundsTo(claim));
  const expected = candidatesFor(facts, claim, hits).filter((each) => isComparable(claim, each));
  const asked = matching(facts, claim, expected);
  const isVague =
    place.find("line")?.members[0]?.isHint && new Set(expected.map(({ line }) => line)).size > 2;
  phrase.claimed = new Set((asked[0] ? [asked[0].evidence] : isVague ? [] : expected).map(keyOf));
  const right = asked.find(passes)?.evidence;
  if (right) return { ...verdict(right), isGuess: !isCertain(facts, claim, right, expected) };
  const reading = { claim, expected, hits };
  const other = reread(facts, reading);
  if (other) return { ...verdict(other), isGuess: true };

  const withLines = hits.filter(({ line }) => line);
  const named = [...asked, ...misnamed(facts, claim, withLines)];
  const isMistaken = named.some(({ faults }) => faults.length < 2 || !faults.includes("period"));
  const verdicts = [...named, ...unnamed(facts, reading, isMistaken)];
  const stated = judgeByDocuments(documents(), claim);
  // Of verdicts with as many faults, the first counts.
  if (stated && !isOverruled(reading, stated, verdicts))
    verdicts.splice(stated.evidence.match.from === "tool" ? 0 : verdicts.length, 0, stated);
  const [best] = verdicts.sort(byFaults);
  const doubtful = best && passes(best) ? undefined : doubted(facts, reading, best?.faults.length === 1);
  return doubtful ? verdict(unsure(doubtful)) : best;
}
