import type { ToolResult } from "../dataset.ts";
import { type Claim, claimOf } from "./claims.ts";
import { Documents } from "./documents/index.ts";
import type { Evidence, Match } from "./evidence.ts";
import { gatherEvidence, subjectsIn } from "./gather.ts";
import { judge } from "./judge.ts";
import {
  codeIn,
  contains,
  isInAny,
  lastFrom,
  type Passage,
  passagesOf,
  type Span,
  within,
} from "./layout.ts";
import { describe } from "./describe.ts";
import { Names } from "./names.ts";
import { Outline } from "./place.ts";
import { quotationsIn } from "./quotations.ts";
import { scan, unreadableIn, type Written, YEAR } from "./scan.ts";
import { Facts, TooMuchWork } from "./series.ts";
import { isUnclear } from "./unknown-names.ts";
import type { Verdict } from "./verdict.ts";

/** An amount, percentage or quotation in an answer. `answer.slice(start, end)` is its `text`. */
export interface CheckedFigure extends Span {
  text: string;
  /** Absent unless it passed. See `from` for whether it was checked. */
  match?: Match;
  /** What is wrong with it, if the results hold it under other names. */
  fault?: string;
  /** Where a second reading found another number, if a link leads there. */
  instead?: Omit<Match, "from" | "value"> | undefined;
  /** It could not be read, so nothing is known about it. */
  unread?: true;
  isQuotation?: true;
}

/** What an answer is held against. */
type Given = { results: readonly ToolResult[]; userTexts: readonly string[] };

/** A figure, with what its words say that it is, if they could be read, and the number that it was taken for. */
export type Finding = { figure: CheckedFigure; claim?: Claim; evidence?: Evidence | undefined };

/** Figures past this many are not checked, so that no answer can hold up the process. */
const MAX_FIGURES = { inAnswer: 500, inSentence: 40 };

const RATIO_BEFORE = /\b(?:P\/E|ratio|EPS|cover(?:age)?) (?:of|was|is) (?:about )?$/i;
const WHOLE_NUMBER = /^[\s*_(+−-]*\d+[\s*_)]*$/;
/** Column headings under which 2025 is an amount, and those under which no number is. */
const AMOUNT_HEADING = /\$|\d{2}|\bin\b|\(/;
const LABEL_HEADING = /#|\b(?:rank|no|year|quarter|item|id|cik|page|weeks)\W*$/i;

const followsRatio = (answer: string, { size, start }: Written): boolean =>
  size < 1900 && RATIO_BEFORE.test(answer.slice(Math.max(0, start - 30), start));

function fillsCell(answer: string, number: Written, cell: Passage): boolean {
  const words = ({ start, end }: Span): string => answer.slice(start, end);
  const heading = cell.headings[0] ? words(cell.headings[0]) : "";
  const isYear = YEAR.test(number.text) && (cell.isUnheaded || !AMOUNT_HEADING.test(heading));
  return WHOLE_NUMBER.test(words(cell)) && !isYear && !LABEL_HEADING.test(heading);
}

/** A whole number is a figure where it fills a table's cell, or follows the name of a ratio. */
function figuresIn(answer: string, passages: Passage[]): Written[] {
  const code = codeIn(answer).filter(({ isBlock }) => !isBlock);
  const cells = passages.filter(({ headings }) => headings.length > 0);
  return scan(answer).filter((number) => {
    if (number.kind === "plain" && isInAny(code, number)) return false;
    if (number.isFigure) return true;
    const cell = lastFrom(cells, number.start);
    return cell && contains(cell, number) ? fillsCell(answer, number, cell) : followsRatio(answer, number);
  });
}

const unreadOf = ({ text, start, end }: CheckedFigure): Finding => ({
  figure: { text, start, end, unread: true },
});

function withinLimits(passages: Passage[], figures: Written[]): Written[] {
  const first = figures.slice(0, MAX_FIGURES.inAnswer);
  return passages.flatMap((passage) => within(passage, first).slice(0, MAX_FIGURES.inSentence));
}

function outcomeOf(
  verdict: Verdict | undefined,
  claim: Claim,
  answer: string,
): Pick<CheckedFigure, "match" | "fault" | "unread"> {
  if (!verdict) return {};
  const { evidence, faults } = verdict;
  if (isUnclear(claim, evidence, faults)) return { unread: true };
  if (faults.length > 0) return { fault: describe(evidence, faults, answer) };
  const { match } = evidence;
  if (match.from !== "unsure") claim.phrase.matched = evidence;
  return { match: verdict.isGuess && match.from === "tool" ? { ...match, from: "unsure" } : match };
}

/** What the rules find of each figure and quotation, in order, and the numbers that they had to go on. */
export type Examined = { findings: Finding[]; evidence: Evidence[] };

export function examine(answer: string, { results, userTexts }: Given): Examined {
  const quotations = quotationsIn(answer, results, userTexts);
  const isOwn = (span: Span): boolean => !isInAny(quotations, span);
  const passages = passagesOf(answer);
  const written = figuresIn(answer, passages).filter(isOwn);
  const figures = withinLimits(passages, written);
  const unread = [
    ...written.filter((each) => !figures.includes(each)),
    ...unreadableIn(answer).filter(isOwn),
  ].map(unreadOf);
  if (written.length + quotations.length === 0) return { findings: unread, evidence: [] };

  const evidence = gatherEvidence(results, userTexts);
  const names = new Names(evidence, subjectsIn(results));
  const outline = new Outline(answer, figures, names, userTexts.at(-1));
  const facts = new Facts(evidence);
  // Text is read only if some figure is not found in data.
  let read: Documents | undefined;
  const documents = (): Documents => (read ??= new Documents(facts, names));
  const checked = figures.map((figure): Finding => {
    const { text, start, end } = figure;
    try {
      facts.spend(evidence.length / 100);
      const place = outline.placeOf(figure);
      if (!place) return unreadOf(figure);
      const claim = claimOf(place, figure);
      const verdict = judge(facts, documents, claim);
      const outcome = outcomeOf(verdict, claim, answer);
      return { figure: { text, start, end, ...outcome }, claim, evidence: verdict?.evidence };
    } catch (error) {
      if (error instanceof TooMuchWork) return unreadOf(figure);
      throw error;
    }
  });
  const quoted = quotations.map(({ matches, ...quotation }): Finding => {
    const named = outline.placeOf(quotation)?.find("subject", (each) => !contains(quotation, each));
    const said = named?.ids ?? [];
    const match = matches.find(({ subject }) => !subject || said.length === 0 || said.includes(subject));
    const outcome = match ? { match } : matches[0] && { fault: `these are ${matches[0].subject}'s words` };
    return { figure: { ...quotation, isQuotation: true, ...outcome } };
  });
  const findings = [...checked, ...quoted, ...unread].sort((a, b) => a.figure.start - b.figure.start);
  return { findings, evidence };
}

/**
 * Holds each amount, percentage and quotation of an answer against the tool results. A figure passes only if a
 * result rounds to it and has the subject, segment, line, period, sign and direction that the answer gives it.
 */
export const checkFigures = (answer: string, given: Given): CheckedFigure[] =>
  examine(answer, given).findings.map(({ figure }) => figure);
