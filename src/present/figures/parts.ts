import { parentOf, splitPart } from "./aliases.ts";
import type { Mention } from "./names.ts";
import type { Place } from "./place.ts";
import type { Source } from "./search.ts";

/** "Europe" is all of Europe, unless "Phones" is named with it and the results have a row "Phones (Europe)". */

const OF_THAT = /\bof (?:which|that|this|it)\b/i;
/** Words that bring in a second name only to explain the first. */
const ASIDE =
  /\b(?:mostly|mainly|largely|chiefly|partly|led|driven|helped|thanks|despite|(?:in|ex)cluding)\b/i;
/** How far before a name such a word may start. */
const LEAD_IN = 12;
const TOTAL = /\b(?:total|overall|company.?wide|consolidated)\b/i;

/** The parts that the names allow, and whether the words leave no other reading. */
type Parts = { ids: string[]; isSure: boolean };

const ownerOf = (part: string): string => splitPart(part)?.[0] ?? "";
/** An owner may itself lie within a segment, as "Phones: Europe" does. */
const outermostOf = (part: string): string => parentOf(ownerOf(part)) ?? ownerOf(part);

/** The nearest segment of some kind. What a share is of counts, as in "Europe is 30% of Phones". */
function nearest(place: Place, accept: (mention: Mention) => boolean): Source | undefined {
  return (place.names("whole") ? place.find("whole", accept) : undefined) ?? place.find("segment", accept);
}

/** Whether a name goes with this figure, and not only with another or with the text before. */
const isOwn = ({ reach, isSpent }: Source): boolean =>
  reach === "heading" || (reach !== "context" && !isSpent);

/** Whether names that stand apart from a figure can still narrow it. */
function mayCarry(place: Place, inner: Source, owner: Source): boolean {
  if (TOTAL.test(place.ownWords)) return false;
  if (isOwn(owner)) return inner.reach !== "context" || !inner.isSpent || !place.names("line");
  const [only, more] = owner.members;
  return !owner.isSpent || (!more && !!only && only.start < place.phrase.end);
}

/** Whether one name only explains the other, as in "Europe, mostly Phones" or "excluding Phones, Europe". */
function isAside({ outline, passage }: Place, ...names: Source[]): boolean {
  const starts = names.flatMap(({ members }) => members.map(({ start }) => start));
  const [first, end] = [Math.min(...starts), Math.max(...starts)];
  const start = Math.max(passage.start, first - LEAD_IN);
  return first >= passage.start && ASIDE.test(outline.wordsIn({ start, end }));
}

function partsNamed(place: Place): Parts | undefined {
  const inner = nearest(place, ({ parts }) => !!parts);
  if (!inner) return undefined;
  let ids = inner.members.flatMap(({ parts = [] }) => parts);
  const outer: Source[] = [];
  for (const level of [outermostOf, ownerOf]) {
    const wanted = new Set(ids.map(level));
    const source = nearest(place, (each) => each.ids.some((id) => wanted.has(id)));
    if (!source) break;
    ids = ids.filter((id) => source.ids.includes(level(id)));
    outer.push(source);
  }
  const [[owner], { phrase, before, outline }] = [outer, place];
  const isListed = ({ members }: Source): boolean =>
    members.some((each) => place.find("segment")?.members.includes(each));
  // In "Phones and Europe" neither narrows the other.
  if (!owner || [inner, owner].every(isListed)) return undefined;
  const start = before.findLast(({ figure }) => figure)?.figure?.end ?? place.passage.start;
  const isOfThat = OF_THAT.test(outline.wordsIn({ start, end: phrase.end }));
  if (!isOfThat && isAside(place, inner, owner))
    return { ids: [...ids, ...inner.ids, ...owner.ids], isSure: false };
  if ([inner, ...outer].every(isOwn) || isOfThat) return { ids, isSure: true };
  if (!mayCarry(place, inner, owner)) return undefined;
  // "Phones sold $5B in Europe and $3B in Asia" goes on as it began.
  const [first = phrase] = phrase.list;
  const opening = first !== phrase && !place.names("line") ? outline.placeOf(first) : undefined;
  return { ids, isSure: !!opening && !!partsNamed(opening)?.isSure };
}

/** The segments that a figure may be of, given those that its nearest name stands for. */
export function withParts(place: Place, named: string[]): string[] {
  const { ids = [], isSure } = (named.some(Boolean) && partsNamed(place)) || {};
  return isSure ? ids : [...named, ...ids];
}
