import { Decimal } from "decimal.js";
import type { Fact } from "./facts.ts";

/** An exact value, and how it came about. */
export interface Figure {
  value: Decimal;
  /** The reported facts behind it: one, unless it is derived. */
  facts: Fact[];
  /** For a derived figure, the rule in words and the same with its numbers. */
  derived?: { formula: string; arithmetic: string };
  notes: string[];
}

/** A placeholder for a missing figure. It is never read as zero. */
export interface Gap {
  value: null;
  reason: string;
}

export type Reading = Figure | Gap;

export const gap = (reason: string): Gap => ({ value: null, reason });

export const NOT_REPORTED = gap("not reported");

export const isFigure = (reading: Reading | undefined): reading is Figure => Boolean(reading?.value);

/** A number that comes from outside the filings, such as a price. */
export const given = (value: Decimal.Value): Figure => ({ value: new Decimal(value), facts: [], notes: [] });

export const fromFact = (fact: Fact, notes: string[] = []): Figure => ({
  value: new Decimal(fact.val),
  facts: [fact],
  notes,
});

/** Adds notes to a reading, if it is a figure. */
export const withNote = <Given extends Reading>(reading: Given, ...notes: string[]): Given =>
  isFigure(reading) ? { ...reading, notes: [...new Set([...reading.notes, ...notes])] } : reading;

/** A figure's notes, but for those that only tell its history. */
export const doubtsOn = (reading: Reading): string[] =>
  isFigure(reading) ? reading.notes.filter((note) => !note.startsWith("restated")) : [];

export const figureOr = (reading: Reading | undefined, other: Reading): Reading =>
  isFigure(reading) ? reading : other;

/** If the fallback is missing too, the first reason stands. */
export const orElse = (reading: Reading, fallback: () => Reading): Reading =>
  isFigure(reading) ? reading : figureOr(fallback(), reading);

/** A figure worked out from others, which inherits their facts and their notes. */
export function derive(formula: string, arithmetic: string, value: Decimal, inputs: Figure[]): Figure {
  const notes = inputs.flatMap((input) => input.notes);
  return {
    value,
    facts: [...new Set(inputs.flatMap((input) => input.facts))],
    derived: { formula, arithmetic },
    notes: [...new Set(notes.map((note) => note.replace(/^restated from/, "restated: an input went from")))],
  };
}

/** A figure as it appears inside a longer sum: its own arithmetic, if it has any. */
export function term({ value, derived }: Figure): string {
  if (derived) return `(${derived.arithmetic})`;
  return value.isNegative() ? `(${value.toFixed()})` : value.toFixed();
}

/** Adds `plus` and takes away `minus`. One missing part makes the whole missing. */
export function sum(formula: string, plus: Reading[], minus: Reading[] = []): Reading {
  if (!plus.every(isFigure) || !minus.every(isFigure)) {
    return [...plus, ...minus].find((part) => !isFigure(part)) ?? NOT_REPORTED;
  }
  if (plus.length <= 1 && minus.length === 0) return plus[0] ?? NOT_REPORTED;
  const value = Decimal.sum(...plus.map((part) => part.value), ...minus.map((part) => part.value.neg()));
  const arithmetic = [plus.map(term).join(" + "), ...minus.map(term)].join(" − ");
  return derive(formula, arithmetic, value, [...plus, ...minus]);
}

export function divide(formula: string, top: Reading, bottom: Reading): Reading {
  if (!isFigure(top)) return top;
  if (!isFigure(bottom)) return bottom;
  if (bottom.value.lte(0)) return gap(`not meaningful: the denominator of ${formula} is not positive`);
  return derive(formula, `${term(top)} / ${term(bottom)}`, top.value.div(bottom.value), [top, bottom]);
}
