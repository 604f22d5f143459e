import { changesOf } from "../candidates.ts";
import type { Claim } from "../claims.ts";
import { agrees } from "../operands.ts";
import { type Series, subjectOf, unsure, valueOf } from "../series.ts";
import { directionAgrees } from "../signs.ts";
import { isComparable, roundsTo } from "../value.ts";
import { passes, unlessChance, type Verdict, verdict } from "../verdict.ts";
import { hasOtherUnit, isChangeSigned, isIncome, isSigned, lacksScale } from "./agreement.ts";
import { sizesOf, workingsOf } from "./arithmetic.ts";
import type { Documents, Ranked } from "./index.ts";
import { stanceAt } from "./stance.ts";
import { isInTime, isRepeated } from "./times.ts";
import { isLine } from "./terms.ts";

/** Changes are worked out for this many entries, the best named. */
const MOST_ENTRIES = 12;
/** An entry with this share of the best score is named as well as the best. */
const AS_GOOD = 0.85;
/** How many times another entry's score makes it surely the one that is meant. Words tell the rows of one table apart best. */
const LEAD = { own: 1.2, inBlock: 1.8, elsewhere: 8 };
/** An entry is named only if the answer has this share of its name, and every word that sets it apart from a plainer one. */
const COVERED = 0.5;
const QUALIFIER = /^non|^short|^(?:exclud|adjust|averag|basic|deferr|other)$/;
/** Rows that are changes in themselves. */
const CHANGE_LABEL = /change|increase|decrease|effect/i;

/** A value that rounds to a figure. It is sure if its period and sign could be told. */
type Found = Verdict & { entry: Ranked; isSure: boolean };

const leadOf = (a: Ranked, b: Ranked | undefined): number => (a.score + 0.1) / ((b?.score ?? 0) + 0.1);

/** The values of a series that round to a figure, or whose change does. */
function foundIn(claim: Claim, entry: Ranked, series: Series): Found[] {
  const [isHit, isChange, sizes] = [roundsTo(claim), !!series[0].change, sizesOf(series)];
  const stated = series.flatMap((each, at): Found[] => {
    if (!isHit(each)) return [];
    const [period, sign] = [
      isInTime(claim, entry, each, series) ?? (isRepeated(claim, entry) || undefined),
      isChange ? isChangeSigned(claim, each) : isSigned(claim, entry, each),
    ];
    const isOfForm = claim.form === "either" || isChange === (claim.form === "change");
    const checks = {
      subject: agrees(claim.subjects, subjectOf(each)),
      // A sentence is less surely a level or a change than a row, and the parts of a rate are spoken of in points.
      line: isOfForm || !entry.isRow || CHANGE_LABEL.test(entry.label) || claim.figure.isPoints,
      period: period !== false,
      sign: sign !== false,
      direction: isChange || directionAgrees(claim, sizes[at] ?? each, sizes),
    };
    const isSure = !!period && !!sign && (isOfForm || (!isChange && entry.isRow));
    return [{ ...verdict(each, checks), entry, isSure }];
  });
  const mayBeChange =
    !isChange && entry.score > 0 && (claim.form !== "level" || claim.figure.kind === "percent");
  const isOfLosses = isIncome(entry) && series.every((each) => valueOf(each) < 0);
  const worked = (mayBeChange ? changesOf(claim, sizes) : []).filter(isHit);
  return [
    ...stated,
    ...worked.map((each) => {
      const [subject, sign] = [agrees(claim.subjects, subjectOf(each)), isChangeSigned(claim, each)];
      const isSure = !!sign && claim.form !== "level" && !isOfLosses;
      return { ...verdict(each, { subject, sign: sign !== false }), entry, isSure };
    }),
  ];
}

/** Of values that are named as well as each other: one that surely agrees, a cell of another period, then any that agrees. */
function rankOf(each: Found, agreeing: Set<Ranked>): number {
  if (passes(each)) return each.isSure ? 4 : 2;
  return String(each.faults) === "period" && each.entry.isRow && !agreeing.has(each.entry) ? 3 : 1;
}

