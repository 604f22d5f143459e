import { clip } from "../../core/words.ts";

/** Text from a tool or an alert, as code on one line, where it can format nothing. */
export function quoted(words: string, length = 200): string {
  return `\`${clip(words.replace(/[\s`]+/g, " ").trim(), length)}\``;
}

/** The same as part of a sentence: without the marks that would make a line, a link or emphasis of its own. */
export function inline(words: string, length: number): string {
  return clip(words.replace(/[\s[\]`*]+/g, " ").trim(), length);
}
