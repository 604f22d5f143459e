import { groupBy } from "../../core/maps.ts";
import type { Group } from "./groups.ts";
import type { Mention } from "./names.ts";
import type { Period } from "./periods.ts";
import { isScore, type Phrase } from "./phrases.ts";
import type { Place } from "./place.ts";

/** One search finds a figure's company, segment, line and period alike. */

/** Names that may hold for a figure, and how far from it they stand. */
export interface Source {
  reach: "phrase" | "clause" | "sentence" | "heading" | "context";
  members: Mention[];
  ids: string[];
  periods: Period[];
  /** They have a figure of their own, and so may be meant for that one alone. */
  isSpent: boolean;
}

const IT = /^\W*(?:(?:and|but) )?its?\b/i;
/** In "of the $5B added, $3B came from Phones", the segment is that of the part. */
const OF_THE = /^\W*Of (?:the|its|that) $/;

type Finder = (phrase: Phrase) => Group[];

export const idsOf = (mentions: Mention[]): string[] => [...new Set(mentions.flatMap(({ ids }) => ids))];

function clausesOf(phrases: Phrase[]): Phrase[][] {
  return [...groupBy(phrases, ({ clause }) => clause).values()];
}

/** Beside another name, "now", "that year" or a verb counts for less. */
function isVague({ members: [first], isAttached }: Group): boolean {
  const { relative, span } = first?.period ?? {};
  return relative === "same" || (relative === "latest" && !span) || (!!first?.isHint && !isAttached);
}

/** The names that a figure has in its own right: by its place in a list, or by standing in its phrase. */
function ownNames({ phrase, sentence }: Place, groupsIn: Finder): Group[] {
  const [first = phrase, second] = phrase.list;
  // "Buybacks dwarf dividends, $9B to $2B".
  const pair = sentence
    .filter((each) => each === first || (each.end <= first.start && !each.figure))
    .flatMap(groupsIn);
  const isPlain = ({ isAttached, members }: Group): boolean =>
    !isAttached && !members[0]?.isHint && !members[0]?.period;
  if (isScore(phrase) && pair.length === 2 && pair.every(isPlain)) return pair;

  const lists = sentence
    .flatMap(groupsIn)
    .filter(({ members }) => second && members.length === phrase.list.length);
  const own = groupsIn(phrase);
  // "From 3x to 2x at Pear".
  const shared =
    phrase === first && first.opener === "from" && second
      ? groupsIn(second).filter(({ isAttached, members }) => isAttached && !members[0]?.period)
      : [];
  const before = own.filter(({ start }) => start < (phrase.figure?.start ?? phrase.end)).reverse();
  const ranked = [...own.filter((each) => each.isAttached && !before.includes(each)), ...before];
  const listed = lists.findLast(({ start }) => start < phrase.end) ?? lists[0];
  return [listed ?? ranked.find((each) => !isVague(each)) ?? ranked[0] ?? own[0] ?? shared].flat();
}

/** The likeliest names: in its phrase, its clause, earlier clauses, its headings, then the sentences before. */
export function search(
  place: Place,
  dimension: Group["dimension"],
  accept: (each: Mention) => boolean,
): Source | undefined {
  const { phrase, sentence, passage, outline } = place;
  const groupsIn: Finder = ({ groups }) =>
    groups.filter((each) => each.dimension === dimension && each.members.some(accept));
  const isPlainList = dimension === "subject" || phrase.list.every(({ role }) => role !== "comparison");
  const source = (reach: Source["reach"], phrases: Phrase[], groups: Group[]): Source | undefined => {
    const all = groups.flatMap((group) => group.members);
    // "A and B had $5B and $4B" names each figure in turn.
    const isParallel = all.length === phrase.list.length && (reach === "phrase" || isPlainList);
    const members = all.filter((each, at) => accept(each) && (!isParallel || phrase.list[at] === phrase));
    const [ids, periods] = [idsOf(members), members.flatMap(({ period }) => period ?? [])];
    return members[0] && { reach, members, ids, periods, isSpent: phrases.some(({ figure }) => figure) };
  };
  // What a comparison names holds outside it only as a base, or for a "when" or "which" that follows it.
  const relative = sentence.findIndex(
    ({ clause, opener }) => clause === phrase.clause && /^wh(?:en|ere|ich)$/.test(opener),
  );
  const isOpen = (each: Phrase): boolean =>
    !!groupsIn(each)[0] &&
    (each.role === "main" ||
      dimension === "base" ||
      each === sentence[relative - 1] ||
      (dimension === "period" &&
        each.role === "comparison" &&
        !each.figure &&
        !sentence.some(({ opener }) => opener === "when")));
  /** A clause is about the company that it begins with, and the last of any other name. */
  const topicOf = (clause: Phrase[]): Group[] =>
    [clause.flatMap(groupsIn).at(dimension === "subject" ? 0 : -1) ?? []].flat();
  const inSentence = (reach: Source["reach"], all: Phrase[]): Source | undefined => {
    const isTitle =
      all.every(({ figure }) => !figure) && all.some(({ opener }) => /^(?:vs|versus)/.test(opener));
    const open = isTitle ? all : all.filter(isOpen);
    return source(
      reach,
      open,
      dimension === "subject" && !isTitle ? clausesOf(open).flatMap(topicOf) : open.flatMap(groupsIn),
    );
  };

  const before = place.before.filter(isOpen);
  // A name further on holds for this figure too, unless it leads to the next, or "it" has been said.
  const trails = (each: Phrase): boolean =>
    groupsIn(each)[0]?.isAttached ||
    (!each.figure && (each === sentence.at(-1) || /period|base/.test(dimension)));
  const pointsBack = (dimension === "subject" ? IT : /segment|line/.test(dimension) && OF_THE) || undefined;
  const after = sentence
    .slice(place.before.length + 1)
    .filter((each) => isOpen(each) && !pointsBack?.test(phrase.lead));
  const back = before.findLast(({ clause }) => clause === phrase.clause);
  const next = after.find((each) => each.clause === phrase.clause && (before.length === 0 || trails(each)));
  // In "5% more than a year ago" the base comes straight after.
  const isNext =
    dimension === "base" &&
    next === sentence[place.before.length + 1] &&
    next?.role === "comparison" &&
    !next.figure;
  const nearby = [
    ...(back && !isNext ? groupsIn(back).slice(-1) : []),
    ...(next ? groupsIn(next).slice(0, 1) : []),
  ];
  const clause = clausesOf(before).at(-1) ?? [];
  let found =
    source("phrase", [], ownNames(place, groupsIn)) ??
    source("clause", [back ?? next ?? phrase], nearby[0]?.isAttached ? nearby : nearby.slice(0, 1)) ??
    source("sentence", clause.slice(-1), topicOf(clause));
  for (const span of passage.headings) found ??= inSentence("heading", outline.phrasesIn(span));
  for (const span of passage.context) found ??= inSentence("context", outline.phrasesIn(span));
  const last = dimension === "period" ? after.filter(trails).slice(0, 1) : [];
  return found ?? source("context", last, last.flatMap(groupsIn));
}
