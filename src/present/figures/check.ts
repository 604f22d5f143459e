import type { ToolResult } from "../dataset.ts";
import { type Evidence, gatherEvidence, type Match } from "./evidence.ts";
import { Names } from "./names.ts";
import { announcedScales, scan, type Written } from "./scan.ts";
import { type Surroundings, surroundingsOf } from "./surroundings.ts";
import { allowsNegative, directionIn, hedgeIn } from "./wording.ts";

/** An amount or percentage in an answer. `answer.slice(start, end)` is its `text`. */
export interface CheckedFigure {
  text: string;
  start: number;
  end: number;
  /** Absent if the figure is unverified. */
  match?: Match;
}

/** Below this chance of matching by luck, a match stands even under the wrong name. */
const LUCK = 0.01;
/** "About $400B" may be this far out, however many zeros it has. */
const ROUGH_SHARE = 0.05;
/** Absorbs the error of binary fractions at the very edge of a range. */
const EPSILON = 1e-12;
/** Figures past this many are left unverified, so that no answer can hold up the process. */
const MAX_FIGURES = 500;
const MARK = " (⚠️ unverified)";

type Range = [low: number, high: number];

/** The true values that a figure could honestly stand for. */
function rangeOf({ size, step, coarseStep, scaled }: Written, lead: string): Range {
  const hedge = hedgeIn(lead);
  const rough = Math.max(step, Math.min(coarseStep, size * ROUGH_SHARE * 2));
  if (hedge === "atLeast") return [size, size + rough];
  if (hedge === "atMost") return [size - rough, size];
  // The trailing zeros of "$94,900,000,000" are rounding, not exact digits.
  const padded = !scaled && size >= 1e6 ? Math.min(coarseStep, size / 100) : step;
  const width = hedge ? rough : Math.max(step, padded);
  return [size - width / 2, size + width / 2];
}

function comparable(figure: Written, { kind, currency }: Evidence): boolean {
  if (figure.kind === "percent" || kind === "percent") return figure.kind === kind;
  if (figure.kind !== "money") return true;
  return kind !== "count" && (!currency || !figure.currencies || figure.currencies.includes(currency));
}

/** A sign is often put in words, as in "a loss of $5M". Prose in a result may have done the same. */
function signAgrees(figure: Written, around: Surroundings, { match, lines }: Evidence): boolean {
  const direction = figure.sign || directionIn(around.lead);
  if (match.value < 0) {
    const implied = around.lead.endsWith("(") || /^–|\(/.test(figure.text) || allowsNegative(around.sentence);
    return direction < 0 || (direction === 0 && implied);
  }
  // Spending is reported as a positive amount, and shown with either sign.
  const isSpending =
    figure.kind !== "percent" &&
    figure.sign < 0 &&
    !/income|profit|earnings|flow|change|gain/i.test(lines[0] ?? "");
  return direction >= 0 || lines.length === 0 || isSpending;
}

/** Numbers of this size are taken to be spread evenly over a factor of two either way. */
function chanceOfLuck([low, high]: Range, evidence: Evidence[]): number {
  const sizes = new Set(evidence.map(({ match }) => Math.abs(match.value)));
  const neighbours = [...sizes].filter((size) => size > low / 2 && size < high * 2).length;
  return (neighbours * (high - low)) / (high * 1.5);
}

function findMatch(
  figure: Written,
  around: Surroundings,
  scales: number[],
  { evidence, names }: { evidence: Evidence[]; names: Names },
): Match | undefined {
  const [low, high] = rangeOf(figure, around.lead);
  const asPercent =
    figure.kind === "plain" && around.phrase.includes("%") ? { ...figure, kind: "percent" as const } : figure;
  const pool = evidence.filter((each) => comparable(asPercent, each));
  const judge = names.judge(around, asPercent.kind === "percent");
  const candidates = (figure.scaled || asPercent.kind === "percent" ? [1] : [1, ...scales]).flatMap(
    (scale) => {
      const range: Range = [low * scale * (1 - EPSILON), high * scale * (1 + EPSILON)];
      const hits = pool.filter((each) => {
        const size = Math.abs(each.match.value);
        return size >= range[0] && size <= range[1] && signAgrees(figure, around, each);
      });
      const isTelling = hits.length > 0 && chanceOfLuck(range, pool) < LUCK;
      return hits
        .map((each) => ({
          ...judge(each),
          match: each.match,
          error: Math.abs(Math.abs(each.match.value) / scale - figure.size),
        }))
        .filter(({ conflicts }) => isTelling || !conflicts);
    },
  );
  return candidates.sort(
    (a, b) => Number(a.conflicts) - Number(b.conflicts) || b.score - a.score || a.error - b.error,
  )[0]?.match;
}

/**
 * Matches each amount and percentage in an answer to the tool results or the user's own words.
 *
 * Among thousands of numbers, something always rounds to "46%". So the fewer digits a figure has for the
 * numbers it competes with, the more its match must also agree with the subject, line and period named
 * beside it. A figure too precise to match by luck matches under any name, and its match shows the mistake.
 */
export function checkFigures(
  answer: string,
  sources: { results: readonly ToolResult[]; userTexts: readonly string[] },
): CheckedFigure[] {
  const figures = scan(answer).filter(({ isFigure }) => isFigure);
  if (figures.length === 0) return [];
  const evidence = gatherEvidence(sources.results, sources.userTexts);
  const known = { evidence, names: new Names(evidence) };
  const scales = announcedScales(answer);
  return figures.flatMap((figure, index) => {
    const { text, start, end } = figure;
    if (index >= MAX_FIGURES) return [{ text, start, end }];
    const around = surroundingsOf(answer, figures, index);
    if (around.inCode && figure.kind === "plain") return [];
    // A number of five digits with no unit is often in millions, as in a financial statement.
    const unstated = figure.size / figure.coarseStep >= 1000 && figure.step === 1 ? [1e3, 1e6] : [];
    const match = findMatch(figure, around, [...new Set([...scales, ...unstated])], known);
    return [{ text, start, end, ...(match && { match }) }];
  });
}

/** The answer, with a mark after each figure that matched nothing. */
export function markUnverified(answer: string, figures: readonly CheckedFigure[], mark = MARK): string {
  const ends = figures.filter(({ match }) => !match).map(({ end }) => end);
  return [0, ...ends].map((from, index) => answer.slice(from, ends[index])).join(mark);
}
