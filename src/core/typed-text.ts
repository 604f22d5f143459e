/** Undoes what people, Slack and phones add to a typed command. */

const WRAPPED = /^(?:```([^]*)```|`([^`]*)`|["“]([^"“”]*)["”])[.!]?$/;
const MARKED_WORD = /^[`*_"“'‘]{1,3}([^\s`*"“”'‘’]{1,200}?)[`*_"”'’]{1,3}(?=[\s.,:!?]|$)/;
const MARKS = /[`*"“”\p{Cf}]|(?<!\S)[_'‘]|[_'’](?![^\s.!])/gu;

/** People paste commands as they see them in help and docs: as code, or in quotes. */
export function unwrapped(message: string): string {
  return message
    .replace(/^\u200b|\u200b$/g, "")
    .trim()
    .replace(WRAPPED, "$1$2$3")
    .trim();
}

/** Without code marks, emphasis or quotes around the first word. The rest stays as it is. */
export function withFirstWordPlain(text: string): string {
  return text.replace(MARKED_WORD, "$1");
}

/** Names and keywords, without formatting or a sentence's ending. Not for text that is kept or sent on. */
export function plainWords(text: string): string {
  return text
    .replace(MARKS, "")
    .replace(/[‐-―]/g, "-")
    .replace(/\s+/g, " ")
    .replace(/(?<![.!… ])[.!… ]+$/, "")
    .replace(/(?:^|,? )please$/i, "")
    .trim();
}
