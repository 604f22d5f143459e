import { clip, count } from "../../core/words.ts";
import type { ListedFigure } from "../exhibit.ts";
import type { CheckedFigure } from "./check.ts";
import { codeIn } from "./layout.ts";

const MOST_FROM_CODE = 10;
const MOST_LISTED = 200;

const failed = ({ match, unread }: CheckedFigure): boolean => !match && !unread;

export const markOf = ({ fault, unread, isQuotation }: Omit<ListedFigure, "match">): string =>
  unread ? "not checked" : `⚠️ ${fault ?? (isQuotation ? "not found in the sources" : "unverified")}`;

/** The answer, with a mark after each figure that did not pass. Code is never edited, so a block's marks follow the answer. */
export function markUnverified(answer: string, figures: readonly CheckedFigure[]): string {
  const code = codeIn(answer);
  const inBlocks: string[] = [];
  let [marked, from] = ["", 0];
  for (const figure of figures.filter(({ match }) => !match)) {
    const around = code.find(({ start, end }) => start <= figure.start && figure.start < end);
    if (around?.isBlock) {
      inBlocks.push(`${figure.text} (${markOf(figure)})`);
      continue;
    }
    const end = Math.max(from, around?.end ?? figure.end);
    marked += `${answer.slice(from, end)} (${markOf(figure)})`;
    from = end;
  }
  const more = inBlocks.length > MOST_FROM_CODE ? ", and more" : "";
  const note =
    inBlocks.length > 0
      ? `In the code block: ${inBlocks.slice(0, MOST_FROM_CODE).join(", ")}${more}.\n\n`
      : "";
  return `${note}${marked}${answer.slice(from)}`;
}

function counted(figures: readonly CheckedFigure[]): string {
  const quotations = figures.filter(({ isQuotation }) => isQuotation).length;
  const numbers = figures.length - quotations;
  return [numbers > 0 && count(numbers, "figure"), quotations > 0 && count(quotations, "quotation")]
    .filter(Boolean)
    .join(" and ");
}

/** A `warning` goes above the answer, and a `note` under it. Only what a tool's result bears out is called checked. */
export function summarise(figures: readonly CheckedFigure[]): { warning: string; note: string } {
  const wrong = figures.filter(failed);
  const matched = figures.filter(({ match }) => match?.from === "tool");
  const repeated = figures.filter(({ match }) => match?.from === "user");
  const unsure = figures.filter(({ match }) => match?.from === "unsure");
  const unread = figures.filter((figure) => figure.unread);
  const notes = [
    matched.length > 0 && `${counted(matched)} checked and matched.`,
    repeated.length > 0 && `Not checked: ${counted(repeated)} taken from what was said in this thread.`,
    unsure.length > 0 &&
      `Not checked: ${counted(unsure)} found in the results, but worded too loosely to confirm (${clip(unsure.map(({ text }) => text).join(", "), MOST_LISTED)}).`,
    unread.length > 0 && `Not checked: ${counted(unread)} that could not be read.`,
  ];
  const isMixed = new Set(figures.map(({ isQuotation }) => isQuotation)).size > 1;
  const failures = isMixed ? counted(wrong) : `${wrong.length} of ${counted(figures)}`;
  return {
    warning: wrong.length > 0 ? `⚠️ ${failures} did not match the tool results.` : "",
    note: notes.filter(Boolean).join(" "),
  };
}

/** Years, days, list numbers and names such as 10-K are no figures. */
const NUMBER =
  /https?:\/\/\S+|^ *\d+[.)](?= |$)|(?<![$€£¥\d.,])\b(?:(?:19|20)\d\d(?:-\d\d-\d\d)?(?![.,]?\d)|\d+-[A-Z]\b|(?:FY|CY|Q|H)\d+)|(\d+(?:[.,]\d+)*)/gm;
/** A quotation may not have ended yet. */
const QUOTATION = /^(>).+|(["“„«])[^"“”«»\n]*(["”“»]?)/gm;

/** A draft has not been checked, so its figures and quotations are withheld. */
export const withholdFigures = (draft: string): string =>
  draft
    .replace(QUOTATION, (_, block?: string, open?: string, close?: string) =>
      block ? "> …" : `${open}…${close}`,
    )
    .replace(NUMBER, (all, number?: string) => (number ? "…" : all));
