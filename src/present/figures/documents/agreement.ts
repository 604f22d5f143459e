import type { Claim } from "../claims.ts";
import type { Evidence } from "../evidence.ts";
import { valueOf } from "../series.ts";
import { signAgrees } from "../signs.ts";
import { changeIn, signOf } from "../wording.ts";
import type { Entry } from "./entry.ts";

/** Whether a document's value agrees with a claim in sign and unit. Each answer is undefined where that cannot be told. */

/** Words for money that comes in or goes out. The plain ones leave no doubt, while a cost may be printed with either sign. */
const IN =
  "gains?|profits?|inflows?|provid(?:ed|ing)|brought in|released|generated|helped|tailwind|positively";
const OUT = "los[st]\\w*|outflows?|us(?:ed|ing)|absorbed|consumed|hurt|headwind|drag|negative(?:ly)?";
const anyOf = (words: string): RegExp => new RegExp(`\\b(?:${words})\\b`, "gi");
const PLAIN_WAYS = [IN, OUT].map(anyOf);
const WAYS = [`${IN}|income|earn\\w+|benefit|credit`, `${OUT}|expenses?|charges?|costs?`].map(anyOf);

const UNIT = /^ ?([nµm]?s|[kmgt]i?b)\b/i;
const NEXT_TWO_WORDS = /^\s*(?:of (?=other|net))?(?:\S+\s*){0,2}/;
const IN_BRACKETS = /\(([a-z ]+)\)/i;

/** 1 if the last such word of a text is one for money that comes in, and -1 for money that goes out. */
function wayOf(text: string, ways = WAYS): number {
  const [comes = -1, goes = -1] = ways.map((words) => [...text.matchAll(words)].at(-1)?.index);
  return Math.sign(comes - goes);
}

/** Whether a row is of income, so that a loss which grows is no rise. */
export const isIncome = ({ label }: Entry): boolean => wayOf(label) > 0;

/** Whether "1.5 ms" is given for "1.5s", or the like. */
export function hasOtherUnit({ phrase }: Claim, { prose }: Evidence): boolean {
  const source = prose?.text.slice(prose.start, prose.start + 40).replace(/^[-+\d.,]+/, "") ?? "";
  const [said, own] = [phrase.tail, source].map((text) => UNIT.exec(text)?.[1]?.toLowerCase());
  return !!said && !!own && said !== own;
}

/** "$612" is no cell of a table in millions, unless the answer says that it too is in millions. */
export const lacksScale = ({ figure, scales }: Claim, { series }: Entry): boolean =>
  !figure.scaled &&
  figure.kind !== "percent" &&
  scales.length === 0 &&
  series.some(([{ scale = 1, match }]) => scale > 1 && match.from === "tool");

const wordsAt = ({ lead, tail }: Claim["phrase"]): string => `${lead} ${NEXT_TWO_WORDS.exec(tail)?.[0]}`;

/** A change whose own words give no way, as in "pricing cost $5M", may have gone either. */
export function isChangeSigned(claim: Claim, value: Evidence): boolean | undefined {
  const { figure, form, phrase, place } = claim;
  const isWorded = figure.sign || changeIn(phrase.lead, phrase.tail);
  if (!isWorded && wayOf(wordsAt(phrase), PLAIN_WAYS) * valueOf(value) < 0) return false;
  // A loss that grows may be printed as a rise or as a fall.
  if (/\bloss\b/i.test(place.ownWords) && !value.operands) return undefined;
  return signAgrees(claim, value) || (isWorded || form === "change" ? false : undefined);
}

/** A label such as "income (expense)" says what brackets mean. Without that, they may mark a cost or its opposite. */
export function isSigned({ phrase, figure }: Claim, { label }: Entry, value: Evidence): boolean | undefined {
  const isNegative = valueOf(value) < 0;
  // Brackets may only mark an amount that is paid, but a rate or a number in a sentence is truly below zero.
  const isBelowZero = isNegative && (value.kind === "percent" || !!value.prose);
  if (figure.sign) return figure.sign === (isNegative ? -1 : 1) || (isBelowZero ? false : undefined);
  const said = wayOf(wordsAt(phrase));
  const moved = signOf(changeIn(phrase.lead, phrase.tail)) * (wayOf(label, PLAIN_WAYS) || valueOf(value));
  if (!said) return isBelowZero || moved < 0 ? undefined : true;
  const inBrackets = wayOf(IN_BRACKETS.exec(label)?.[1] ?? "");
  if (inBrackets) return said === (isNegative ? inBrackets : -inBrackets);
  const printed = wayOf(label);
  const isPlain = said === wayOf(wordsAt(phrase), PLAIN_WAYS) && printed === wayOf(label, PLAIN_WAYS);
  if (isPlain && (isNegative ? said > 0 : said === -printed)) return false;
  // A cost in brackets may be a credit, unless its label names a cost too.
  if (isNegative) return said < 0 && (printed < 0 || !/expense|charge/i.test(phrase.lead)) ? true : undefined;
  const agrees = printed ? said === printed : !/los[st]/i.test(phrase.lead);
  return agrees ? true : undefined;
}
