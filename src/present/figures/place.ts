import { type Group, masked } from "./groups.ts";
import { type Passage, passagesOf, type Span, within } from "./layout.ts";
import type { Mention, Names } from "./names.ts";
import type { Period } from "./periods.ts";
import { type Phrase, phrasesOf } from "./phrases.ts";
import { announcedScales, type Written } from "./scan.ts";

/** Names that may hold for a figure, and how far from it they stand. */
export interface Source {
  reach: "phrase" | "clause" | "sentence" | "heading" | "context";
  members: Mention[];
  ids: string[];
  periods: Period[];
  /** They have a figure of their own, and so may be meant for that one alone. */
  isSpent: boolean;
}

const LONGEST_SENTENCE = 2000;

/** A text with its figures and names, read into phrases as they are needed. */
export class Outline {
  readonly text: string;
  /** The periods in the question that the text answers. */
  readonly asked: Period[];
  readonly scales: number[];
  readonly #mask: string;
  readonly #figures: Written[];
  readonly #mentions: Mention[];
  readonly #passages: Passage[];
  readonly #places = new Map<Phrase, Place>();
  readonly #phrases = new Map<string, Phrase[]>();

  constructor(text: string, figures: Written[], names: Names, asked: Period[] = []) {
    // Emphasis and the addresses of links would come between a figure and its names.
    this.text = text.replace(/[*_`[]|\]\([^)\s]*\)|https?:\/\/\S+/g, (markup) => " ".repeat(markup.length));
    [this.asked, this.scales, this.#figures] = [asked, announcedScales(text), figures];
    this.#mentions = names
      .in(this.text)
      .filter((mention) => !figures.some(({ start, end }) => mention.start < end && mention.end > start));
    this.#mask = masked(this.text, figures, this.#mentions);
    this.#passages = passagesOf(text);
  }

  wordsIn = ({ start, end }: Span): string => this.text.slice(start, end);

  phrasesIn = (span: Span): Phrase[] => {
    if (span.end - span.start > LONGEST_SENTENCE) return [];
    const key = `${span.start} ${span.end}`;
    const phrases =
      this.#phrases.get(key) ??
      phrasesOf(this.text, this.#mask, span, within(span, this.#figures), within(span, this.#mentions));
    this.#phrases.set(key, phrases);
    return phrases;
  };

  placeOf({ start }: Span): Place | undefined {
    const passage = this.#passages.findLast((each) => each.start <= start);
    const sentence = passage ? this.phrasesIn(passage) : [];
    const phrase = sentence.findLast((each) => each.start <= start) ?? sentence[0];
    if (passage && phrase && !this.#places.has(phrase))
      this.#places.set(phrase, new Place(this, passage, phrase));
    return phrase && this.#places.get(phrase);
  }
}

const idsOf = (mentions: Mention[]): string[] => [...new Set(mentions.flatMap(({ ids }) => ids))];
const clausesOf = (phrases: Phrase[]): Phrase[][] =>
  [...new Set(phrases.map(({ clause }) => clause))].map((at) =>
    phrases.filter(({ clause }) => clause === at),
  );

/** Of the names in a figure's own phrase: the one attached to it, or else the nearest, and a vague one last. */
function ownGroup({ figure, end }: Phrase, groups: Group[]): Group | undefined {
  const before = groups.filter(({ start }) => start < (figure?.start ?? end)).reverse();
  const ranked = [...groups.filter((each) => each.isAttached && !before.includes(each)), ...before];
  const isVague = ({ members: [first], isAttached }: Group): boolean =>
    first?.period
      ? first.period.relative === "same" || (first.period.relative === "latest" && !first.period.span)
      : !!first?.isVerb && !isAttached;
  return ranked.find((each) => !isVague(each)) ?? ranked[0] ?? groups[0];
}

/** A phrase in its sentence or cell. One search finds its company, segment, line and period alike. */
export class Place {
  readonly outline: Outline;
  readonly passage: Passage;
  readonly phrase: Phrase;
  readonly sentence: Phrase[];
  /** The phrases before it in its sentence, and those too of the sentence or heading before. */
  readonly before: Phrase[];
  readonly recent: Phrase[];
  /** The words of its cell's headings. With those: its own, its sentence's, and those of the two before as well. */
  readonly headings: string;
  readonly ownWords: string;
  readonly words: string;
  readonly context: string;
  readonly #found = new Map<string, Source | undefined>();

  constructor(outline: Outline, passage: Passage, phrase: Phrase) {
    [this.outline, this.passage, this.phrase] = [outline, passage, phrase];
    this.sentence = outline.phrasesIn(passage);
    this.before = this.sentence.slice(0, this.sentence.indexOf(phrase));
    this.recent = [...passage.context.slice(0, 1).flatMap(outline.phrasesIn), ...this.before];
    this.headings = passage.headings.map(outline.wordsIn).join(" ; ");
    this.ownWords = `${this.headings} ${outline.wordsIn(phrase)}`;
    this.words = `${this.headings} ${outline.wordsIn(passage)}`;
    this.context = [...passage.context.slice(0, 2).map(outline.wordsIn), this.words].join(" ");
  }

  /** Its sentence and some of those before, the nearest first. */
  near = (count: number): Span[] => [this.passage, ...this.passage.context.slice(0, count)];

  ids = (dimension: Group["dimension"], spans?: Span[]): string[] => idsOf(this.named(dimension, spans));

  /** Whether its own phrase or headings have a name, and it is not carried over. */
  names = (dimension: Group["dimension"]): boolean =>
    /phrase|heading/.test(this.find(dimension)?.reach ?? "");

  /** Every name of a dimension in some sentences, by default its own. */
  named(dimension: Group["dimension"], spans: Span[] = [this.passage]): Mention[] {
    const groups = spans.flatMap(this.outline.phrasesIn).flatMap((phrase) => phrase.groups);
    return groups.flatMap((group) => (group.dimension === dimension ? group.members : []));
  }

  /** The likeliest names that are not in its own phrase. */
  around(dimension: Group["dimension"], accept?: (mention: Mention) => boolean): Source | undefined {
    const isOutside = ({ start }: Mention): boolean => start < this.phrase.start || start >= this.phrase.end;
    return this.find(dimension, (each) => isOutside(each) && accept?.(each) !== false);
  }

  /** The likeliest names: in its phrase, its clause, earlier clauses, its headings, then the sentences before. */
  find(dimension: Group["dimension"], accept?: (mention: Mention) => boolean): Source | undefined {
    if (accept) return this.#search(dimension, accept);
    if (!this.#found.has(dimension))
      this.#found.set(
        dimension,
        this.#search(dimension, () => true),
      );
    return this.#found.get(dimension);
  }

  #search(dimension: Group["dimension"], accept: (mention: Mention) => boolean): Source | undefined {
    const { phrase, sentence, passage } = this;
    const groupsIn = (each: Phrase): Group[] =>
      each.groups.filter((group) => group.dimension === dimension && group.members.some(accept));
    const source = (
      reach: Source["reach"],
      phrases: Phrase[],
      groups: (Group | undefined)[],
    ): Source | undefined => {
      const all = groups.flatMap((group) => group?.members ?? []);
      // "A and B had $5B and $4B" names each figure in turn.
      const isParallel =
        all.length === phrase.list.length &&
        (reach === "phrase" ||
          dimension === "subject" ||
          phrase.list.every(({ role }) => role !== "comparison"));
      const members = all.filter((_, at) => !isParallel || phrase.list[at] === phrase);
      const [ids, periods] = [idsOf(members), members.flatMap(({ period }) => period ?? [])];
      return members[0] && { reach, members, ids, periods, isSpent: phrases.some(({ figure }) => figure) };
    };
    // What a comparison names holds outside it only as a base, or for a "when" or "which" that follows it.
    const relative = sentence.findIndex(
      ({ clause, opener }) => clause === phrase.clause && /^wh(?:en|ere|ich)$/.test(opener),
    );
    const isOpen = (each: Phrase): boolean =>
      (each.role === "main" || dimension === "base" || each === sentence[relative - 1]) &&
      groupsIn(each).length > 0;
    /** A clause is about the company that it begins with, and the last of any other name. */
    const topicOf = (clause: Phrase[]): Group | undefined =>
      clause.flatMap(groupsIn).at(dimension === "subject" ? 0 : -1);
    const inSpan = (reach: Source["reach"], span: Span): Source | undefined => {
      const all = this.outline.phrasesIn(span);
      const isTitle =
        all.every(({ figure }) => !figure) && all.some(({ opener }) => /^(?:vs|versus)/.test(opener));
      const open = isTitle ? all : all.filter(isOpen);
      return source(
        reach,
        open,
        dimension === "subject" && !isTitle ? clausesOf(open).map(topicOf) : open.flatMap(groupsIn),
      );
    };

    const [before, after] = [
      this.before.filter(isOpen),
      sentence.slice(this.before.length + 1).filter(isOpen),
    ];
    const parallel = sentence
      .flatMap(groupsIn)
      .filter(({ members: { length } }) => length > 1 && length === phrase.list.length);
    // "Buybacks dwarf dividends, $9B to $2B" names them in turn too.
    const [head, other] = phrase.list;
    const pair = sentence
      .slice(0, head ? sentence.indexOf(head) + 1 : 0)
      .filter((each) => each === head || !each.figure)
      .flatMap(groupsIn);
    if (
      pair.length === 2 &&
      phrase.list.length === 2 &&
      head?.opener !== "from" &&
      /^(?:to|vs|versus|against)/.test(other?.opener ?? "") &&
      dimension !== "period" &&
      dimension !== "base" &&
      !pair[1]?.isAttached &&
      !pair.some(({ members }) => members[0]?.isVerb)
    )
      return source("phrase", [], pair);
    const back = before.findLast(({ clause }) => clause === phrase.clause);
    // A name further on holds for this figure too, unless it leads to the next.
    const trails = (each: Phrase): boolean =>
      groupsIn(each)[0]?.isAttached ||
      (!each.figure && (each === sentence.at(-1) || /period|base/.test(dimension)));
    const pointsBack = dimension === "subject" && /^\W*its?\b/i.test(phrase.lead);
    const next = after.find(
      (each) => each.clause === phrase.clause && (before.length === 0 || trails(each)) && !pointsBack,
    );
    const nearby = [back && groupsIn(back).at(-1), next && groupsIn(next)[0]].filter(
      (each) => each !== undefined,
    );
    const clause = clausesOf(before).at(-1) ?? [];
    let found =
      source(
        "phrase",
        [],
        [
          parallel.findLast(({ start }) => start < phrase.end) ??
            parallel[0] ??
            ownGroup(phrase, groupsIn(phrase)),
        ],
      ) ??
      source("clause", [back ?? next ?? phrase], nearby[0]?.isAttached ? nearby : nearby.slice(0, 1)) ??
      source("sentence", clause.slice(-1), [topicOf(clause)]);
    for (const span of passage.headings) found ??= inSpan("heading", span);
    for (const span of passage.context) found ??= inSpan("context", span);
    const last = dimension === "period" ? after.filter(trails).slice(0, 1) : [];
    return found ?? source("context", last, last.flatMap(groupsIn));
  }
}
