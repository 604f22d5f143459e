import type { Evidence } from "./evidence.ts";
import type { Surroundings } from "./surroundings.ts";
import { looksBack, nicknamesOf, quartersIn, vocabularyOf, wordsOf, yearsIn } from "./wording.ts";

/** How well the words around a figure describe a number. */
export interface Agreement {
  /** The words name another subject, line or period. */
  conflicts: boolean;
  score: number;
}

/** A name counts as mentioned if this share of its words is there. */
const MOST_WORDS = 0.6;

const shares = <Item>(a: Item[], b: Item[]): boolean => a.some((each) => b.includes(each));

/** If either side names nothing, that does not count as a mismatch. */
const disagree = <Item>(a: Item[], b: Item[]): boolean => a.length > 0 && b.length > 0 && !shares(a, b);

function memoize<Value>(compute: (key: string) => Value): (key: string) => Value {
  const known = new Map<string, Value>();
  return (key) => {
    const value = known.get(key) ?? compute(key);
    known.set(key, value);
    return value;
  };
}

/** The subjects and lines that the tool results name, and a judge of which ones a sentence means. */
export class Names {
  readonly #words = memoize(wordsOf);
  readonly #vocabulary = memoize(vocabularyOf);
  /** For each subject, by its first name, the words that stand for it. */
  readonly #subjects = new Map<string, Set<string>>();
  readonly #rates = new Set<string>();
  readonly #amounts = new Set<string>();

  constructor(evidence: Evidence[]) {
    const nicknames = memoize(nicknamesOf);
    for (const { subjects, lines, kind } of evidence) {
      for (const line of lines) (kind === "percent" ? this.#rates : this.#amounts).add(line);
      if (!subjects[0]) continue;
      const known = this.#subjects.get(subjects[0]) ?? new Set();
      for (const word of subjects.flatMap(nicknames)) known.add(word);
      this.#subjects.set(subjects[0], known);
    }
  }

  judge(around: Surroundings, isPercent: boolean): (evidence: Evidence) => Agreement {
    const [phrase, sentence] = [vocabularyOf(around.phrase), vocabularyOf(around.sentence)];
    const nearest = this.#subjectsIn(phrase);
    const named = this.#subjectsIn(sentence);
    const above = this.#subjectsIn(vocabularyOf(around.above));
    // "NVIDIA's is higher than Apple's" names one subject, and "its margin beats Apple's" has two.
    const allowed = named.length === 0 ? above : looksBack(around.sentence) ? [...named, ...above] : named;
    const lines = [...(isPercent ? this.#rates : this.#amounts)];
    const namedLines = lines.filter((line) => this.#share([line], phrase) === 1);
    const years = yearsIn(around.sentence);
    const quarters = quartersIn(around.sentence);
    const comparing = looksBack(around.phrase);

    return ({ subjects: [subject], lines: own, periods, nearby }) => {
      const beside = nearby === undefined ? undefined : this.#vocabulary(nearby);
      const ownSubjects = subject ? [subject] : beside ? this.#subjectsIn(beside) : [];
      const when = periods.join(" ");
      const [ownYears, ownQuarters] = [yearsIn(when), quartersIn(when)];
      const wrongSubject = disagree(allowed, ownSubjects);
      const otherLine = beside
        ? this.#share(namedLines, beside) < 1
        : own.length > 0 && this.#share(own, sentence) < MOST_WORDS;
      const wrongLine = namedLines.length > 0 && otherLine;
      const wrongYear = disagree(years, ownYears);
      const wrongQuarter = disagree(quarters, ownQuarters);
      const justBefore =
        comparing &&
        (!wrongYear ||
          shares(
            years,
            ownYears.map((year) => year + 1),
          ));
      return {
        conflicts: wrongSubject || wrongLine || ((wrongYear || wrongQuarter) && !justBefore),
        score:
          2 * Number(nearest.includes(subject ?? "")) +
          2 * Number(allowed.includes(subject ?? "")) +
          // A line of its own is a better source than a mention in passing.
          Number(own.length > 0) +
          2 * this.#share(own, phrase) +
          this.#share(own.slice(0, 1), sentence) +
          Number(shares(yearsIn(around.phrase), ownYears)) +
          Number(shares(years, ownYears)) +
          Number(shares(quarters, ownQuarters)),
      };
    };
  }

  #subjectsIn(words: Set<string>): string[] {
    return [...this.#subjects]
      .filter(([, names]) => [...names].some((name) => words.has(name)))
      .map(([key]) => key);
  }

  /** How much of a name is among `words`, from 0 to 1, for the best of several names. */
  #share(names: string[], words: Set<string>): number {
    return names.reduce((most, name) => {
      const parts = this.#words(name);
      return Math.max(most, parts.filter((part) => words.has(part)).length / (parts.length || 1));
    }, 0);
  }
}
