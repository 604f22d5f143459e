import type { Evidence } from "./evidence.ts";
import { announcedScales, currenciesOf } from "./scan.ts";

/** What the bare numbers of a table in text are in. */

const PER_UNIT = /\bper\b|price|\beps\b/i;
const CURRENCY_WORD = /\b(?:dollar|euro|yen|yuan|rupee)(?=s?\b)/g;

/** With no `scales`, the table does not say. */
export type Units = Pick<Evidence, "currencies"> & { scales: number[] | undefined };

/** `table` is its text, with its caption. `around` are the scales that the whole passage announces. */
export function unitsIn(table: string, around: number[]): Units {
  const [sign, other] = new Set(table.match(/[$€£¥]/g) ?? table.toLowerCase().match(CURRENCY_WORD));
  return {
    scales: [announcedScales(table), around].find(({ length }) => length > 0),
    currencies: sign && !other ? currenciesOf(sign) : undefined,
  };
}

export const speaksOfPrices = (words: string): boolean => PER_UNIT.test(words);

/** A price or an amount per share is not in its table's scale. */
export const isPerUnit = (label: string, cell: string): boolean =>
  speaksOfPrices(label) && cell.includes(".");
