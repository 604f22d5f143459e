import { type Span, within } from "./layout.ts";
import type { Mention } from "./names.ts";
import { COMPARED_WITH } from "./wording.ts";

const CAUSE =
  /\b(?:(?:driven|led|helped|lifted|hurt|boosted) by|thanks to|despite|due to|because of)\b[^,;]*(?:[,;]|$)/gi;
const CLAUSE_END = /[,;:)—]|\b(?:while|whereas|but|to|and|as|by)\b/g;

/** The phrases of a sentence whose names hold only inside them, and those of them that make a comparison. */
export function asidesIn(
  text: string,
  span: Span,
  figures: Span[],
  mentions: Mention[],
): { asides: Span[]; comparisons: Span[] } {
  const inside = (at: number): boolean =>
    [...mentions, ...figures].some(({ start, end }) => start <= at && at < end);
  const find = (pattern: RegExp): Span[] =>
    [...text.slice(span.start, span.end).matchAll(pattern)].map(({ index, 0: words }) => ({
      start: span.start + index,
      end: span.start + index + words.length,
    }));
  const ends = find(CLAUSE_END).filter(({ start }) => !inside(start));
  const comparisons = find(COMPARED_WITH)
    .filter(({ start, end }) => {
      const next = mentions.find(
        (each) => each.start >= end && /^\s*(?:the |its )?$/.test(text.slice(end, each.start)),
      );
      // "$5B from iPhone" and "over FY2024" compare nothing.
      const word = text.slice(start, end).toLowerCase();
      const isSource = word === "from" && (next?.dimension === "segment" || next?.dimension === "line");
      return (
        !inside(start) &&
        !isSource &&
        !(word === "over" && !next) &&
        !(word === "after" && !figures.some((each) => each.start > end && each.start < end + 12))
      );
    })
    .map(({ start, end }) => ({ start, end: ends.find((each) => each.start >= end)?.start ?? span.end }));
  const asides = [
    ...comparisons,
    ...find(CAUSE).filter((cause) => within(cause, figures).length === 0),
    ...find(/\([^()]*\)/g).filter((brackets) => within(brackets, figures).length > 0),
  ];
  return { asides, comparisons };
}
