import type { Claim } from "./claims.ts";
import type { Evidence } from "./evidence.ts";
import { isKnownLine } from "./glossary.ts";
import { type Fault, isTaken } from "./verdict.ts";
import type { Phrase } from "./phrases.ts";
import type { Place } from "./place.ts";
import { HEDGE, isRestated } from "./wording.ts";

/** Words that name nothing of their own. */
const PLAIN =
  "(?:an?|the|its|their|that|this|these|those|it|they|which|both|each|and|but|so|then|while|with|in|on|of|for|by|to|as|at|from|there|what|one|" +
  "figures?|totals?|numbers?|amounts?|results?|levels?|base|readings?|points?|band|lines?|equivalents?|net|(?:in|out)flow|years?|quarters?|company|firm|group|business|segment|unit|region|stock|shares?|latter|former|first|second|third|last|oldest|newest|order|respectively|average|peak|high|low|" +
  "annual|full|fiscal|half|trailing|record|healthy|robust|flat|steady|modest|strong|weak|solid|higher|lower|(?:high|low|larg|bigg|small|strong|weak|lat)est|best|worst|top|overall|global|worldwide|cumulative|extra|additional|new|" +
  "more|less|much|had|has|have|saw|grew|brought|took|made|drove|shows?|puts?|when|where|whose|than|over|since|after|despite|though|because|only|all|alone|still|" +
  "\\w+-(?:year|quarter|month|half)|is|are|was|were|about|around|between|nearly|almost|just|under|above|below|up|down|or|[mb]illions?|" +
  "cash|line|terms|fact|size|value|percentage|dollars?|part|[a-z]+(?:ed|ly|ing)|(?:generate|produce|make|take|drive|leave|report|post|earn|bring|deliver|grow|lift|push)s?)(?![a-z])";
const WORD = `(?<![a-z'’-])(?!${PLAIN})[a-z][a-z-]+`;
const ANY_WORD = new RegExp(WORD, "i");
const IS =
  "(?:was|were|is|are|cost @|totall?ed|came (?:to|in at)|stood at|reached|hit|of|(?:rose|fell|grew|climbed) to|amounted to)";
/** "Royalties were $5B", "an order book of $5B" or "$5B in royalties". */
const CALLED = new RegExp(
  `${WORD}\\s*(?: ${IS}|:)(?: (?:about|roughly|just|only))?\\s*#|#\\s+(?:in|of|on)\\s+${WORD}`,
  "i",
);
/** "Royalties rose 5%". */
const MOVED = new RegExp(
  `${WORD} (?:(?:was|were|is|are) )?(?:up|down|rose|fell|grew|[a-z]+ed)(?: by| to)?${HEDGE} *#`,
  "i",
);
/** "Borrowed $5B" names a line of its own, while "reached $5B" or "fell to $5B" names none. */
const DONE =
  /\b(?!reach|total|generat|produc|deliver|contribut|add|post|report|book|record|manag|suppli|end|finish|start|averag|peak|remain|stay|represent|combin|exceed|topp|log|need|us)(?:[a-z]+ed|spent|paid|lent|put)(?: (?:about|roughly|just|only|another))? #/;
/** "The budget was" and "a cushion of" may point back to the line before. */
const POINTS_BACK = /\b(?:the|that|this|an?) [^@#]*#/i;
/** "Subscription revenue" and "sales in Brazil" are parts of a line. */
const PART = [
  new RegExp(
    `(?:^(?:\\W*|, (?:and|while|but) )|@['’]s |its |¤ )(?!against|versus|vs|unlike|whereas|yet|[a-z]+s )${WORD} ¶`,
    "i",
  ),
  /¶ (?:in|from|to|of) (?:the )?[A-Z][a-z]/,
];
/** "Foreign pre-tax income" is a part of any line, and so is its change. */
const REGIONAL = /\b(?:foreign|domestic|overseas|federal) ¶/i;
/** "The chipmaker's" and "its smaller rival" do not say which company they mean. */
const DESCRIBED =
  /\b(?:the|its) (?:(?:[a-z-]+ ){1,2}(?:company|firm|group|giant)|(?:[a-z-]+ ){0,2}(?:[a-z]*maker|retailer|bank|lender|insurer|biotech|chain|rival|peer|competitor))\b/i;

/** Whether a figure stands beside words that may name something, and were not understood. */
export const hasUnknownWords = ({ shape }: Phrase): boolean => ANY_WORD.test(shape);

/** Whether such words stand where a line's name would. */
export const hasUnknownName = ({ phrase: { shape } }: Place): boolean =>
  CALLED.test(shape) || MOVED.test(shape) || DONE.test(shape);

/** Whether a figure's clause describes a company instead of naming it. */
export const isDescribed = ({ sentence, phrase }: Place): boolean =>
  DESCRIBED.test(sentence.flatMap(({ clause, shape }) => (clause === phrase.clause ? shape : [])).join(""));

export const hasUnknownHeading = ({ passage, outline }: Place): boolean =>
  !passage.isUnheaded && passage.headings.flatMap(outline.phrasesIn).some(hasUnknownWords);

export const isCalled = ({ shape }: Phrase): boolean => CALLED.test(shape) && !POINTS_BACK.test(shape);

export const hasUnknownVerb = ({ shape }: Phrase): boolean => DONE.test(shape);

function hasUnknownLine(claim: Claim, evidence: Evidence): boolean {
  const { figure, phrase, place, lines, form } = claim;
  const { line = "", change, operands, segment } = evidence;
  if (!segment && REGIONAL.test(phrase.shape)) return true;
  if (!isKnownLine(line) || change || operands || form === "change" || line === "price" || segment)
    return false;
  if (figure.isForeign) return false;
  if (place.names("line"))
    return line === "revenue" && !/¶.*¶/.test(phrase.shape) && PART.some((part) => part.test(phrase.shape));
  const isNamed =
    lines.length === 0 ? CALLED.test(phrase.shape) : isCalled(phrase) && isTaken(claim, evidence);
  return isNamed || (!lines.includes(line) && DONE.test(phrase.shape)) || hasUnknownHeading(place);
}

/** Whether a number agrees with all that could be read, while what could not be read may call it something else. */
export function isUnclear(claim: Claim, evidence: Evidence, faults: Fault[]): boolean {
  const { place, phrase } = claim;
  if (faults.length > 0 || evidence.prose || evidence.scale) return false;
  const { reach, periods = [] } = place.find("period") ?? {};
  const isUndated = reach !== "context" && phrase.role !== "comparison" && periods[0]?.relative === "unknown";
  const isUnknown = (isUndated && !isRestated(place.words)) || hasUnknownLine(claim, evidence);
  return isUnknown && evidence.match.from === "tool";
}
