import type { Claim } from "./claims.ts";
import type { Evidence } from "./evidence.ts";
import { isKnownLine } from "./glossary.ts";
import type { Span } from "./layout.ts";

/** Stands for a name that is known. */
const KNOWN = { subject: "¤", period: "¤", segment: "§", line: "¶" };
/** Words that name nothing of their own. */
const PLAIN =
  "(?:an?|the|its|their|that|this|these|those|it|they|which|both|each|and|but|so|then|while|with|in|on|of|for|by|to|as|at|from|" +
  "figures?|totals?|numbers?|amounts?|results?|levels?|years?|quarters?|company|firm|group|business|latter|former|average|peak|high|low|" +
  "annual|full|fiscal|half|trailing|record|healthy|robust|flat|steady|modest|strong|weak|solid|higher|lower|highest|lowest|overall|global|worldwide|consolidated|cumulative|" +
  "more|less|much|had|has|have|saw|grew|brought|took|made|drove|shows?|puts?|when|where|whose|than|over|since|after|despite|though|because|only|all|" +
  "\\w+-(?:year|quarter|month)|is|are|was|were|about|around|between|nearly|almost|just|under|above|below|up|down|or|[mb]illions?|" +
  "(?:generat|produc|mak|tak|driv|leav|ris|declin|increas)(?:es?|ing)|(?:report|post|book|earn|bring|deliver|grow|fall|lift|push|send)(?:s|ing)?|" +
  "cash|line|terms|fact|size|value|percentage|dollars?|part|[a-z]+(?:ed|ly))(?![a-z])";
const WORD = `(?<![a-z'’-])(?!${PLAIN})[a-z][a-z-]+`;
const IS =
  "(?:was|were|is|are|totall?ed|came (?:to|in at)|stood at|reached|hit|of|(?:rose|fell|grew|climbed) to|amounted to)";
/** "Royalties were", or "a war chest of". */
const CALLED = new RegExp(`${WORD}\\s*(?: ${IS}|:)(?: (?:about|roughly|just|only))?\\s*$`, "i");
const ANY_WORD = new RegExp(`(?<!\\d)${WORD}`, "i");
/** "$5B in royalties". */
const CALLED_AFTER = new RegExp(`^\\s+(?:in|of|on)\\s+${WORD}`, "i");
/** "Subscription revenue" and "sales in China" are parts of a line. */
const PART = new RegExp(`${WORD} ¶$`, "i");
const PART_AFTER = /^ (?:in|from|to|of) (?:the )?(?!the\b)[A-Z][a-z]/;

/** "The chipmaker's" and "its smaller rival" do not say which company they mean. */
const DESCRIBED =
  /\b(?:the|its) (?:(?:[a-z-]+ ){1,2}(?:company|firm|group|giant)|(?:[a-z-]+ ){0,2}(?:[a-z]*maker|retailer|rival|peer|competitor))\b[^¤]*$/i;

/** A stretch of text, with a sign in place of each known name. */
function masked({ text, mentions }: Claim["words"], span: Span): string {
  let [words, from] = ["", span.start];
  for (const { start, end, dimension } of mentions) {
    if (start < from || end > span.end) continue;
    words += text.slice(from, start) + KNOWN[dimension];
    from = end;
  }
  return words + text.slice(from, span.end);
}

/** Whether a sentence calls a figure something that is not known here. */
function hasUnknownName({ figure, lead, tail, words, passage }: Claim): boolean {
  const { line } = words;
  const before = (end: number, length: number): string =>
    masked(words, { start: Math.max(passage.start, end - length), end });
  const after = (start: number, length: number): string => masked(words, { start, end: start + length });
  if (line)
    return (
      line.ids.includes("revenue") &&
      !figure.isForeign &&
      (PART.test(before(line.end, 60)) || PART_AFTER.test(after(line.end, 40)))
    );
  return CALLED.test(before(figure.start, lead.length)) || CALLED_AFTER.test(after(figure.end, tail.length));
}

/** Whether the last company before a figure is described and not named. */
export const hasUnknownSubject = ({ figure, lead, words }: Claim): boolean =>
  DESCRIBED.test(masked(words, { start: figure.start - lead.length, end: figure.start }));

/** Whether a number agrees with all that could be read, while what could not be read may call it something else. */
export function isUnclear(claim: Claim, { line = "", change, segment }: Evidence): boolean {
  const { figure, lines, isChange, passage, words } = claim;
  if (figure.isForeign && lines.length === 0) return true;
  if (!isKnownLine(line)) return false;
  // These go without saying: "Services brought in $5B", "Pear grew 5%" and "PEAR is at $130".
  const isImplied =
    line === "price" ||
    (line === "price_to_earnings" && /^ (?:trailing )?earnings/.test(claim.tail)) ||
    (line === "revenue" && (segment ?? change) !== undefined);
  const saysMore = (span: Span): boolean => ANY_WORD.test(masked(words, span).replace(figure.text, ""));
  return (
    (!isChange && hasUnknownName(claim)) ||
    (lines.length === 0 && !isImplied && [passage, ...passage.headings].some(saysMore))
  );
}
