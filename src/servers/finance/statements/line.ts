import type { Facts } from "./facts.ts";
import type { Figure, Reading } from "./figure.ts";
import type { Printed, PrintedRow, StatementName } from "./printed.ts";

/** The best of these concepts, or by default of the line's own. */
export type Reported = (concepts?: readonly string[]) => Reading;

/** Chooses the rows of a printed statement that make up a line. */
export type PickRows = (rows: PrintedRow[], printed: Printed) => PrintedRow[];

export interface RowAmount {
  row: PrintedRow;
  /** Unknown for a quarter if only one of its two filings has the row. */
  amount?: number;
}

/** What a line's rule can ask about the period that it is worked out for. */
export interface Context {
  isBank: boolean;
  /** The line's own. */
  concepts: readonly string[];
  alsoReads?: readonly string[] | undefined;
  facts: Facts;
  /** Another line of any statement. */
  line: (key: string) => Reading;
  reported: Reported;
  /** Reads only the filings that a figure is from, so that what is compared is on one basis. */
  beside: (reading: Reading) => Reported;
  /** Whether any filing reports an amount of these for a stretch of time that overlaps the period. */
  hasAround: (concepts: readonly string[]) => boolean;
  /** Whether the quarters under a figure's concept add up to the line's year, and that is in no doubt. */
  fitsYear: (figure: Figure) => boolean;
  /** A balance from any filing, not only the one whose sheet is shown. */
  inAnyFiling: Reported;
  /** The sum of some rows of the filing's own statement, or undefined if that has not been read. */
  printed: (statement: StatementName, pick: PickRows) => Reading | undefined;
  /** The same rows, one by one. */
  printedRows: (statement: StatementName, pick: PickRows) => RowAmount[] | undefined;
}

/** One line of a statement, under the name that Financial Datasets gives it. */
export interface Line {
  label: string;
  /** Other names that people use for it. */
  aliases?: string[];
  /** Money, unless it says otherwise. */
  kind?: "shares" | "per_share";
  /** US GAAP and IFRS concepts, best first. */
  concepts: readonly string[];
  /** Further concepts that `rule` reads. */
  alsoReads?: readonly string[];
  /** Replaces the plain look-up of `concepts`. */
  rule?: (context: Context) => Reading;
  notForBanks?: true;
  neverNegative?: true;
}
