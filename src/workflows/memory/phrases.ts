/** How people word the memory commands. */

const SHARED = /^(?:(?:for|in) (?:this|the) channel|for (?:everyone|the team))\b[\s,:]*/i;
const THAT = /^(?:that|this(?=\s*:))(?:[\s,:]+|$)/i;

/** "Remember when we deployed?" is a question for the model. */
export function isFact(rest: string): boolean {
  return !rest.endsWith("?");
}

/** What follows "remember", and whether it is for the whole channel. */
export function factIn(rest: string): { text: string; shared: boolean } {
  const text = rest.replace(SHARED, "").replace(THAT, "").replace(/\s+/g, " ").trim();
  return { text: /^["“]([^"“”]*)["”]$/.exec(text)?.[1] ?? text, shared: SHARED.test(rest) };
}

export type Unwanted = { all: true } | { id: string } | { words: string };

/** What follows "forget". Nothing for "forget it" and the like, which are for the model. */
export function unwantedIn(rest: string): Unwanted | undefined {
  if (/^(?:all|everything)(?: about me)?[.!]*$/i.test(rest)) return { all: true };
  const [, id] = /^`?([\da-f]{6})`?[.!]*$/i.exec(rest) ?? [];
  if (id) return { id: id.toLowerCase() };
  const words = THAT.test(rest) ? comparable(factIn(rest).text) : "";
  return words ? { words } : undefined;
}

/** Without letter case or punctuation, and with a space at each end so that only whole words match. */
export function comparable(text: string): string {
  const words = text.toLowerCase().match(/[\p{L}\p{N}]+/gu);
  return words ? ` ${words.join(" ")} ` : "";
}
