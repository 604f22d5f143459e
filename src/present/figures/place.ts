import { getOrInsert } from "../../core/maps.ts";
import { type Group, type Masked, masked } from "./groups.ts";
import { contains, lastFrom, type Passage, passagesOf, type Span } from "./layout.ts";
import type { Mention, Names } from "./names.ts";
import type { Period } from "./periods.ts";
import { type Phrase, phrasesOf } from "./phrases.ts";
import { periodsIn } from "./relative-periods.ts";
import { announcedScales, type Written } from "./scan.ts";
import { idsOf, search, type Source } from "./search.ts";

const LONGEST_SENTENCE = 2000;

/** A text with its figures and names, read into phrases as they are needed. */
export class Outline {
  readonly text: string;
  /** The periods in the question that the text answers. */
  readonly asked: Period[];
  /** The companies in that question. */
  readonly askedOf: () => string[];
  readonly scales: number[];
  readonly mentions: Mention[];
  readonly #masked: Masked;
  readonly #passages: Passage[];
  readonly #places = new Map<Phrase, Place>();
  readonly #phrases = new Map<string, Phrase[]>();

  constructor(text: string, figures: Written[], names: Names, question = "") {
    // Emphasis and the addresses of links would come between a figure and its names.
    this.text = text.replace(/[*_`[]|\]\([^)\]\s]*\)|https?:\/\/\S+/g, (markup) => " ".repeat(markup.length));
    this.#masked = masked(this.text, figures, names.in(this.text));
    this.mentions = this.#masked.mentions;
    [this.scales, this.#passages] = [announcedScales(text), passagesOf(text)];
    this.asked = periodsIn(question).map(({ period }) => period);
    let subjects: string[] | undefined;
    this.askedOf = () =>
      (subjects ??= idsOf(names.in(question).filter(({ dimension }) => dimension === "subject")));
  }

  wordsIn = ({ start, end }: Span): string => this.text.slice(start, end);

  phrasesIn = (span: Span): Phrase[] => {
    if (span.end - span.start > LONGEST_SENTENCE) return [];
    return getOrInsert(this.#phrases, `${span.start} ${span.end}`, () => phrasesOf(this.#masked, span));
  };

  placeOf({ start }: Span): Place | undefined {
    const passage = lastFrom(this.#passages, start);
    const sentence = passage ? this.phrasesIn(passage) : [];
    const phrase = sentence.findLast((each) => each.start <= start) ?? sentence[0];
    return passage && phrase && getOrInsert(this.#places, phrase, () => new Place(this, passage, phrase));
  }
}

/** A phrase in its sentence or cell, and the names that hold for it. */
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
    return this.find(dimension, (each) => !contains(this.phrase, each) && accept?.(each) !== false);
  }

  find(dimension: Group["dimension"], accept?: (mention: Mention) => boolean): Source | undefined {
    if (accept) return search(this, dimension, accept);
    if (!this.#found.has(dimension))
      this.#found.set(
        dimension,
        search(this, dimension, () => true),
      );
    return this.#found.get(dimension);
  }
}
