import { groupBy } from "../../../core/maps.ts";
import { clip } from "../../../core/words.ts";
import { claimOf } from "../claims.ts";
import type { Evidence } from "../evidence.ts";
import type { Span } from "../layout.ts";
import type { Movement } from "../movement.ts";
import { type Period, whenNamed } from "../periods.ts";
import type { Phrase } from "../phrases.ts";
import type { Place } from "../place.ts";
import type { Written } from "../scan.ts";
import { changeIn, isRestated, signOf } from "../wording.ts";
import type { Document } from "./document.ts";
import { type Entry, seriesOf, wordingOf } from "./entry.ts";
import { stanceAt } from "./stance.ts";
import { isOfQuarter } from "./times.ts";

/** Reads a document's sentences as an answer's are read. */

const LONGEST_SHOWN = 160;

/** What a comparison gives without a year of its own is of the year before. */
function periodOf(place: Place): Period | undefined {
  const isDated = ({ period }: { period?: Period | undefined }): boolean => !!period?.year;
  const source = place.find("period", isDated);
  const listed = place.named("period").flatMap(({ period }) => (period?.year ? period : []));
  // In "$5B or 4%, and $3B or 2%, for 2025 and 2024, respectively", each kind of figure takes the years in turn.
  const isAlike = ({ figure }: Phrase): boolean =>
    !!figure && (figure.kind === "percent") === (place.phrase.figure?.kind === "percent");
  const turn = place.before.filter(isAlike).length % listed.length;
  const isInTurn = /respectively/.test(place.words) && listed.length > 1 && source?.periods.length !== 1;
  const [period, other] = isInTurn ? listed.slice(turn, turn + 1) : (source?.periods ?? []);
  const isBefore =
    source?.reach !== "phrase" &&
    !isInTurn &&
    !isRestated(place.words) &&
    (place.phrase.role === "comparison" ||
      (place.names("period") && place.find("period")?.periods[0]?.relative === "before"));
  return period?.year && !other ? { ...period, year: period.year - Number(isBefore) } : undefined;
}

/** The words that name a figure: its own, or else the last before it in its clause or sentence that name anything. */
function nameOf({ terms }: Document, { phrase, before, sentence }: Place): string[] {
  const clause = sentence.filter(
    (each) => each.clause === phrase.clause && each.role === "main" && !each.figure,
  );
  // "Two-thirds (68%) of our managers" is named after its bracket.
  const next = sentence[before.length + 1];
  const own = next && !next.figure && /^\W*of\b/.test(next.shape) ? [phrase, next] : [phrase];
  const names = [terms(own), ...before.toReversed().map((each) => terms([each]))];
  return [
    ...new Set([
      ...(names.find(({ length }) => length > 0) ?? []),
      ...terms(clause.filter(({ start }) => start < phrase.start)),
    ]),
  ];
}

/** In "rose $5B, or 4%, and $3B", all are changes. */
function movementAt({ phrase, before }: Place, own: Movement): Movement {
  const ways = before.map(({ figure, lead, tail }) => (figure ? changeIn(lead, tail) : ""));
  const way = /^\W*(?:or|and)\W*#/.test(phrase.shape) && ways.findLast(Boolean);
  return way ? { form: "change", way } : own;
}

/** A number with the period, the company and the sign that its sentence gives it. */
function inSentence(number: Evidence, place: Place, figure: Written): Evidence {
  const [claim, period] = [claimOf(place, figure), periodOf(place)];
  const { form, way } = movementAt(place, claim);
  const isFall = form === "change" && !figure.sign && signOf(way) < 0;
  const { value, url, line } = number.match;
  return {
    ...number,
    change: form === "change" ? "yearly" : undefined,
    when: period ? whenNamed(period) : number.when,
    subjects: number.subjects.length > 0 ? number.subjects : claim.subjects,
    match: {
      ...number.match,
      value: isFall ? -value : value,
      // `sources` shows the sentence, if a link leads to its document.
      line: url ? clip(place.words.trim(), LONGEST_SHOWN) : line,
    },
  };
}

/** `headings` are those that a paragraph stands under. */
export function entriesOfSentences(
  document: Document,
  block: Span,
  numbers: Evidence[],
  headings: Span[],
): Entry[] {
  const read = numbers.flatMap((number) => {
    const figure = document.figures.get(number.prose?.start ?? -1);
    const place = figure && document.outline.placeOf(figure);
    if (!place) return [];
    const evidence = inSentence(number, place, figure);
    return [{ evidence, name: nameOf(document, place), stance: stanceAt(place), place }];
  });
  const entries = groupBy(read, ({ name, stance, place }) => [place.passage.start, name, stance].join());
  return [...entries.values()].flatMap((same) =>
    same.slice(0, 1).map(({ name, stance, place: { phrase, passage, words } }) => ({
      ...{ label: phrase.lead, block, name, stance, isRow: false },
      around: document.terms([passage, ...headings]),
      series: seriesOf(same.map(({ evidence }) => evidence)),
      sentence: {
        wording: wordingOf(words),
        isQuarterly: isOfQuarter([words, ...headings.map(document.words)]),
      },
    })),
  );
}