/** Whether an entry has another value of a figure's kind for its time, and so may be what it was meant to be. */
function isRival(claim: Claim, entry: Ranked, found: Found[]): boolean {
  const isOfKind = (series: Series): boolean =>
    claim.form === "level"
      ? !series[0].change && isComparable(claim, series[0])
      : series.length > 1 || isComparable(claim, series[0]);
  return (
    !found.some((each) => each.entry === entry && !each.faults.includes("period")) &&
    entry.series.some(
      (series) =>
        isOfKind(series) &&
        agrees(claim.subjects, subjectOf(series[0])) &&
        series.some((each) => isInTime(claim, entry, each, series) !== false),
    )
  );
}

/** Whether a rival is so much better named than the entry that has the number that it must be the one meant. */
function outranks(rival: Ranked, entry: Ranked): boolean {
  if (!rival.isNear || rival.coverage <= COVERED) return false;
  // A sentence may have been named by the wrong one of its words.
  if (!entry.isRow && entry.coverage === 0 && rival.name.some((term) => entry.around.includes(term)))
    return false;
  if (rival.block === entry.block) return leadOf(rival, entry) > LEAD.inBlock;
  return entry.isRow && leadOf(rival, entry) > LEAD.elsewhere;
}

/** "Goodwill" is not "restructuring", though no entry is of goodwill. */
const isOtherLine = ({ place, lines }: Claim, { coverage, name }: Ranked): boolean =>
  place.names("line") && lines.length === 1 && coverage === 0 && name.some(isLine);

const isNamed = ({ isNear, coverage, isRenamed, lacking }: Ranked): boolean =>
  isNear && coverage >= COVERED && !isRenamed && !lacking.some((term) => QUALIFIER.test(term));

/** A figure that arithmetic on the documents' numbers gives. It is never counted as matched. */
function byArithmetic(documents: Documents, claim: Claim, ranked: Ranked[]): Verdict | undefined {
  const workings = workingsOf(documents, claim, ranked);
  documents.spend(workings.flat().length / 4);
  const value = workings.flatMap((each) => unlessChance(claim, each)).find(roundsTo(claim));
  const isOpposite = value?.change === "yearly" && isChangeSigned(claim, value) === false;
  return value && verdict(unsure(value), { sign: !isOpposite });
}

/** Holds a claim against the numbers in documents. Undefined if they do not give its number. */
export function judgeByDocuments(documents: Documents, claim: Claim): Verdict | undefined {
  const [ranked, isHit] = [documents.rankedFor(claim.place), roundsTo(claim)];
  const found = ranked
    .filter(({ series }, at) => at < MOST_ENTRIES || series.some((each) => each.some(isHit)))
    .flatMap((entry) => entry.series.flatMap((series) => foundIn(claim, entry, series)));
  const least = (found[0]?.entry.score ?? 0) * AS_GOOD;
  const agreeing = new Set(found.filter(passes).map(({ entry }) => entry));
  const [hit] = found
    .filter(({ entry }) => entry.score >= least)
    .sort((a, b) => rankOf(b, agreeing) - rankOf(a, agreeing));
  const worked = (): Verdict | undefined => byArithmetic(documents, claim, ranked);
  const unread = documents.unread.find(isHit);
  if (unread && !(hit && passes(hit))) return verdict(unsure(unread));
  if (!hit) return worked();

  const { entry, evidence } = hit;
  const close = ranked.filter((each) => each !== entry && leadOf(entry, each) <= LEAD.own);
  const hasRival = close.some((each) => isRival(claim, each, found));
  const meant = close.filter((each) => outranks(each, entry) && isRival(claim, each, found));
  if (isOtherLine(claim, entry) || meant.length > 0) {
    if (evidence.operands) return worked();
    // A number that nothing ties to the figure may be there by chance.
    const isStray = entry.score === 0 && !meant.some(({ block }) => block === entry.block);
    return (isStray ? worked() : undefined) ?? { evidence, faults: ["line"] };
  }
  if (!passes(hit)) {
    // A fault counts at once only if the entry is plainly the one that is meant.
    if (entry.isNear || !hasRival) return hit;
    return worked() ?? (agreeing.size > 0 ? verdict(unsure(evidence)) : hit);
  }
  documents.remember(claim.phrase, hit);
  const isAsPrinted =
    !hasOtherUnit(claim, evidence) && !lacksScale(claim, entry) && stanceAt(claim.place) === entry.stance;
  return hit.isSure && isAsPrinted && isNamed(entry) && !hasRival ? hit : verdict(unsure(evidence));
}
