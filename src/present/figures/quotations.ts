import { isObject } from "../../core/json.ts";
import { dataOf, linkOf, textOf, textsOf, type ToolResult } from "../dataset.ts";
import type { Match } from "./evidence.ts";
import { codeIn, isInAny, type Span } from "./layout.ts";

const QUOTED = /["“„«]([^"“”«»\n]{8,2000})["”“»]|^(?:> ?.+\n?)+/gm;
const ATTRIBUTES =
  /\b(?:sa(?:y|ys|id)|stat(?:es|ed)|wr(?:ote|ites)|according|warn\w*|not(?:es|ed)|describ\w+|call(?:s|ed)|cit\w+|quot\w+|words|puts? it|reads|disclos\w+|attribut\w+|flag\w*|filing|10-[KQ]|8-K|release|management|MD&A|risk factors?)\b/i;
/** Text this long is a document, and not a name or a title. */
const PROSE_WORDS = /(?<!\p{L})(?:\p{L}+[ ,]+){12}/u;
const MAX_DEPTH = 12;

/** Only the words and numbers, so that case, spacing, footnote marks and the kind of quote or dash do not matter. */
const wordsOf = (text: string): string =>
  ` ${
    text
      .replace(/[⁰¹²³⁴-⁹]+/g, " ")
      .normalize("NFKC")
      .toLowerCase()
      .replace(/['’]/g, "")
      .match(/[\p{L}\p{N}]+(?:[.,]\d+)*/gu)
      ?.join(" ") ?? ""
  } `;

type Source = { text: string; match: Omit<Match, "value"> };

function sourcesIn(data: unknown, outer: Source["match"], depth = 0): Source[] {
  if (typeof data === "string") return [{ text: data, match: outer }];
  if (depth > MAX_DEPTH || typeof data !== "object" || data === null) return [];
  const [subject = outer.subject] = isObject(data) ? textsOf(data, ["ticker"]) : [];
  const url =
    (isObject(data) ? linkOf(textsOf(data, ["url", "link", "filing_url"])[0]) : undefined) ?? outer.url;
  return Object.values(data).flatMap((each) => sourcesIn(each, { ...outer, subject, url }, depth + 1));
}

/** An ellipsis or a bracket may stand for words that are left out, but the rest must come in order. */
function holds(source: string, quotation: string): boolean {
  let from = 0;
  return quotation
    .split(/\.{3}|…|\. \. \.|\w*\[[^\]]*\]\w*/)
    .map(wordsOf)
    .filter((part) => part.trim())
    .every((part) => {
      const at = source.indexOf(part, from);
      from = at + part.length - 1;
      return at >= 0;
    });
}

/** An answer's quotations of three words or more, each with the places that hold its words. */
export function quotationsIn(
  answer: string,
  results: readonly ToolResult[],
  userTexts: readonly string[],
): (Span & { text: string; matches: Match[] })[] {
  const code = codeIn(answer);
  const quoted = [...answer.matchAll(QUOTED)].flatMap(({ index: start, 0: all, 1: inner }) => {
    const words = inner ?? /["“]([^]+)["”]/.exec(all)?.[1] ?? all.replace(/^> ?[—–].*/gm, "");
    const isQuotation = wordsOf(words).trim().split(" ").length >= 3 && !isInAny(code, { start });
    return isQuotation ? [{ start, end: start + all.trimEnd().length, text: all.trimEnd(), words }] : [];
  });
  if (quoted.length === 0) return [];
  const sources = [
    ...results.flatMap((each, result) => {
      if (each.isError) return [];
      const inData = sourcesIn(dataOf(each), { from: "tool", result });
      const subjects = new Set(inData.flatMap(({ match }) => match.subject ?? []));
      const inText =
        subjects.size > 1 ? [] : sourcesIn(textOf(each), { from: "tool", result, subject: [...subjects][0] });
      // A result may repeat the model's own query, in quotes.
      const queries = sourcesIn(each.args, { from: "tool" }).map(({ text }) => `"${text}"`);
      return [...inData, ...inText].map(({ text, match }) => ({
        match,
        text: queries.reduce((rest, query) => rest.replaceAll(query, ""), text),
      }));
    }),
    ...userTexts.flatMap((text) => sourcesIn(text, { from: "user" })),
  ].map((source) => ({ ...source, words: wordsOf(source.text) }));
  const hasDocuments = sources.some(({ text, match }) => match.from === "tool" && PROSE_WORDS.test(text));
  return quoted.flatMap(({ words, ...quotation }) => {
    const matches = sources
      .filter((source) => holds(source.words, words))
      .map(({ match }) => ({ ...match, value: 0, line: "Quotation" }));
    const around =
      answer.slice(Math.max(0, quotation.start - 200), quotation.start) +
      answer.slice(quotation.end, quotation.end + 60);
    // Words in quotes may also be a suggestion of what to ask.
    const isSuggestion = /\b(?:ask|try|type|search(?:ed)? for|(?:can|just) say)\W*(?:me\W*)?$/i.test(
      answer.slice(Math.max(0, quotation.start - 30), quotation.start),
    );
    // A block with no quotation marks may only set the answer's own words apart.
    const isMarked = /["“„«]/.test(quotation.text) || matches.length > 0 || !/\d/.test(words);
    return !isSuggestion && ((hasDocuments && isMarked) || ATTRIBUTES.test(around))
      ? [{ ...quotation, matches }]
      : [];
  });
}
