import { sum } from "d3-array";
import { getOrInsert, groupBy } from "../../../core/maps.ts";
import type { Evidence } from "../evidence.ts";
import type { Span } from "../layout.ts";
import type { Names } from "../names.ts";
import type { Phrase } from "../phrases.ts";
import type { Place } from "../place.ts";
import type { Facts } from "../series.ts";
import { entriesOf } from "./document.ts";
import type { Entry } from "./entry.ts";
import { termFor, termsIn } from "./terms.ts";

/** An entry with how well a figure's words name it. */
export type Ranked = Entry & {
  score: number;
  /** The share of its own name that those words have, and the terms of it that they lack. */
  coverage: number;
  lacking: string[];
  /** Some of its name is in the figure's own words, or in those that it plainly goes on from. */
  isNear: boolean;
  /** The figure's words name something else, as "success rate" does beside "error rate", or "sales in Japan" beside "sales". */
  isRenamed: boolean;
};

/** The terms that may name a figure. */
type Naming = {
  weights: Map<string, number>;
  near: Set<string>;
  /** Those of its own that follow a word which no document has. */
  afterUnknown: string[];
  /** Those of a place or a business that it is limited to, as in "sales in Japan". */
  limits: string[];
};

/** What an earlier figure of the answer turned out to be. */
type Found = { entry: Entry; evidence: Evidence };

/** How much a term counts, by how many stretches of the answer that name something lie between it and the figure. */
const WEIGHTS = [1, 0.35, 0.2, 0.12, 0.1];
/** The same for a term that stands around an entry, and not in its name. */
const AROUND = 0.7;
/** An entry counts this much with none of its name, and 1 more with all of it. */
const LEAST_COVERAGE = 0.4;
/** Of a long name, only so many of the rarest terms are expected. */
const EXPECTED = { row: 6, sentence: 3 };
const MOST_BEFORE = 4;
/** An answer need not say that a figure is of the whole. */
const WHOLE = ["total", "consoli"];
const HALF = 0.5;
const LIMIT = /(?<= in (?:the )?)\p{Lu}\p{Ll}+/gu;
/** How many characters are read, so that no answer can hold up the process. */
const READ = { inAll: 80_000, longest: 30_000 };
/** A text counts as at least so many characters, and so many for each of its numbers. */
const LEAST_SIZE = { text: 1500, number: 30 };

type Text = [text: string, numbers: Evidence[]];

/** The texts that are within the limits. An answer is most often about the newest. */
function withinLimits(texts: Text[]): Text[] {
  const kept: Text[] = [];
  let left = READ.inAll;
  for (const each of texts.toReversed()) {
    const [{ length }, numbers] = each;
    const count = new Set(numbers.map(({ prose }) => prose?.start)).size;
    const size = Math.max(length, LEAST_SIZE.text, count * LEAST_SIZE.number);
    if (length > READ.longest || size > left) continue;
    left -= size;
    kept.unshift(each);
  }
  return kept;
}

/** The stretches of an answer that may name a figure, the nearest first. */
function stretchesOf({ phrase, passage, sentence, before }: Place): Span[][] {
  const isOfClause = ({ clause }: Phrase): boolean => clause === phrase.clause;
  const after = sentence.slice(before.length + 1).filter(({ figure }) => !figure);
  return [
    [
      phrase,
      ...passage.headings,
      ...before.filter((each) => isOfClause(each) && !each.figure && each.role === "main"),
    ],
    before.filter(isOfClause),
    after.filter(isOfClause),
    ...[
      ...before.filter((each) => !isOfClause(each)).reverse(),
      ...passage.context.slice(0, MOST_BEFORE),
    ].map((each) => [each]),
    after,
  ];
}

/** The text in a thread's results, as entries that an answer's figures are held against. */
export class Documents {
  /** The numbers of the texts that are past the limit. */
  readonly unread: Evidence[];
  readonly #facts: Facts;
  readonly #entries: Entry[];
  /** How rare each term is among the entries. */
  readonly #rarity = new Map<string, number>();
  readonly #found = new Map<Phrase, Found>();

