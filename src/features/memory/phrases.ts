import { plainWords, unwrapped, withFirstWordPlain } from "../../core/typed-text.ts";

/** How people word the memory commands. Whatever may be something else is left to the model. */

const SHARED =
  /^[*_[(]?(?:(?:for|in) (?:this|the) channel|for (?:everyone|the team))(?![a-z\d])[*_\])]?(?:[\s,:–—]|-+\s)*/i;
const THAT = /^(?:that|this(?=\s*:))(?:[\s,:]+|$)/i;
const REMEMBER = /^(?:(?:please|pls),?\s+)?remember(?![\w'’])/i;
const FORGET = /^(?:(?:can|could|would|will) you\s+)?(?:(?:please|pls),?\s+)?forget(?![\w'’])[\s:]*/i;
/** "Remember I asked for quarterly figures" is about this conversation. */
const REMINDER =
  /^(?:that\s+)?(?:(?:I|we|you)(?: have|['’]ve)?(?: just| already| only)? (?:asked|said|told|wanted|mentioned|requested|meant)|what|(?:when|how|why) (?:\S+ ){1,2}(?:\w+[^e\s]ed|broke|went|was|were|had|did|got|said)|(?:the |that )?last time|(?:the|that) time (?:when|I|we|you))\b/i;
/** Punctuation with more words after it, as in "forget that, restart checkout". */
const SECOND_CLAUSE = /(?:[,;.!?…]\s|\s-+\s|[–—\n])\s*\S/;
const QUOTED = /^["“]([^"“”]*)["”]$/;

/** Any run of spaces counts as one. A line break stays, since it starts a second clause. */
const tidy = (message: string): string => withFirstWordPlain(unwrapped(message)).replace(/[^\S\n]+/g, " ");

/** What a message asks to have kept, and whether for the whole channel. Nothing for a question or a reminder. */
export function factIn(message: string): { text: string; shared: boolean } | undefined {
  const line = tidy(message).replace(/\s+/g, " ");
  if (!REMEMBER.test(line) || line.endsWith("?")) return undefined;
  const after = line.replace(REMEMBER, "").trim();
  const rest = after.replace(/^(?:[\s:,.!…–—]|-+\s)+/, "");
  const shared = SHARED.test(rest);
  const isExplicit = shared || after.startsWith(":");
  const isAside = rest !== after && rest !== "" && !THAT.test(rest);
  if (!isExplicit && (isAside || REMINDER.test(rest))) return undefined;
  const text = rest.replace(SHARED, "").replace(THAT, "").trim();
  return { text: QUOTED.exec(text)?.[1] ?? text, shared };
}

export type Unwanted = { all: true; code?: string } | { id: string } | { words: string };

/** What a message asks to have deleted. Nothing for "forget it" and the like. */
export function unwantedIn(message: string): Unwanted | undefined {
  const line = tidy(message);
  if (!FORGET.test(line)) return undefined;
  const rest = line
    .replace(FORGET, "")
    .replace(/(?<![.!?])[.!?]+$/, "")
    .replace(/,? (?:please|thanks)$/i, "");
  const all = /^(?:all|everything)(?: (?:you know )?about me| ([\da-f]{6}))?$/i.exec(plainWords(rest));
  if (all) return { all: true, code: all[1]?.toLowerCase() };
  const [, id] = /^([\da-f]{6})$/i.exec(plainWords(rest)) ?? [];
  if (id) return { id: id.toLowerCase() };
  const [, said = ""] = /^(?:that[\s:]|this\s*:)\s*([^]*)/i.exec(rest) ?? [];
  const words = QUOTED.test(said) || !SECOND_CLAUSE.test(rest) ? comparable(said) : "";
  return words ? { words } : undefined;
}

/** Without letter case or punctuation, and with a space at each end so that only whole words match. */
export function comparable(text: string): string {
  const words = text.toLowerCase().match(/[\p{L}\p{N}]+/gu);
  return words ? ` ${words.join(" ")} ` : "";
}
