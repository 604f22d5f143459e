import type { Place } from "../place.ts";

/** A sentence may deny a figure, expect it, or give it as a limit. A figure matches only one that is put the same way. */

const DENIAL =
  /\b(?:not(?! only)|no(?!\.)|never|neither|nor|cannot|rather than|instead of|den(?:y|ie[sd]))\b|n['’]t\b/i;
const FORECAST =
  /\b(?:will|would|could|should|might|expect(?:s|ed)?|anticipat\w+|forecast\w*|project(?:ed|ions?|s(?= (?:to|that|[a-z ]*\W*\d)))|guid(?:es?|ed|ance|ing)|outlook|(?:plans?|planned|intends?|aims?|set|going|on track|likely) to|targets?)\b|['’]ll\b/i;
const LIMIT = /\b(?:(?:of|for|\w+ase|pay|spend|borrow|\w+ized?) up to|as much as|a maximum of)\s*$/i;

export type Stance = "denied" | "forecast" | "limit" | "reported";

/** A row reports its numbers, unless its label or a heading makes them a forecast. */
export const stanceOfRow = (words: string): Stance => (FORECAST.test(words) ? "forecast" : "reported");

/** A denial holds to the end of its clause, and a forecast to the end of its sentence, but not for what it is compared with. */
export function stanceAt({ phrase, sentence, headings, outline }: Place): Stance {
  const clause = sentence.filter((each) => each.clause === phrase.clause);
  const leading = clause.filter(({ end }) => end <= phrase.start).map(outline.wordsIn);
  if (DENIAL.test([...leading, phrase.lead].join(" "))) return "denied";
  if (LIMIT.test([...leading, phrase.lead].join(""))) return "limit";
  const from =
    sentence.findLast(({ opener, start }) => opener === ";" && start <= phrase.start) ?? sentence[0];
  const to =
    clause.findLast((each) => each === phrase || (each.start > phrase.start && !each.figure)) ?? phrase;
  const start = (phrase.role === "comparison" ? phrase : (from ?? phrase)).start;
  return stanceOfRow(`${headings} ${outline.wordsIn({ start, end: to.end })}`);
}