  constructor(facts: Facts, names: Names) {
    this.#facts = facts;
    const numbers = facts.all.filter(({ prose, match }) => prose && match.from === "tool");
    const texts = [...groupBy(numbers, ({ prose }) => prose?.text ?? "")];
    const read = withinLimits(texts);
    this.unread = texts.flatMap((each) => (read.includes(each) ? [] : each[1]));
    this.#entries = read.flatMap(([text, own]) => entriesOf(text, own, names));
    const terms = this.#entries.flatMap(({ name, around }) => [...new Set([...name, ...around])]);
    for (const [term, { length }] of groupBy(terms, (each) => each))
      this.#rarity.set(term, Math.log(1 + this.#entries.length / length));
  }

  /** Counts work towards the limit for one answer. */
  spend(work: number): void {
    this.#facts.spend(work);
  }

  remember(phrase: Phrase, found: Found): void {
    this.#found.set(phrase, found);
  }

  foundIn(phrases: Phrase[]): Found[] {
    return phrases.flatMap((phrase) => this.#found.get(phrase) ?? []).slice(-MOST_BEFORE);
  }

  /** The entries of a table or paragraph, in its order. */
  entriesIn(block: Span): Entry[] {
    return this.#entries.filter((each) => each.block === block);
  }

  /** Every entry, the best named first. */
  rankedFor(place: Place): Ranked[] {
    this.spend(this.#entries.length / 2 + this.unread.length / 100);
    const naming = this.#namingOf(place);
    return this.#entries.map((entry) => this.#ranked(entry, naming)).sort((a, b) => b.score - a.score);
  }

  #namingOf(place: Place): Naming {
    const { text, mentions } = place.outline;
    const stretches = stretchesOf(place).map((spans) =>
      spans.flatMap((span) => termsIn(text, mentions, span)),
    );
    const [own = [], ...others] = stretches.map((terms) => terms.filter((term) => this.#rarity.has(term)));
    // A figure that names nothing goes on about the one before. Words that no document has may name something new.
    const last = own.length === 0 ? (this.foundIn(place.before).at(-1)?.entry.name ?? []) : [];
    const [nearest = [], ...further] = [own, ...others].filter(({ length }) => length > 0);
    const near = new Set(own.length > 0 || stretches[0]?.length === 0 ? [...nearest, ...last] : []);
    const weights = new Map<string, number>();
    for (const [at, terms] of [[...nearest, ...last], ...further].entries())
      for (const term of terms)
        getOrInsert(weights, term, () => WEIGHTS[Math.min(at, WEIGHTS.length - 1)] ?? 0);
    const [written = []] = stretches;
    const afterUnknown = written.slice(1).filter((_, at) => !this.#rarity.has(written[at] ?? ""));
    const limits = [...place.outline.wordsIn(place.phrase).matchAll(LIMIT)].flatMap(({ index, 0: word }) => {
      const start = place.phrase.start + index;
      return termsIn(text, mentions, { start, end: start + word.length });
    });
    return { weights, near, afterUnknown, limits };
  }

  #ranked(entry: Entry, { weights, near, afterUnknown, limits }: Naming): Ranked {
    const { label, name, around, series, block, isRow, stance, sentence } = entry;
    const rarity = (term: string): number => this.#rarity.get(term) ?? 0;
    const worth = (term: string): number => rarity(term) * (weights.get(term) ?? 0);
    const needed = name.filter((term) => !WHOLE.includes(term));
    const expected = needed
      .map(rarity)
      .sort((a, b) => b - a)
      .slice(0, isRow ? EXPECTED.row : EXPECTED.sentence);
    const lacking = isRow && weights.has(termFor(label)) ? [] : needed.filter((term) => !weights.has(term));
    const coverage = Math.min(1, (sum(needed, rarity) - sum(lacking, rarity)) / sum(expected)) || 0;
    const shared = sum(name, worth) + AROUND * sum(around, (term) => (name.includes(term) ? 0 : worth(term)));
    const score = shared * (LEAST_COVERAGE + coverage);
    const isNear = name.some((term) => near.has(term));
    const isRenamed =
      (coverage <= HALF && name.some((term) => afterUnknown.includes(term))) ||
      limits.some((term) => !name.includes(term) && !around.includes(term));
    // This runs for every entry and figure, and spreading `entry` would take most of the check's time.
    return {
      label,
      name,
      around,
      series,
      block,
      isRow,
      stance,
      sentence,
      lacking,
      coverage,
      score,
      isNear,
      isRenamed,
    };
  }
}
