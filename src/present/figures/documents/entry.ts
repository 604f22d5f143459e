import { groupBy } from "../../../core/maps.ts";
import type { Evidence } from "../evidence.ts";
import type { Span } from "../layout.ts";
import type { Series } from "../series.ts";
import { orderOf } from "../time.ts";
import type { Stance } from "./stance.ts";

/** One thing that a text gives numbers for: a row of a table, or what a sentence speaks of. */
export interface Entry {
  /** Its label, or the words of its sentence that lead up to it. */
  label: string;
  /** The terms of its own name, and those of the headings and the sentence around it. */
  name: string[];
  around: string[];
  /** Its values over time: levels and changes apart, and once for each scale that they may be in. */
  series: Series[];
  /** Its table or paragraph. */
  block: Span;
  isRow: boolean;
  stance: Stance;
  /** If it is no row: its sentence's wording, and whether that or its heading makes it a quarter's or the year's so far. */
  sentence?: { wording: string; isQuarterly: boolean | undefined } | undefined;
}

/** A sentence without its case, spacing, full stop and opening "the". */
export const wordingOf = (sentence: string): string =>
  sentence
    .toLowerCase()
    .replace(/\s+/g, " ")
    .trim()
    .replace(/^the |\.$/g, "");

export function seriesOf(values: Evidence[]): Series[] {
  const ordered = values.toSorted((a, b) => orderOf(b) - orderOf(a));
  return [
    ...groupBy(ordered, ({ kind, change, scale }) => [kind, change, scale].join()).values(),
  ] as Series[];
}
