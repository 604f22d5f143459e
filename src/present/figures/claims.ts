import { parentOf } from "./aliases.ts";
import { timeOfPhrase } from "./dating.ts";
import { type Movement, movementOf } from "./movement.ts";
import { linesNamed } from "./lines.ts";
import type { Mention } from "./names.ts";
import { withParts } from "./parts.ts";
import type { Phrase } from "./phrases.ts";
import type { Place } from "./place.ts";
import { announcedScales, type Written } from "./scan.ts";
import { idsOf } from "./search.ts";
import { earlier, either, latest, type Time } from "./time.ts";
import { pointerIn, timeOf } from "./timing.ts";
import { isWhatIf } from "./wording.ts";

/** What an answer's words allow a figure to be. An empty list names nothing, and so agrees with anything. */
export interface Claim extends Movement {
  figure: Written;
  place: Place;
  phrase: Phrase;
  subjects: string[];
  /** The segment "" is the whole company. */
  segments: string[];
  lines: string[];
  /** In "9% of revenue", the revenue. */
  wholes: string[];
  time: Time;
  /** The scales that its table or the words before it announce. */
  scales: number[];
}

// In these patterns, # is a figure, @ a company, § a segment and ¶ a line: see `Masked`.
const PER_DOLLAR = /\b(?:every|each|per|on the) (?:sales |revenue )?(?:dollar|\$1\b)/i;
const COMPANY = /^[^#]*(?:@|\b(?:company|group|total|together|combined|segments|regions)\b)/i;
const OF_FIGURE = /^\s*of (?:\S+ ){0,2}#.*¶/;
const IN_ORDER = /respectively|(?:that|same) order/i;
const SAME_LINE = /^\W*(?:it|that) (?:is|was) #/i;
const ALL_SEGMENTS = /\b(?:segments|regions|divisions|all in|all told)\b/i;
const SAME_PRODUCT = /\b(?:same|that|this) (?:category|product|line)\b/i;
const TO_OUTSIDERS = /: .*(?:third.part|external|unaffiliated)/i;
const THE_SEGMENT = /^\W*(?:its?|that|the (?:segment|unit|region|division))\b/i;

const FORMER_OR_LATTER = /\bthe (former|latter)\b|ce dernier|este último|letztere/i;
const AGAINST = /^(?:vs|versus|against)/;
const OF_COMPANY = /# of (?:what )?@/;
const OF_COMPANYS_LINE = /# of @\S* (?:total )?¶/;
/** "40% of Plum's" leaves out the line. */
const ENDS_IN_OWNER = /@['’]s\W*$/;
/** "40% of the debt is long-term" names the part after its whole. */
const PART_FOLLOWS = /# of.* (?:is|are|falls) /;
const GOES_ON_WITH_IT = /§ it\b|^\W*(?:it|they)\b/i;

/** "The former" or "the latter", in a figure's phrase or, if it names no company, earlier in its clause. */
function pointerToSubject(place: Place): string | undefined {
  const { phrase, before } = place;
  const clause = place.names("subject") ? [] : before.filter((each) => each.clause === phrase.clause);
  const shapes = [phrase, ...clause.reverse()].map(({ shape }) => shape);
  return FORMER_OR_LATTER.exec(shapes.join())?.[0];
}

/** "Debt is 40% of Pear's assets" is about Pear's debt, but "40% of Pear's debt" may be about another's. */
function isOwnersShare(place: Place): boolean {
  const { shape } = place.phrase;
  if (OF_COMPANYS_LINE.test(shape) && place.names("line")) return true;
  return /# of @['’]s\W*$/.test(shape) && place.named("whole").length > 1;
}

function subjectsOf(place: Place, segments: string[]): string[] {
  const { shape, list, opener, isRange } = place.phrase;
  const source = place.find("subject");
  // "Respectively" keeps the order of the last sentence that named as many.
  const ordered = place.near(3).map((span) => place.ids("subject", [span]));
  const all =
    ordered.find(({ length }) => length > 1 && length === list.length) ??
    place.ids("subject", place.near(3).reverse());
  const pointer = pointerToSubject(place);
  if (pointer && all.length > 1) return /former/i.test(pointer) ? all.slice(-2, -1) : all.slice(-1);
  if (source && place.names("subject")) return source.ids;
  const owners = OF_COMPANY.test(shape) ? (place.find("whole")?.members ?? []) : [];
  if (owners[0]?.dimension === "subject" && source?.reach !== "clause")
    return [...(isOwnersShare(place) ? [] : (source?.ids ?? [])), ...idsOf(owners)];
  // A word that was only guessed to be a company gives way to a segment that is known.
  if (source?.members.every(({ isGuess }) => isGuess) && segments.some(Boolean)) return [];
  // "They trade at $5, $6 and $7" keeps the order in which they were named.
  const isListed = all.length > 1 && list.length === all.length && list[0]?.opener !== "from" && !isRange;
  const inTurn = all.filter((_, index) => isListed && list[index] === place.phrase);
  if (isListed && ((source?.reach === "context" && source.ids.length > 1) || IN_ORDER.test(place.words)))
    return inTurn;
  // In "$5B against $4B" the second may be the other company's, though it is not named again.
  const isRival = AGAINST.test(opener) || (opener === "to" && isListed);
  return [...(source?.ids ?? []), ...(isRival ? all : inTurn)];
}

/** The wholes that a figure's phrase names, or that hold for it, as a heading "as a share of sales" does. */
function wholesNamed(place: Place): string[] | undefined {
  const { groups, shape, role, figure } = place.phrase;
  const { isSpent, reach, members = [] } = place.find("whole") ?? {};
  const isCarried = isSpent === false || (reach === "clause" && role === "comparison");
  if (!place.names("whole") && !(isCarried && figure?.kind !== "money")) return undefined;
  // "Of Pear's assets" names two.
  const own = groups.flatMap((group) => (group.dimension === "whole" ? group.members : []));
  const lacksLine =
    own[0] && own.every(({ dimension }) => dimension === "subject") && ENDS_IN_OWNER.test(shape);
  const line = lacksLine ? place.around("whole", ({ dimension }) => dimension === "line") : undefined;
  return idsOf([...own, ...members, ...(line?.members ?? [])]);
}

/** In "14% of its $123B of assets", the whole is the next figure's line. */
function wholesOfNext({ sentence, before, phrase, outline }: Place): string[] | undefined {
  const next = sentence[before.length + 1];
  const isOfNext = phrase.figure?.kind === "percent" && next?.opener === "" && OF_FIGURE.test(next.shape);
  return isOfNext ? outline.placeOf(next)?.find("line")?.ids : undefined;
}

function wholesOf(place: Place, segments: string[]): string[] | undefined {
  return (wholesNamed(place) ?? wholesOfNext(place))?.flatMap((id) => {
    if (id === "growth") return "revenue";
    if (id === "segment_profit" && segments[0]) return "operating_income";
    if (id !== "current_debt" && id !== "long_term_debt") return id;
    return PART_FOLLOWS.test(place.ownWords.replace(place.phrase.figure?.text ?? "#", "#"))
      ? [id, "debt"]
      : id;
  });
}

/** A product is of the segment that is named nearest to it, as in "grocery at Stores" or under a heading "Stores". */
function inParent(place: Place, ids: string[]): string[] {
  const isProduct = (mention: Mention): boolean => mention.ids.some(parentOf);
  const product = place.find("segment", isProduct);
  if (!product || !ids.some(Boolean)) return ids;
  const wholes = place.names("whole") ? (place.find("whole")?.ids ?? []) : [];
  const parents = [...(place.find("segment", (each) => !isProduct(each))?.ids ?? []), ...wholes];
  const narrowed = product.ids.filter((id) => parents.includes(parentOf(id) ?? ""));
  // A segment with no row for its sales to outsiders sells only to them.
  if (narrowed.length === 0)
    return ids.every((id) => TO_OUTSIDERS.test(id)) ? [...ids, ...(parents[0] ? parents : [""])] : ids;
  if (ids.some(parentOf) || SAME_PRODUCT.test(place.words)) return narrowed;
  if (product.reach === "context") {
    if (product.isSpent) return ids;
    const opening = place.sentence.find(({ clause }) => clause === place.phrase.clause);
    return GOES_ON_WITH_IT.test(opening?.shape ?? "") ? narrowed : [...ids, ...narrowed];
  }
  // After a product's own figure, or in a share, the segment may be meant as a whole.
  return product.isSpent || /# of/.test(place.phrase.shape) ? [...ids, ...narrowed] : narrowed;
}

function segmentsOf(place: Place): string[] {
  const { ids: found = [""], reach, isSpent } = place.find("segment") ?? {};
  const ids = withParts(place, inParent(place, found));
  const { shape, opener } = place.phrase;
  if (place.names("segment")) return ids;
  // A segment that went with an earlier figure may have been left for the whole company.
  if (COMPANY.test(shape) || (!isSpent && ALL_SEGMENTS.test(place.words)))
    return reach === "context" && isSpent ? [""] : [...ids, ""];
  if (AGAINST.test(opener) && reach) return [...ids, ...place.ids("segment")];
  const mayHaveLeft = reach === "context" ? !THE_SEGMENT.test(place.words) : isSpent && shape.includes("¶");
  const parents = /\bsegment/i.test(shape) ? ids.flatMap((id) => parentOf(id) ?? []) : [];
  return [...ids, ...parents, ...(mayHaveLeft ? [""] : [])];
}

/** "Keeps 27 cents of every dollar" is a percentage of revenue, and so is a bare number under a heading in percent. */
function inPercent(place: Place, figure: Written): Written | undefined {
  if (figure.kind === "plain" && place.headings.includes("%")) return { ...figure, kind: "percent" };
  const isCents =
    figure.kind === "money" &&
    (figure.size < 5 || (!figure.scaled && place.find("whole"))) &&
    !/\b(?:share|eps)\b/i.test(place.ownWords);
  const [size, step] = [figure.size * 100, figure.step * 100];
  return isCents && PER_DOLLAR.test(place.context)
    ? { ...figure, kind: "percent", size, step, coarseStep: step }
    : undefined;
}

/** What a figure is a share of where it is so many cents of "every dollar". */
function wholesPerDollar(place: Place, figure: Written, isConverted: boolean): string[] {
  const named = isConverted ? place.find("whole")?.ids : undefined;
  const isPerDollar =
    figure.kind === "percent" && PER_DOLLAR.test(isConverted ? place.context : place.ownWords);
  return named ?? (isPerDollar ? ["revenue"] : []);
}

/** Reads what a figure is said to be. */
export function claimOf(place: Place, written: Written): Claim {
  const [figure, segments] = [inPercent(place, written) ?? written, segmentsOf(place)];
  const around = [place.headings, ...place.near(2).slice(1).map(place.outline.wordsIn)];
  return {
    ...{ figure, place, phrase: place.phrase, segments, ...movementOf(place) },
    subjects: subjectsOf(place, segments),
    lines: linesNamed(place, figure),
    wholes: wholesOf(place, segments) ?? wholesPerDollar(place, figure, figure !== written),
    time: timeOf(place),
    scales: around.map(announcedScales).find(({ length }) => length > 0) ?? place.outline.scales,
  };
}

/** The claim with one name that it only carries over replaced by the others that are spoken of nearby. */
export function otherReadings(claim: Claim): Claim[] {
  const { place } = claim;
  const near = place.near(3);
  const times = near.flatMap(place.outline.phrasesIn).map((phrase) => timeOfPhrase(place, phrase));
  const isTimeOpen = place.find("period")?.isSpent !== false && !place.names("period") && !pointerIn(place);
  const others: (Partial<Claim> | false)[] = [
    !place.names("subject") && { subjects: place.ids("subject", near) },
    !place.names("segment") && { segments: [...place.ids("segment", near), ""] },
    !place.names("line") &&
      !SAME_LINE.test(place.phrase.shape) && { lines: [...place.ids("line", near), "revenue", "net_income"] },
    isTimeOpen && {
      time: either(...times, latest, earlier(claim.time, { steps: isWhatIf(claim.phrase.lead) ? 1 : -1 })),
    },
    claim.form === "level" && !claim.way && { form: "either" },
  ];
  return others.flatMap((other) => (other ? { ...claim, ...other } : []));
}
